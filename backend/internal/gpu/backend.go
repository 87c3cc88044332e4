package gpu

import (
	"context"
	"fmt"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/backend/internal/gpu/driver"
)

// Backend runs kernels on one device. It is safe for concurrent use.
type Backend struct {
	adapter Adapter
	granted driver.Limits
	limits  backend.Limits
	device  *device
	gate    backend.Gate
}

var _ backend.Pacer = (*Backend)(nil)

// Name names the adapter, and says so if it runs in software.
func (b *Backend) Name() string {
	if b.adapter.Software {
		return "gpu (" + b.adapter.Name + ", in software)"
	}
	return "gpu (" + b.adapter.Name + ")"
}

// Adapter describes what the backend runs on.
func (b *Backend) Adapter() Adapter { return b.adapter }

// Limits is for the planner.
func (b *Backend) Limits() *backend.Limits { return &b.limits }

// Work is how many operations a window should hold for now. It starts small, and grows
// to Limits.Work as far as the device is seen to be fast.
func (b *Backend) Work() float64 { return b.device.pace.work() }

// Stats returns the counters.
func (b *Backend) Stats() backend.Stats {
	b.device.mu.Lock()
	defer b.device.mu.Unlock()
	return b.device.stats
}

// Begin starts a run.
func (b *Backend) Begin(ctx context.Context) (backend.Queue, error) {
	if !b.gate.Enter() {
		return nil, fmt.Errorf("the backend %s is %w", b.Name(), backend.ErrClosed)
	}
	return &queue{Backend: b, ctx: ctx, recording: recordings.Get().(*recording)}, nil
}

// Close waits for the runs in flight and frees the device, with all data that is kept
// on it. Later runs give ErrClosed. It can be called twice.
func (b *Backend) Close() error {
	b.gate.Close()
	b.device.close()
	return nil
}
