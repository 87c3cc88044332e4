package tile

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/millrace-go/millrace/backend/cpu/internal/handler"
	"github.com/millrace-go/millrace/wgsl/ir"
)

const testWords = 2 * MaxLanes

type never struct{}

func (never) Stopped() bool { return false }

// trial is a program of three parameters, and what is done with its result.
type trial struct {
	t      ir.Type
	output Output
	build  func(b *ir.Builder, x, y, z ir.Ref) ir.Ref
}

func trials() (all []trial) {
	add := func(t ir.Type, out Output, build func(b *ir.Builder, x, y, z ir.Ref) ir.Ref) {
		all = append(all, trial{t, out, build})
	}
	first := func(_ *ir.Builder, x, _, _ ir.Ref) ir.Ref { return x }
	for op := range ir.NumOps {
		switch p := op.Primitive(); {
		case p == nil || op == ir.MulHigh || op >= ir.FromHalf:
		case p.Arity == 1:
			add(p.In, Output{}, func(b *ir.Builder, x, _, _ ir.Ref) ir.Ref { return b.Op(op, x) })
		default:
			add(p.In, Output{}, func(b *ir.Builder, x, y, _ ir.Ref) ir.Ref { return b.Op(op, x, y) })
			add(p.In, Output{}, func(b *ir.Builder, x, y, _ ir.Ref) ir.Ref {
				change := map[ir.Type]ir.Op{ir.Float: ir.FMax, ir.Word: ir.UMax, ir.Bool: ir.Both}[p.In]
				return b.Op(op, y, b.Op(change, x, x)) // the second operand is in the accumulator
			})
		}
		if op == ir.Shl || op == ir.UShr || op == ir.SShr { // the second finds its count already masked
			add(ir.Word, Output{}, func(b *ir.Builder, x, y, _ ir.Ref) ir.Ref { return b.Op(op, b.Op(op, b.Op(op, x, y), y), b.Word(3)) })
		}
		if _, ok := numbers[handler.Handler{Kind: handler.Fold, Op: op, A: handler.Tile}]; ok {
			add(op.Primitive().In, Output{Action: Fold, Op: op}, first)
			add(op.Primitive().In, Output{Action: Prefix, Op: op, Streamed: true}, first)
		}
	}
	add(ir.Float, Output{}, func(b *ir.Builder, x, y, z ir.Ref) ir.Ref {
		product := b.Op(ir.FMul, b.Op(ir.FAdd, b.Op(ir.FMul, x, y), z), b.Op(ir.FAdd, b.Op(ir.FMul, x, x), y))
		return b.Op(ir.FAdd, b.Op(ir.FMul, z, x), b.Op(ir.FNeg, product))
	})
	add(ir.Float, Output{}, func(b *ir.Builder, x, _, _ ir.Ref) ir.Ref { return b.Op(ir.FMul, x, x) })
	add(ir.Word, Output{}, func(b *ir.Builder, x, y, z ir.Ref) ir.Ref { return b.Select(b.Op(ir.ULt, x, y), y, z) })
	add(ir.Word, Output{}, func(b *ir.Builder, x, _, _ ir.Ref) ir.Ref { return b.Gather(ir.Word, 0, b.Op(ir.And, x, b.Word(1023))) })
	add(ir.Word, Output{Action: Compress}, first)
	add(ir.Word, Output{}, func(b *ir.Builder, x, y, _ ir.Ref) ir.Ref {
		loop := b.Open([]ir.Type{ir.Word})
		done, next := b.Op(ir.ULt, loop.Vars[0], b.Word(9)), b.Op(ir.UShr, loop.Vars[0], b.Word(3))
		ends := b.Close(loop, ir.Control{Init: []ir.Ref{x}, Cond: done, Then: loop.Vars, Else: []ir.Ref{next}})
		return b.If(b.Op(ir.ULt, y, b.Word(1<<31)), ends, []ir.Ref{b.Op(ir.UDiv, x, b.Word(7))})[0]
	})
	return all
}

// inputs are quarters, whose sums and products are exact, so that fusing changes no bit. Some are special.
func inputs(r *rand.Rand, c trial) []uint32 {
	specials := []float64{math.NaN(), math.Inf(1), math.Inf(-1), 0, 200, -200}
	words := make([]uint32, testWords+1)[1:] // unaligned
	for k := range words {
		x := float64(r.IntN(64)-24) / 4
		switch {
		case c.output.Op == ir.FMul:
			x = []float64{1, -1, 1, -1, 1, -1, 2, 0.5}[r.IntN(8)]
		case k > MaxLanes && r.IntN(8) == 0 && c.output.Op != ir.FAdd:
			x = specials[r.IntN(len(specials))]
		}
		words[k] = [...]uint32{ir.Float: math.Float32bits(float32(x)), ir.Word: r.Uint32()>>r.IntN(32) | 1, ir.Bool: -r.Uint32N(2)}[c.t]
	}
	return words
}

func (c trial) compile(isa *ISA, kinds []Param) *Program {
	var b ir.Builder
	params := b.Params(0, []ir.Type{c.t, c.t, c.t})
	results, outputs := []ir.Ref{c.build(&b, params[0], params[1], params[2])}, []Output{c.output}
	if c.output.Action == Compress {
		results, outputs[0].Other = append(results, b.Op(ir.ULt, params[0], params[1])), 1
		outputs = append(outputs, Output{Action: Discard})
	}
	return Compile(isa, Spec{Func: b.Func(results...), Params: kinds, Tables: 1, Outputs: outputs})
}

func (c trial) run(p *Program, in [][]uint32) []uint32 {
	m, tiles, out := p.NewMachine(), testWords/p.isa.Lanes, Aligned(testWords)
	for k, words := range in {
		if p.spec.Params[k] == Counter {
			words = []uint32{words[0], 0} // tiles differ in size, so the shared suite tests the step
		}
		m.SetParam(k, words, map[Param]int{Lanes: p.isa.Lanes}[p.spec.Params[k]], tiles)
	}
	m.SetTable(0, in[2])
	m.Refresh()
	identity := map[ir.Op]uint32{
		ir.FMul: 0x3f800000, ir.FMin: 0x7f800000, ir.FMax: 0xff800000, ir.Mul: 1, ir.And: ir.True, ir.UMin: ir.True, ir.SMin: 1<<31 - 1, ir.SMax: 1 << 31,
	}[c.output.Op]
	m.SetOutput(0, out, p.isa.Lanes, tiles)
	m.StartPrefix(0, identity, identity)
	if c.output.Action == Compress {
		m.StartAppending(0, out, tiles)
	}
	m.Run(tiles, never{})
	switch c.output.Action {
	case Fold:
		return []uint32{m.Folded(0)}
	case Compress:
		return out[:m.Appended(0)]
	}
	return out
}

func agree(f *ir.Func) func(a, b uint32) bool {
	return func(a, b uint32) bool {
		x, y := float64(math.Float32frombits(a)), float64(math.Float32frombits(b))
		switch {
		case f.Has(ir.FToS) && (a == 1<<31 || b == 1<<31 || a == 1<<31-1): // out of range it gives any value
			return true
		case f.ResultTypes()[0] != ir.Float:
			return a == b
		}
		rough := f.Has(ir.Exp2) || f.Has(ir.Log2)
		return x == y || math.IsNaN(x) && math.IsNaN(y) || rough && math.Abs(x-y) <= 1e-6*math.Abs(y)
	}
}

func TestEveryHandlerAgreesWithPlainGo(t *testing.T) {
	forms := [][]Param{{Lanes, Lanes, Lanes}, {Lanes, Word, Lanes}, {Lanes, Lanes, Word}, {Lanes, Word, Word}, {Word, Lanes, Lanes}, {Lanes, Counter, Lanes}}
	r, used := rand.New(rand.NewPCG(1, 2)), map[uint64]bool{}
	for n, c := range trials() {
		for _, kinds := range forms {
			if kinds[1] == Counter && c.t != ir.Word {
				continue
			}
			in, twin := [][]uint32{inputs(r, c), inputs(r, c), inputs(r, c)}, c.compile(portable, kinds)
			for _, instruction := range twin.code {
				used[instruction.handler] = true
			}
			for _, isa := range native() {
				if got, want := c.run(c.compile(isa, kinds), in), c.run(twin, in); !slices.EqualFunc(got, want, agree(twin.spec.Func)) {
					t.Errorf("%s, trial %d, %v:\n%v gives %x..., want %x...", isa.Name, n, kinds, twin.spec.Func, got[:min(len(got), 9)], want[:min(len(want), 9)])
				}
			}
		}
	}
	for k, h := range handlers {
		if !used[uint64(k)] {
			t.Errorf("no trial uses %v", h)
		}
	}
}

func (never) ExpectsNoSubnormals() bool { return false }
func (never) MetSubnormal()             {}
