package graph

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/millrace-go/millrace/internal/cache"
	"github.com/millrace-go/millrace/wgsl"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// An op need only be associative on the data that it meets, which may be all shares or all whole
// numbers. So it is refused only if it clearly fails on each of these that its type has.
var (
	wholeOperands = [3]float64{1, 2, 3}
	shareOperands = [3]float64{0.25, 0.5, 0.75}
)

const (
	// clearDifference is far more than the rounding of a few float operations, as a share of the values.
	clearDifference = 3e-5
	// costliestTrial is the most operations in an op that is tried. A loop of unknown length passes it.
	costliestTrial = 10_000
)

// counterExamples holds, for a function with its numbers, the text of one or "".
var counterExamples = cache.New[string](1 << 12)

// Associative returns an error with a counter-example if an op, with the given Numbers, is clearly not
// associative. It cannot try one that reads arrays or lazy values, which are not known until a run.
func Associative(op *Expr, numbers []uint32) error {
	if len(op.Sides) > 0 {
		return nil
	}
	key := binary.LittleEndian.AppendUint32(make([]byte, 0, 32), op.id)
	for _, bits := range numbers {
		key = binary.LittleEndian.AppendUint32(key, bits)
	}
	example, isKnown := counterExamples.GetBytes(key)
	if !isKnown {
		example = counterExample(op.Function, numbers)
		counterExamples.Put(string(key), example, 1)
	}
	if example == "" {
		return nil
	}
	return fmt.Errorf("%w: for %.60q, %s; an op is applied in any grouping, so put what it does to one element in a Map",
		ErrNotAssociative, op.Text, example)
}

func counterExample(f *Function, numbers []uint32) string {
	operand := max(f.ParamFrom(FromLeft), f.ParamFrom(FromRight))
	if operand < 0 || f.Body.Cost(f.Body.Schedule(), ir.MaxTurns) > costliestTrial {
		return ""
	}
	t := newTrial(f, f.Params[operand].Type, numbers)
	if t.operand == wgsl.F32 && t.search(shareOperands) == "" {
		return ""
	}
	return t.search(wholeOperands)
}

// trial evaluates an op on the host. Its operands and results are float64, which holds all of theirs.
type trial struct {
	operand   wgsl.Type
	evaluator *ir.Evaluator
}

func newTrial(f *Function, operand wgsl.Type, numbers []uint32) trial {
	var b ir.Builder
	var args []ir.Ref
	for _, p := range f.Params {
		switch {
		case p.From == FromLeft:
			args = append(args, b.Param(operand.IR(), 0))
		case p.From == FromRight:
			args = append(args, b.Param(operand.IR(), 1))
		case p.Type == wgsl.Bool:
			args = append(args, b.Bool(numbers[p.Position] != 0))
		default:
			args = append(args, b.Const(p.Type.IR(), uint64(numbers[p.Position])))
		}
	}
	results, faults := b.CallChecked(f.Body, append(args, b.Bool(true))...)
	return trial{operand, ir.NewEvaluator(b.Func(results[0], faults))}
}

// search returns the first three of some operands whose grouping matters, as text.
func (t trial) search(operands [3]float64) string {
	for _, x := range operands {
		for _, y := range operands {
			for _, z := range operands {
				left, right := t.apply(t.apply(x, y), z), t.apply(x, t.apply(y, z))
				allowed := 0.0
				if t.operand == wgsl.F32 {
					allowed = clearDifference * max(math.Abs(left), math.Abs(right), x, y, z)
				}
				if math.Abs(left-right) > allowed {
					return fmt.Sprintf("op(op(%v, %v), %v) is %s, but op(%[1]v, op(%[2]v, %[3]v)) is %[5]s",
						x, y, z, t.format(left), t.format(right))
				}
			}
		}
	}
	return ""
}

// apply gives NaN, which differs from nothing, where the op has no result.
func (t trial) apply(a, b float64) float64 {
	if math.IsNaN(a) || math.IsNaN(b) {
		return math.NaN()
	}
	results := t.evaluator.Eval(t.bits(a), t.bits(b))
	switch value, faults := results[0], results[1]; {
	case faults != 0:
		return math.NaN()
	case t.operand == wgsl.F32:
		return float64(math.Float32frombits(uint32(value)))
	case t.operand == wgsl.I32:
		return float64(int32(value))
	default:
		return float64(value)
	}
}

func (t trial) bits(x float64) uint64 {
	if t.operand == wgsl.F32 {
		return ir.Float.Bits(x)
	}
	return uint64(uint32(int64(x)))
}

func (t trial) format(x float64) string {
	if t.operand == wgsl.F32 {
		return fmt.Sprint(float32(x))
	}
	return fmt.Sprint(int64(x))
}
