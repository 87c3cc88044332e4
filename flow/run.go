package flow

import (
	"context"
	"errors"
	"sync"
	"unsafe"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/backend/cpu"
	"github.com/millrace-go/millrace/internal/exec"
	"github.com/millrace-go/millrace/internal/graph"
)

// Output is a result with the place where [Run] puts it. To and KeepTo make one.
type Output struct {
	want exec.Output
	// One of these takes the result.
	to     destination
	keeper func(*graph.Node, handles)
}

// destination is a variable of the user's. Each is just a pointer, so that making an Output allocates nothing.
type destination interface {
	set(got exec.Output)
}

var defaultBackend = sync.OnceValue(func() backend.Backend { return cpu.New(cpu.Options{}) })

func orDefault(named graph.Backend) backend.Backend {
	if named == nil {
		return defaultBackend()
	}
	return asBackend(named)
}

var (
	errNilContext = errors.New("the context is nil")
	nowhere       = Output{want: exec.Output{Node: graph.Fail(errors.New("the destination of To or KeepTo is nil"))}}
)

// refusal returns why a node cannot be run, or nil.
func refusal(ctx context.Context, n *graph.Node) error {
	if ctx == nil {
		return errNilContext
	}
	return n.Err()
}

// appendWants adds what to compute to a list, and returns the backend that the outputs name.
func appendWants(wants []exec.Output, outs []Output) (_ []exec.Output, named graph.Backend, err error) {
	for k := range outs {
		n := orUnset(outs[k].want.Node)
		if named, err = n.BackendBeside(named); err != nil {
			return nil, nil, err
		}
		if outs[k].keeper != nil {
			wants = appendColumns(wants, n)
		} else {
			wants = append(wants, outs[k].want)
		}
	}
	return wants, named, nil
}

// Run computes several results, in passes that they share:
//
//	err := flow.Run(ctx, x.Min().To(&lo), y.To(&slice), z.KeepTo(&kept))
//
// After an error no destination has been assigned, and no input has changed.
func Run(ctx context.Context, outs ...Output) error {
	if ctx == nil {
		return errNilContext
	}
	wants, named, err := appendWants(make([]exec.Output, 0, few), outs)
	if err == nil {
		err = exec.Run(ctx, orDefault(named), wants)
	}
	if err != nil {
		return err
	}
	for k := range outs {
		if out := &outs[k]; out.keeper != nil {
			t := out.want.Node.Type
			out.keeper(keep(t, wants[:len(t.Parts)], named))
			wants = wants[len(t.Parts):]
		} else {
			out.to.set(wants[0])
			wants = wants[1:]
		}
	}
	return nil
}

// Explain describes how [Run] would compute outs, from the very program that it would run, and without
// reading any data: the number of kernels, the backend, the bytes moved, the launches, why a pass was
// split, and the WGSL of each. Passes that only merge or finish the results of a reduction count as
// launches but not as kernels. A pass that does not fit the backend at once takes more launches.
// It takes a Filter to keep everything, a search to find nothing, and a stream to be one chunk.
// The text is for people.
func Explain(outs ...Output) string {
	wants, named, err := appendWants(nil, outs)
	if err != nil {
		return "error: " + err.Error()
	}
	text, err := exec.Explain(orDefault(named), wants)
	if err != nil {
		return "error: " + err.Error()
	}
	return text
}

// Get computes the value. To share passes with other results, use [Run].
func (v Value[T]) Get(ctx context.Context) (result T, err error) {
	n := v.node()
	if err := refusal(ctx, n); err != nil {
		return result, err
	}
	if !fitsValue[T]() {
		large := new(T)
		err := Run(ctx, v.To(large))
		return *large, err
	}
	words, err := exec.Get(ctx, orDefault(n.Backend), n)
	if err != nil {
		return result, err
	}
	return valueFrom[T](words), nil
}

// fitsValue reports whether a T can come back in the words of an output, which takes no allocation.
func fitsValue[T any]() bool { return unsafe.Sizeof(*new(T)) <= unsafe.Sizeof(exec.Output{}.Value) }

// valueFrom reads a T from the start of some words.
func valueFrom[T any](words [2]uint32) (value T) {
	copy(memoryOf(&value), memoryOf(&words))
	return value
}

// To names the variable that [Run] sets.
func (v Value[T]) To(dst *T) Output {
	if dst == nil {
		return nowhere
	}
	return Output{want: exec.Output{Node: v.node(), IsValue: fitsValue[T]()}, to: valueVariable[T]{dst}}
}

type valueVariable[T any] struct{ dst *T }

func (v valueVariable[T]) set(got exec.Output) {
	if got.IsValue {
		*v.dst = valueFrom[T](got.Value)
	} else {
		copy(memoryOf(v.dst), got.Memory)
	}
}

// To names the slice that [Run] sets. Its capacity is reused, and after an error its
// elements are unspecified. It may be an input: every read sees the data as it was,
// and after an error an input is untouched.
func (f Flow[T]) To(dst *[]T) Output {
	if dst == nil {
		return nowhere
	}
	return Output{want: exec.Output{Node: f.node(), Memory: graph.Recast[byte](*dst)}, to: sliceVariable[T]{dst}}
}

type sliceVariable[T any] struct{ dst *[]T }

func (v sliceVariable[T]) set(got exec.Output) {
	if *v.dst = graph.Recast[T](got.Memory); *v.dst == nil {
		*v.dst = []T{}
	}
}

// To is [Flow.To] for the elements, row after row.
func (r Rows[T]) To(dst *[]T) Output { return Flow[T]{r.node()}.To(dst) }

// Collect computes the elements into a new slice.
func (f Flow[T]) Collect(ctx context.Context) ([]T, error) {
	var elements []T
	err := Run(ctx, f.To(&elements))
	return elements, err
}

// Collect computes the elements into a new slice, row after row.
func (r Rows[T]) Collect(ctx context.Context) ([]T, error) { return Flow[T]{r.node()}.Collect(ctx) }

// Explain describes how Collect would run: see [Explain].
func (f Flow[T]) Explain() string { return Explain(f.To(new([]T))) }

// Explain describes how Collect would run: see [Explain].
func (r Rows[T]) Explain() string { return Explain(r.To(new([]T))) }
