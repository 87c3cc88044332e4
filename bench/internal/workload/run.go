package workload

import (
	"context"
	"errors"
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
	kept    []io.Closer // a *flow.Kept for each array
	keeps   bool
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
	for _, values := range r.data.arrays {
		kept, err := values.keep(r.ctx, r.backend)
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
	if r.result != nil {
		_ = r.result.Close()
	}
}

// flowOf is an input, where it lies.
func flowOf[T any](r *Run, input int) flow.Flow[T] {
	if r.keeps {
		return r.kept[input].(*flow.Kept[T]).Flow
	}
	return flow.From(valuesOf[T](r.data, input)).On(r.backend)
}

func rowsOf[T any](r *Run, input int) flow.Rows[T] {
	return flowOf[T](r, input).Rows(r.data.Inputs[input].Cols)
}

// size is one of the sizes that the survey has drawn.
func (r *Run) size(name string) int { return r.data.shape[name] }

func (r *Run) in(i int) flow.Flow[float32]     { return flowOf[float32](r, i) }
func (r *Run) keys(i int) flow.Flow[uint32]    { return flowOf[uint32](r, i) }
func (r *Run) matrix(i int) flow.Rows[float32] { return rowsOf[float32](r, i) }

// first is the first n values of the first input.
func (r *Run) first(n int) flow.Flow[float32] {
	if r.keeps {
		return r.in(0).Take(n)
	}
	return flow.From(r.data.Values[0][:n]).On(r.backend)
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
	return resultIn[R, P](&r.result)
}

func resultIn[R any, P interface {
	*R
	result
}](slot *result) P {
	if *slot == nil {
		*slot = P(new(R))
	}
	return (*slot).(P)
}

// stateOf returns the run's state, which start makes on the first call.
func stateOf[S any](r *Run, start func() *S) *S {
	if r.state == nil {
		r.state = start()
	}
	return r.state.(*S)
}

// answerOf is an Answer that a slice of T converts to.
type answerOf[T any] interface {
	~[]T
	Answer
}

// onHost is a result that every run brings to the host.
type onHost[A answerOf[T], T any] struct{ values []T }

func (h *onHost[A, T]) fetch(context.Context) (Answer, error) { return A(h.values), nil }
func (h *onHost[A, T]) Close() error                          { return nil }

// numbersOf returns the result of a run that brings numbers to the host.
func numbersOf[T number](r *Run) *onHost[List[T], T] { return resultOf[onHost[List[T], T]](r) }

// onBackend is an array that stays where it was computed.
type onBackend[A answerOf[T], T any] struct {
	kept   *flow.Kept[T]
	values []T
}

func (b *onBackend[A, T]) array() {}

func (b *onBackend[A, T]) fetch(ctx context.Context) (Answer, error) {
	err := flow.Run(ctx, b.kept.To(&b.values))
	return A(b.values), err
}

func (b *onBackend[A, T]) Close() error {
	if b.kept == nil {
		return nil
	}
	return b.kept.Close()
}

// get computes scalars in one flow.Run, or one alone by Get.
func get[T number](r *Run, values ...flow.Value[T]) (err error) {
	h := numbersOf[T](r)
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
	return r.run(f.To(&numbersOf[T](r).values))
}

// store leaves an array where the inputs lie.
func store[T number](r *Run, f flow.Flow[T]) error { return storeAs[List[T]](r, f) }

// storeAs is store for any element, with the Answer that reads it.
func storeAs[A answerOf[T], T any](r *Run, f flow.Flow[T]) error {
	out, err := outputTo[A](&r.result, r.keeps, f)
	if err != nil {
		return err
	}
	return r.run(out)
}

// outputTo frees the array that a slot keeps, and returns the output that puts f there.
func outputTo[A answerOf[T], T any](slot *result, keeps bool, f flow.Flow[T]) (flow.Output, error) {
	if !keeps {
		return f.To(&resultIn[onHost[A, T]](slot).values), nil
	}
	b := resultIn[onBackend[A, T]](slot)
	err := b.Close()
	return f.KeepTo(&b.kept), err
}

// storeBoth is store for two arrays, in one flow.Run.
func storeBoth[T, U number](r *Run, f flow.Flow[T], g flow.Flow[U]) error {
	both := resultOf[twoArrays](r)
	first, firstErr := outputTo[List[T]](&both.first, r.keeps, f)
	second, secondErr := outputTo[List[U]](&both.second, r.keeps, g)
	if err := errors.Join(firstErr, secondErr); err != nil {
		return err
	}
	return r.run(first, second)
}

type twoArrays struct {
	first, second result
	hidesSecond   bool
}

func (t *twoArrays) array()       {}
func (t *twoArrays) Close() error { return errors.Join(t.first.Close(), t.second.Close()) }

func (t *twoArrays) fetch(ctx context.Context) (Answer, error) {
	first, firstErr := t.first.fetch(ctx)
	if t.hidesSecond {
		return first, firstErr
	}
	second, secondErr := t.second.fetch(ctx)
	return joined{first, second}, errors.Join(firstErr, secondErr)
}

// deliver records what an algorithm returned in Go.
func deliver[T number](r *Run, values []T) { numbersOf[T](r).values = values }
