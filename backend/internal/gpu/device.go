package gpu

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/backend/internal/gpu/driver"
)

// device is what the runs of a backend share. Its lock guards all of it, and is never held
// while waiting for the GPU or for its compiler.
type device struct {
	mu     sync.Mutex
	driver driver.Device // nil once closed
	stats  backend.Stats
	pool

	pipelines pipelines
	pace      pace
	routes    routes
	// key and encoded are memory to work in.
	key     []byte
	encoded []driver.Command

	closing sync.Once
	waiters atomic.Int32
}

func newDevice(opened driver.Device, budgetWords int) *device {
	return &device{driver: opened, pool: newPool(budgetWords), pipelines: newPipelines()}
}

// locked calls f with the lock held.
func (d *device) locked(f func() error) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	return f()
}

// await polls until done, which is called with the lock held. It spins at first, since
// a thread that blocks is slow to wake.
func (d *device) await(ctx context.Context, spin time.Duration, done func() bool) error {
	d.waiters.Add(1)
	defer d.waiters.Add(-1)
	for start := time.Now(); ; {
		isDone, finished := false, uint64(0)
		err := d.locked(func() (err error) {
			if isDone = done(); !isDone {
				err = d.driver.Poll()
				isDone = done()
			}
			finished = d.driver.Finished()
			d.pace.observe(finished, time.Now())
			return err
		})
		switch {
		case err != nil || isDone:
			return err
		case ctx.Err() != nil:
			return ctx.Err()
		case time.Since(start) > spin:
			d.driver.Block(finished + 1)
		case d.waiters.Load() > 1: // a yield wakes other threads, which takes as long as a small job
			runtime.Gosched()
		}
	}
}

// empty waits for the work in flight, and frees all that has been made on the device.
func (d *device) empty() {
	d.pipelines.compiles.Wait()
	// A device that fails here has no work left that could touch what is freed.
	_ = d.await(context.Background(), 0, func() bool { return d.driver.Finished() == d.driver.Submitted() })
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, p := range d.pipelines.ready.Drain() {
		p.drop()
	}
	d.destroyAll()
	d.driver = nil
}

func (d *device) close() {
	d.closing.Do(func() {
		opened := d.driver
		d.empty()
		opened.Release()
	})
}
