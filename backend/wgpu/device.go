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

// device is what the runs of a backend share. Its lock guards all of it, and is never held while waiting for the GPU.
type device struct {
	mu     sync.Mutex
	native *native.Device // nil once closed
	stats  backend.Stats
	pool

	pipelines *cache.Cache[*native.Pipeline]
	groups    *cache.Cache[*group]
	key       []byte
	closing   sync.Once
	waiters   atomic.Int32
}

// The caches are bounded by their entries.
const (
	maxPipelines = 512
	maxGroups    = 512
)

func newDevice(opened *native.Device, budgetWords int) *device {
	return &device{
		native: opened, pool: newPool(budgetWords),
		pipelines: cache.New[*native.Pipeline](maxPipelines), groups: cache.New[*group](maxGroups),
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
			return err
		})
		switch {
		case err != nil || isDone:
			return err
		case ctx.Err() != nil:
			return ctx.Err()
		case time.Since(start) > spin:
			time.Sleep(100 * time.Microsecond)
		case d.waiters.Load() > 1: // alone it does not yield: that wakes other threads, which takes as long as a small job
			runtime.Gosched()
		}
	}
}

func (d *device) close() {
	d.closing.Do(func() {
		// A device that fails here has no work left that could touch what is freed.
		_ = d.await(context.Background(), 0, func() bool { return d.native.Finished() == d.native.Submitted() })
		d.mu.Lock()
		defer d.mu.Unlock()
		for _, g := range d.groups.Drain() {
			g.release()
		}
		for _, p := range d.pipelines.Drain() {
			p.Release()
		}
		d.destroyAll()
		d.native.Release()
		d.native = nil
	})
}
