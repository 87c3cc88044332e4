package fake

import (
	"context"
	"strings"
	"testing"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/flow"
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// misled is a device whose kernels have their contractions changed.
type misled struct {
	*Device
	spoil func(*fuse.Contraction)
}

type misledQueue struct {
	backend.Queue
	spoil func(*fuse.Contraction)
}

func (m *misled) Begin(ctx context.Context) (backend.Queue, error) {
	q, err := m.Device.Begin(ctx)
	return misledQueue{q, m.spoil}, err
}

func (q misledQueue) Run(k *fuse.Kernel, w *backend.Window) error {
	kernel, contraction := *k, *k.Contraction
	q.spoil(&contraction)
	kernel.Contraction = &contraction
	return q.Queue.Run(&kernel, w)
}

func constant(x float32) *ir.Func {
	var b ir.Builder
	return b.Func(b.Float(x))
}

func TestFalseContractionsAreCaught(t *testing.T) {
	values := make([]float32, 40)
	for i := range values {
		values[i] = float32(i) + 0.1
	}
	for says, spoil := range map[string]func(*fuse.Contraction){
		"as a dot product":        func(c *fuse.Contraction) { c.Factor = constant(1.00001) },
		"as a squared difference": func(c *fuse.Contraction) { c.Kind = fuse.SquaredDifference },
		"not as narrow":           func(c *fuse.Contraction) { c.Left.IsNarrow = true },
		"against the direction":   func(c *fuse.Contraction) { c.Direction = constant(-1) },
	} {
		d := New(t, Options{})
		x := flow.From(values).On(&misled{d, spoil}).Rows(4)
		_, _ = flow.Pairs(x, x, "x * y").Min().Collect(t.Context()) // Check has the error too
		if err := d.Check(); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want %q", err, says)
		}
	}
}
