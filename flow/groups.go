package flow

import (
	"fmt"
	"math"

	"github.com/millrace-go/millrace/internal/array"
	"github.com/millrace-go/millrace/internal/step"
)

func checkGroups(in *step.Step, groups int) *step.Step {
	if in.Err == nil && (groups < 1 || groups > MaxGroups) {
		return shapeError("there can be from 1 to %d groups or bins, not %d", MaxGroups, groups)
	}
	return in
}

func checkBins(in *step.Step, bins int, lo, hi float64) *step.Step {
	if in.Err == nil && (!(lo < hi) || math.IsInf((hi-lo)*MaxGroups, 0)) {
		return step.Failed(fmt.Errorf("a histogram needs a finite range with lo below hi, not %v to %v", lo, hi))
	}
	return checkGroups(in, bins)
}

// Histogram counts the elements in each of bins equal steps from lo to hi. As in NumPy, hi
// is in the last bin, and NaN and what lies outside are left out. The choice of bin is exact.
func (f Flow[T]) Histogram(bins int, lo, hi float64) Flow[uint32] {
	return Flow[uint32]{reduce(array.Histogram(typeOf[T](), bins, lo, hi), bins, checkBins(f.step(), bins, lo, hi))}
}

// Bincount counts how often each key from 0 to groups-1 occurs. Another key is [ErrIndex].
func Bincount(keys Flow[uint32], groups int) Flow[uint32] {
	return Flow[uint32]{reduce(array.Bincount(groups), groups, checkGroups(keys.step(), groups))}
}

// SumBy adds up the elements that share a key, and gives 0 for a group with none. A key of
// groups or more is [ErrIndex]. Float sums are repeatable bit for bit and within 1e-5 of the
// sum of their magnitudes. Integer sums are exact, or [ErrOverflow].
func (f Flow[T]) SumBy(keys Flow[uint32], groups int) Flow[T] {
	return Flow[T]{reduce(array.SumBy(typeOf[T](), groups), groups, checkGroups(f.step(), groups), keys.step())}
}

// ReduceBy is [Flow.Reduce] within each group, in the order of the elements. A group with
// none gives whenEmpty, and a key of groups or more is [ErrIndex].
func (f Flow[T]) ReduceBy(keys Flow[uint32], groups int, op string, whenEmpty T, args ...Arg) Flow[T] {
	t := typeOf[T]()
	b := &bound{inStep: []*step.Step{checkGroups(f.step(), groups), keys.step()}}
	err := b.bind(opForm, t, t, op, args)
	if err == nil {
		err = step.CheckLengths(f.Len(), keys.Len())
	}
	if err != nil {
		return Fail[T](err)
	}
	return Flow[T]{b.step(step.Reduce{Summary: b.ReduceBy(t, groups, bitsOf(whenEmpty))}, groups, 1)}
}
