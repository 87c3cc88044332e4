package workload

import (
	"context"
	"io"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/flow"
)

// Run is a workload's state on one backend: where its inputs lie, and its last result.
type Run struct {
	// Explain makes runs set Plan, which costs time.
	Explain bool
	// Plan is the last run's Explain text, or empty if it was no single flow.Run.
	Plan string

	ctx     context.Context
	backend backend.Backend
	data    Data
	kept    []*flow.Kept[float32]
	keeps   bool
	ints    *flow.Kept[int32]
	result  result
	state   any // what a workload carries from call to call
}

// result is where a run leaves its answer. The next run uses it again.
type result interface {
	fetch(ctx context.Context) (Answer, error)
	io.Closer
}

// NewRun returns a run whose inputs and results are Go slices.
func NewRun(ctx context.Context, b backend.Backend, d Data) *Run {
	return &Run{ctx: ctx, backend: b, data: d}
}

// Upload moves the inputs to the backend. From then on, results that are arrays stay there too.
func (r *Run) Upload() error {
	for i := range r.data.Values {
		kept, err := r.in(i).Keep(r.ctx)
		if err != nil {
			return err
		}
		r.kept = append(r.kept, kept)
	}
	r.keeps = true
	return nil
}

// Answer brings the last result to the host.
func (r *Run) Answer() (Answer, error) { return r.result.fetch(r.ctx) }

// Downloads reports whether Answer has an array to move.
func (r *Run) Downloads() bool {
	_, isArray := r.result.(interface{ array() })
	return r.keeps && isArray
}

// Close frees what the run holds on the backend.
func (r *Run) Close() {
	for _, kept := range r.kept {
		_ = kept.Close()
	}
	if r.ints != nil {
		_ = r.ints.Close()
	}
	if r.result != nil {
		_ = r.result.Close()
	}
}

func (r *Run) in(i int) flow.Flow[float32] {
	if r.keeps {
		return r.kept[i].Flow
	}
	return flow.From(r.data.Values[i]).On(r.backend)
}

// first is the first n values of the first input.
func (r *Run) first(n int) flow.Flow[float32] {
	if r.keeps {
		return r.kept[0].Take(n)
	}
	return flow.From(r.data.Values[0][:n]).On(r.backend)
}

func (r *Run) matrix(i int) flow.Rows[float32] { return r.in(i).Rows(r.data.Inputs[i].Cols) }

// wholeMatrix is the first input as integers. Where inputs are kept, the first call converts and keeps it.
func (r *Run) wholeMatrix() flow.Rows[int32] {
	if !r.keeps {
		return flow.MapTo[int32](r.in(0), "i32(x)").Rows(r.data.Inputs[0].Cols)
	}
	if r.ints == nil {
		if err := flow.Run(r.ctx, flow.MapTo[int32](r.in(0), "i32(x)").KeepTo(&r.ints)); err != nil {
			return flow.Fail[int32](err).Rows(1)
		}
	}
	return r.ints.Rows(r.data.Inputs[0].Cols)
}

func (r *Run) run(outs ...flow.Output) error {
	if r.Explain {
		r.Plan = flow.Explain(outs...)
	}
	return flow.Run(r.ctx, outs...)
}

// resultOf returns the run's result, which it makes on the first call.
func resultOf[R any, P interface {
	*R
	result
}](r *Run) P {
	if r.result == nil {
		r.result = P(new(R))
	}
	return r.result.(P)
}

// stateOf returns the run's state, which start makes on the first call.
func stateOf[S any](r *Run, start func() *S) *S {
	if r.state == nil {
		r.state = start()
	}
	return r.state.(*S)
}

// onHost is a result that every run brings to the host.
type onHost[T number] struct{ values []T }

func (h *onHost[T]) fetch(context.Context) (Answer, error) { return List[T](h.values), nil }
func (h *onHost[T]) Close() error                          { return nil }

// onBackend is an array that stays where it was computed.
type onBackend[T number] struct {
	kept   *flow.Kept[T]
	values []T
}

func (b *onBackend[T]) array() {}

func (b *onBackend[T]) fetch(ctx context.Context) (Answer, error) {
	err := flow.Run(ctx, b.kept.To(&b.values))
	return List[T](b.values), err
}

func (b *onBackend[T]) Close() error {
	if b.kept == nil {
		return nil
	}
	return b.kept.Close()
}

// get computes scalars in one flow.Run, or one alone by Get.
func get[T number](r *Run, values ...flow.Value[T]) (err error) {
	h := resultOf[onHost[T]](r)
	if h.values == nil {
		h.values = make([]T, len(values))
	}
	if len(values) == 1 && !r.Explain {
		h.values[0], err = values[0].Get(r.ctx)
		return err
	}
	outs := make([]flow.Output, len(values))
	for i, v := range values {
		outs[i] = v.To(&h.values[i])
	}
	return r.run(outs...)
}

// collect brings an array to the host, into the same slice every time.
func collect[T number](r *Run, f flow.Flow[T]) error {
	return r.run(f.To(&resultOf[onHost[T]](r).values))
}

// store leaves an array where the inputs lie.
func store[T number](r *Run, f flow.Flow[T]) error {
	if !r.keeps {
		return collect(r, f)
	}
	b := resultOf[onBackend[T]](r)
	if err := b.Close(); err != nil {
		return err
	}
	return r.run(f.KeepTo(&b.kept))
}

// deliver records what an algorithm returned in Go.
func deliver[T number](r *Run, values []T) { resultOf[onHost[T]](r).values = values }
