package graph

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/millrace-go/millrace/internal/cache"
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
	return fmt.Errorf(
		"%w: for %.60q, %s; an op is applied in any grouping, so put what it does to one element in a Map",
		ErrNotAssociative, op.Text, example)
}

func counterExample(f *Function, numbers []uint32) string {
	if !f.Uses(FromLeft) && !f.Uses(FromRight) || f.Body.Cost(f.Body.Schedule(), ir.MaxTurns) > costliestTrial {
		return ""
	}
	t := newTrial(f, numbers)
	if slices.ContainsFunc(t.fields, Scalar.IsFloat) && t.search(shareOperands) == "" {
		return ""
	}
	return t.search(wholeOperands)
}

// trial evaluates an op on the host.
type trial struct {
	fields    []Scalar
	evaluator *ir.Evaluator
}

// operand holds the bits of each field. It is nil where the op has no result.
type operand []uint64

func newTrial(f *Function, numbers []uint32) trial {
	var b ir.Builder
	var args []ir.Ref
	for _, p := range f.Params {
		switch {
		case p.From == FromLeft:
			args = append(args, b.Param(p.IR(), p.Part))
		case p.From == FromRight:
			args = append(args, b.Param(p.IR(), len(f.Body.Results)+p.Part))
		case p.IR() == ir.Bool:
			args = append(args, b.Bool(numbers[p.Position] != 0))
		case p.IR() == ir.Double:
			args = append(args, b.Op(ir.Join, b.Word(numbers[p.Position]), b.Word(numbers[p.Position+1])))
		default:
			args = append(args, b.Const(p.IR(), uint64(numbers[p.Position])))
		}
	}
	results, faults := b.CallChecked(f.Body, append(args, b.Bool(true))...)
	t := trial{evaluator: ir.NewEvaluator(b.Func(append(results, faults)...))}
	for _, field := range f.Result.Scalars() {
		t.fields = append(t.fields, ScalarOf(field))
	}
	return t
}

// search returns the first three of some operands whose grouping matters, as text.
func (t trial) search(numbers [3]float64) string {
	operands := [3]operand{t.operandOf(numbers[0]), t.operandOf(numbers[1]), t.operandOf(numbers[2])}
	for _, x := range operands {
		for _, y := range operands {
			for _, z := range operands {
				left, right := t.apply(t.apply(x, y), z), t.apply(x, t.apply(y, z))
				if left != nil && right != nil && t.differ(left, right, numbers[2]) {
					return fmt.Sprintf("op(op(%v, %v), %v) is %s, but op(%[1]v, op(%[2]v, %[3]v)) is %[5]s",
						t.format(x), t.format(y), t.format(z), t.format(left), t.format(right))
				}
			}
		}
	}
	return ""
}

// operandOf gives all fields one number, which suits most of what a record's fields have to keep to among themselves.
func (t trial) operandOf(number float64) (x operand) {
	for _, field := range t.fields {
		if field.IsFloat() {
			x = append(x, field.Bits(number))
		} else {
			x = append(x, field.Bits(math.Ceil(number)))
		}
	}
	return x
}

// differ allows floats the rounding of themselves, and of operands up to some size. NaN differs from nothing.
func (t trial) differ(left, right operand, size float64) bool {
	for k, field := range t.fields {
		a, b := field.Number(left[k]), field.Number(right[k])
		isClear := math.Abs(a-b) > clearDifference*max(math.Abs(a), math.Abs(b), size)
		if left[k] != right[k] && (!field.IsFloat() || isClear) {
			return true
		}
	}
	return false
}

func (t trial) apply(a, b operand) (result operand) {
	if a == nil || b == nil {
		return nil
	}
	var params []uint64
	for k, bits := range slices.Concat(a, b) {
		if field := t.fields[k%len(a)]; field == I64 || field == U64 {
			params = append(params, uint64(uint32(bits)), bits>>32)
		} else {
			params = append(params, bits)
		}
	}
	parts := t.evaluator.Eval(params...)
	for _, field := range t.fields {
		if field == I64 || field == U64 {
			result, parts = append(result, parts[0]|parts[1]<<32), parts[2:]
		} else {
			result, parts = append(result, parts[0]), parts[1:]
		}
	}
	if faults := parts[0]; faults != 0 {
		return nil
	}
	return result
}

func (t trial) format(x operand) string {
	var texts []string
	for k, field := range t.fields {
		switch number := field.Number(x[k]); field {
		case F32, F64:
			texts = append(texts, strconv.FormatFloat(number, 'g', -1, 8*field.Bytes()))
		case Bool:
			texts = append(texts, strconv.FormatBool(number != 0))
		default:
			texts = append(texts, strconv.FormatFloat(number, 'f', 0, 64))
		}
	}
	if len(texts) == 1 {
		return texts[0]
	}
	return "{" + strings.Join(texts, ", ") + "}"
}
