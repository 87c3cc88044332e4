package gpu

import (
	"context"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/backend/internal/gpu/driver"
)

// hasSoundMatrixUnits runs the trial on a backend of its own, which leaves nothing on the device.
func hasSoundMatrixUnits(adapter driver.Adapter, opened driver.Device) bool {
	b := newBackend(adapter, opened, opened.Limits(), 0)
	defer b.device.empty()
	begun, err := b.Begin(context.Background())
	if err != nil {
		return false
	}
	q := begun.(*queue)
	defer q.End()

	trial := b.granted.Shaders.NewMatrixTrial()
	words := len(trial.Values)
	in, err := q.Borrow(trial.Values)
	if err != nil {
		return false
	}
	out, err := q.Alloc(words)
	if err != nil {
		return false
	}
	view, products := backend.View{Buffer: out, Len: words}, make([]uint32, words)
	trial.Plan(&q.job, backend.View{Buffer: in, Len: words}, view)
	if q.recordJob() != nil || q.Fetch(products, view) != nil {
		return false
	}
	_, err = q.Wait()
	return err == nil && trial.Passes(products)
}
