package wgpu

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/backend/wgpu/internal/native"
	"github.com/millrace-go/millrace/internal/cache"
)

// device is what the runs of a backend share. Its lock guards all of it, and is never held
// while waiting for the GPU or for its compiler.
type device struct {
	mu     sync.Mutex
	native *native.Device // nil once closed
	stats  backend.Stats
	pool

	pipelines pipelines
	groups    *cache.Cache[*native.Group]
	uniforms  uniforms
	pace      pace
	// key and encoded are memory to work in.
	key     []byte
	encoded []native.Command

	closing sync.Once
	waiters atomic.Int32
}

// The caches are bounded by their entries.
const (
	maxPipelines = 512
	maxGroups    = 512
)

func newDevice(opened *native.Device, budgetWords int) *device {
	return &device{
		native:    opened,
		pool:      newPool(budgetWords),
		pipelines: newPipelines(),
		groups:    cache.New[*native.Group](maxGroups),
	}
}

// locked calls f with the lock held.
func (d *device) locked(f func() error) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	return f()
}

// await polls until done, which is called with the lock held. It spins at first, since
// sleeping takes a millisecond however little is asked for.
func (d *device) await(ctx context.Context, spin time.Duration, done func() bool) error {
	d.waiters.Add(1)
	defer d.waiters.Add(-1)
	for start := time.Now(); ; {
		isDone := false
		err := d.locked(func() (err error) {
			if isDone = done(); !isDone {
				err = d.native.Poll()
				isDone = done()
			}
			d.pace.observe(d.native.Finished(), time.Now())
			return err
		})
		switch {
		case err != nil || isDone:
			return err
		case ctx.Err() != nil:
			return ctx.Err()
		case time.Since(start) > spin:
			time.Sleep(100 * time.Microsecond)
		case d.waiters.Load() > 1: // a yield wakes other threads, which takes as long as a small job
			runtime.Gosched()
		}
	}
}

func (d *device) close() {
	d.closing.Do(func() {
		d.pipelines.compiles.Wait()
		// A device that fails here has no work left that could touch what is freed.
		_ = d.await(context.Background(), 0, func() bool { return d.native.Finished() == d.native.Submitted() })
		d.mu.Lock()
		defer d.mu.Unlock()
		for _, g := range d.groups.Drain() {
			g.Release()
		}
		for _, p := range d.pipelines.ready.Drain() {
			p.drop()
		}
		d.uniforms.release()
		d.destroyAll()
		d.native.Release()
		d.native = nil
	})
}
