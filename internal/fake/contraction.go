package fake

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// The device tests what a [fuse.Contraction] says on the data that it meets, and takes the freedom that it gives.

// contraction is a kernel that has one, in a window.
type contraction struct {
	*fuse.Kernel
	window *backend.Window
}

func (c contraction) value(f *ir.Func, at point) float64 {
	return f.ResultTypes()[0].Value(evaluatorAt(c.Kernel, c.window, f, at).Eval()[0])
}

// direction is 0 for a kernel that does not select.
func (c contraction) direction() float64 {
	if c.Contraction == nil || c.Contraction.Direction == nil {
		return 0
	}
	return c.value(c.Contraction.Direction, point{})
}

func checkContraction(k *fuse.Kernel, w *backend.Window) error {
	const samples = 8
	c := contraction{k, w}
	if k.Contraction == nil {
		return nil
	}
	random := rand.New(rand.NewPCG(uint64(w.Rows), uint64(w.Cols)))
	for range samples {
		at := point{random.Uint32N(uint32(w.Rows)), random.Uint32N(uint32(w.Cols)), random.Uint32N(uint32(w.Depth))}
		// The gap is the least that is promised, relative to the larger sum, which is near either end or between.
		larger := float32(math.Ldexp(1+random.Float64(), []int{-69, 0, 89}[random.IntN(3)]))
		smaller := math.Nextafter32(larger*(1-0x1p-20), 0)
		if err := cmp.Or(c.checkForm(at), c.checkOrder(at, smaller, larger)); err != nil {
			return err
		}
	}
	return nil
}

func (c contraction) checkForm(at point) error {
	form := c.Contraction
	factor, left, right := c.value(form.Factor, at), c.value(form.Left.Value, at), c.value(form.Right.Value, at)
	if form.Left.IsNarrow && !isNarrow(left) || form.Right.IsNarrow && !isNarrow(right) {
		return fmt.Errorf("a side is not as narrow as it is said to be: they are %v and %v", left, right)
	}
	if form.Kind == fuse.SquaredDifference {
		left, right = left-right, left-right
	}
	if !isModerate(factor) || !isModerate(left) || !isModerate(right) {
		return nil
	}
	const roundings = 8 // four of the term, and as many of its factor
	term, want, unit := c.value(c.Term, at), factor*left*right, 0x1p-24
	if c.Term.ResultTypes()[0] == ir.Double {
		unit = 0x1p-53
	}
	if isClose := math.Abs(term-want) <= roundings*unit*math.Abs(want); !isClose {
		return fmt.Errorf("a term is %v, and as a %v it is %v", term, form.Kind, want)
	}
	return nil
}

// isNarrow reports whether x has at most 11 significant bits.
func isNarrow(x float64) bool { return math.IsNaN(x) || math.Float64bits(x)<<22 == 0 }

// isModerate reports whether a product of three such numbers is far from the ends of the floats.
func isModerate(x float64) bool { return math.Abs(x) >= 0x1p-32 && math.Abs(x) <= 0x1p32 }

// checkOrder hands each sink two sums, and expects it to prefer the one that the direction names.
func (c contraction) checkOrder(at point, smaller, larger float32) error {
	direction := c.direction()
	if direction == 0 {
		return nil
	}
	winner, loser := c.bodyAt(at, smaller), c.bodyAt(at, larger)
	if direction < 0 {
		winner, loser = loser, winner
	}
	for _, sink := range c.Sinks {
		if !prefers(sink, picked(winner, sink.Values), picked(loser, sink.Values)) {
			return fmt.Errorf("a %v of %v and %v goes against the direction %v", sink.Kind, smaller, larger, direction)
		}
	}
	return nil
}

// bodyAt returns the results of the body for a sum without its factor.
func (c contraction) bodyAt(at point, sum float32) []uint64 {
	body := evaluatorAt(c.Kernel, c.window, c.Body, at)
	input := slices.IndexFunc(c.Inputs, func(in fuse.Input) bool { return in.Kind == fuse.TermSum })
	body.Inputs[input] = ir.Float.Bits(float64(sum) * c.value(c.Contraction.Factor, at))
	return body.Eval()
}

func picked(values []uint64, positions []int) (some []uint64) {
	for _, n := range positions {
		some = append(some, values[n])
	}
	return some
}

func prefers(sink fuse.Sink, winner, loser []uint64) bool {
	if sink.Kind == fuse.Best {
		return winner[0] < loser[0]
	}
	step := ir.NewEvaluator(sink.Acc.Step)
	after := func(state, element []uint64) []uint64 {
		return slices.Clone(step.Eval(slices.Concat(state, element)...))
	}
	won, lost := after(sink.Acc.Identity, winner), after(sink.Acc.Identity, loser)
	return !slices.Equal(won, lost) && slices.Equal(after(lost, winner), won)
}

// selectInFirstLeaf writes the winners of the whole window for its first leaf, and leaves the others empty.
func (q *queue) selectInFirstLeaf(k *fuse.Kernel, w *backend.Window) error {
	leaves := (w.Cols + w.Leaf - 1) / w.Leaf
	for n, sink := range k.Sinks {
		empty := slices.Repeat([]uint32{ir.True}, w.Items*sink.Words)
		if sink.Kind == fuse.Fold {
			empty = ir.AppendWords(nil, sink.Acc.State(), sink.Acc.Identity)
		}
		all := slices.Repeat(empty, leaves)
		for row := range w.Rows {
			copy(wordsOf(w.Outputs[n].View)[row*w.Outputs[n].Row:], all)
		}
	}
	whole := *w
	whole.Leaf *= leaves
	return q.runOnHost(k, &whole)
}
