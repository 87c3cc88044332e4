package gputest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// evaluate runs a function of two inputs of one type on each pair of operands, and returns the bits of its result.
func evaluate(t *testing.T, b *Backend, f *ir.Func, in ir.Type, operands [2][]uint64) (results []uint64) {
	t.Helper()
	n, out := len(operands[0]), f.ResultTypes()[0]
	k := &fuse.Kernel{
		Key: f.String(), Buffers: 2, Body: f,
		Sinks: []fuse.Sink{{Kind: fuse.Store, Values: []int{0}, Words: out.Words()}},
	}
	w := &backend.Window{Rows: 1, Cols: n, AllRows: 1, RowCols: n, Leaf: n}
	q, err := b.Begin(t.Context())
	must(t, err)
	defer q.End()
	for from, values := range operands {
		var words []uint32
		for _, bits := range values {
			words = ir.AppendWords(words, []ir.Type{in}, []uint64{bits})
		}
		buffer, err := q.Borrow(words)
		must(t, err)
		defer q.Free(buffer)
		k.Units = append(k.Units, 4*in.Words())
		k.Inputs = append(k.Inputs, fuse.Input{Kind: fuse.Load, Type: in, From: from, Col: fuse.Unit})
		w.Views = append(w.Views, backend.View{Buffer: buffer, Len: len(words)})
		w.Accesses = append(w.Accesses, backend.Access{Col: 1})
	}
	words := make([]uint32, n*out.Words())
	buffer, err := q.Alloc(len(words))
	must(t, err)
	defer q.Free(buffer)
	w.Outputs = []backend.Output{{View: backend.View{Buffer: buffer, Len: len(words)}}}
	must(t, q.Run(k, w))
	must(t, q.Fetch(words, w.Outputs[0].View))
	_, err = q.Wait()
	must(t, err)

	results = make([]uint64, n)
	for i, word := range words {
		results[i/out.Words()] |= uint64(word) << (32 * (i % out.Words()))
	}
	return results
}

// awkwardOperands returns all pairs of some special values, and then random pairs.
func awkwardOperands(t ir.Type) (operands [2][]uint64) {
	specials := []uint64{0, 1, 0xffff, 0xfffff, 0x100000, 0x7fefffff, 0x7ff00000, 1 << 31, 0xfff00000, 1<<32 - 1}
	if t.IsFloat() {
		specials = []uint64{t.Bits(math.NaN())}
		for _, x := range []float64{
			0, 5e-324, 1e-310, 0x1p-1022, 1e-300, 1e-40, 0.1, 0.5, 1 - 0x1p-53, 1, 1.5, 2.5, 3, 41, 0x1p31 - 1,
			0x1p52 - 0.5, 0x1p53 - 1, 1e39, 1e300, math.MaxFloat64, math.Inf(1),
		} {
			specials = append(specials, t.Bits(x), t.Bits(-x))
		}
	}
	for _, a := range specials {
		for _, b := range specials {
			operands[0], operands[1] = append(operands[0], a), append(operands[1], b)
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	for k := range 40_000 {
		bits := random.Uint64() >> (64 - 32*t.Words())
		if t.IsFloat() && k%4 < 2 {
			bits = t.Bits(100 * random.NormFloat64())
		}
		operands[k%2] = append(operands[k%2], bits)
	}
	return operands
}

func isSubnormal(t ir.Type, bits uint64) bool {
	size := math.Abs(t.Value(bits))
	return size > 0 && (t == ir.Double && size < 0x1p-1022 || t == ir.Float && size < 0x1p-126)
}

func isNaN(t ir.Type, bits uint64) bool { return t.IsFloat() && math.IsNaN(t.Value(bits)) }

// exactCase is a function of two operands that has one right result, where it applies.
type exactCase struct {
	name  string
	in    ir.Type
	build func(b *ir.Builder, x, y ir.Ref) ir.Ref
	// applies may be nil, for wherever no operand or result is subnormal.
	applies func(x, y uint64) bool
}

func primitiveCase(op ir.Op, in ir.Type, applies func(x, y uint64) bool) exactCase {
	build := func(b *ir.Builder, x, y ir.Ref) ir.Ref { return b.Op(op, []ir.Ref{x, y}[:op.Arity()]...) }
	return exactCase{op.String(), in, build, applies}
}

func exactCases() []exactCase {
	always := func(_, _ uint64) bool { return true }
	isNumber := func(x, _ uint64) bool { return !isNaN(ir.Double, x) }
	sizeWithin := func(low, high float64) func(x, _ uint64) bool {
		return func(x, _ uint64) bool {
			size := math.Abs(ir.Double.Value(x))
			return low <= size && size <= high
		}
	}
	isOneNormal := func(x, y uint64) bool {
		return !isSubnormal(ir.Double, x) && !isSubnormal(ir.Double, y) && x<<1|y<<1 != 0
	}
	cases := []exactCase{
		primitiveCase(ir.MulHigh, ir.Word, nil), primitiveCase(ir.Widen, ir.Float, nil),
		primitiveCase(ir.ToHalf, ir.Float, func(x, _ uint64) bool { return !math.IsNaN(ir.Float.Value(x)) }),
		primitiveCase(ir.SToD, ir.Word, nil), primitiveCase(ir.UToD, ir.Word, nil),
		primitiveCase(ir.Join, ir.Word, always),
		primitiveCase(ir.Low, ir.Double, isNumber), primitiveCase(ir.High, ir.Double, isNumber),
		primitiveCase(ir.Exponent, ir.Double, sizeWithin(0x1p-1022, math.MaxFloat64)),
		primitiveCase(ir.FToS, ir.Double, sizeWithin(0, math.MaxInt32)),
		primitiveCase(ir.FMin, ir.Double, isOneNormal), primitiveCase(ir.FMax, ir.Double, isOneNormal),
		{"half", ir.Word, func(b *ir.Builder, x, _ ir.Ref) ir.Ref {
			return b.Op(ir.FromHalf, b.Op(ir.And, x, b.Word(0xffff)))
		}, nil},
		{"power", ir.Word, func(b *ir.Builder, x, _ ir.Ref) ir.Ref {
			field := b.Op(ir.UMin, b.Op(ir.And, x, b.Word(2047)), b.Word(2045))
			return b.Op(ir.Power, b.Op(ir.Sub, field, b.Word(1022)))
		}, nil},
		{"a sum that is pinned", ir.Double, func(b *ir.Builder, x, y ir.Ref) ir.Ref {
			return b.Op(ir.FSub, b.Op(ir.Pin, b.Op(ir.FAdd, x, y)), x)
		}, nil},
		{"a product that is pinned", ir.Double, func(b *ir.Builder, x, y ir.Ref) ir.Ref {
			return b.Op(ir.FSub, b.Op(ir.Pin, b.Op(ir.FMul, x, y)), x)
		}, sizeWithin(1e-9, 1e9)},
		{"x - x", ir.Double, func(b *ir.Builder, x, _ ir.Ref) ir.Ref { return b.Op(ir.FSub, x, x) }, nil},
		{"there and back", ir.Double, func(b *ir.Builder, x, _ ir.Ref) ir.Ref {
			return b.Op(ir.Widen, b.Op(ir.Narrow, x))
		}, sizeWithin(1e-30, math.Inf(1))},
		{"the lesser by a choice", ir.Double, func(b *ir.Builder, x, y ir.Ref) ir.Ref {
			return b.Select(b.Op(ir.FLt, x, y), x, y)
		}, nil},
		{"1 / sqrt(x)", ir.Double, func(b *ir.Builder, x, _ ir.Ref) ir.Ref {
			return b.Op(ir.FDiv, b.Const(ir.Double, ir.Double.Bits(1)), b.Op(ir.FSqrt, x))
		}, nil},
		{"1 / sqrt(x) at powers of four", ir.Word, func(b *ir.Builder, x, _ ir.Ref) ir.Ref {
			power := b.Op(ir.FromBits, b.Op(ir.Or, b.Op(ir.And, x, b.Word(0xff000000)), b.Word(0x800000)))
			return b.Op(ir.FDiv, b.Float(1), b.Op(ir.FSqrt, power))
		}, nil},
	}
	for _, op := range []ir.Op{
		ir.FAdd, ir.FSub, ir.FMul, ir.FDiv, ir.FSqrt, ir.FNeg, ir.FAbs, ir.Floor, ir.Round, ir.Pin, ir.Narrow,
		ir.FEq, ir.FLt, ir.FLe, ir.IsNaN,
	} {
		cases = append(cases, primitiveCase(op, ir.Double, nil))
	}
	for _, c := range []float64{0, math.Copysign(0, -1), 3, -0.1, 1e-300, math.MaxFloat64, math.Inf(-1), math.NaN()} {
		for _, op := range []ir.Op{ir.FMul, ir.FDiv} {
			build := func(b *ir.Builder, x, _ ir.Ref) ir.Ref {
				return b.Op(op, x, b.Const(ir.Double, ir.Double.Bits(c)))
			}
			cases = append(cases, exactCase{fmt.Sprint(op, " by ", c), ir.Double, build, nil})
		}
	}
	return cases
}

func TestExactPrimitives(t *testing.T) { onEachDriver(t, testExactPrimitives) }

// The suite reaches these only through builtins, whose bounds would hide a wrong last bit.
func testExactPrimitives(t *testing.T, open opener) {
	gpu := open(Options{})
	if !gpu.Limits().Float64 {
		t.Skip("the device has no float64")
	}
	for _, c := range exactCases() {
		var b ir.Builder
		onDevice := c.build(&b, b.Input(c.in, 0), b.Input(c.in, 1))
		reference := ir.NewEvaluator(b.Func(c.build(&b, b.Param(c.in, 0), b.Param(c.in, 1))))
		if b.Node(onDevice).Type == ir.Bool {
			onDevice = b.Select(onDevice, b.Word(ir.True), b.Word(0))
		}
		operands, out, wrong := awkwardOperands(c.in), b.Node(onDevice).Type, 0
		for i, got := range evaluate(t, gpu, b.Func(onDevice), c.in, operands) {
			x, y := operands[0][i], operands[1][i]
			want := reference.Eval(x, y)[0]
			applies := !isSubnormal(c.in, x) && !isSubnormal(c.in, y) && !isSubnormal(out, want)
			if c.applies != nil {
				applies = c.applies(x, y)
			}
			if isRight := got == want || isNaN(out, got) && isNaN(out, want); applies && !isRight {
				if wrong++; wrong == 1 {
					t.Errorf("%s of %#x and %#x is %#x, want %#x", c.name, x, y, got, want)
				}
			}
		}
		if wrong > 1 {
			t.Logf("and %d more", wrong-1)
		}
	}
}

func TestBaselineLimitsHaveNoFloat64(t *testing.T) { onEachDriver(t, testBaselineLimitsHaveNoFloat64) }

func testBaselineLimitsHaveNoFloat64(t *testing.T, open opener) {
	if open(Options{BaselineLimits: true}).Limits().Float64 {
		t.Error("the backend claims float64")
	}
}
