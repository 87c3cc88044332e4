package tile

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/millrace-go/millrace/backend/cpu/internal/handler"
	"github.com/millrace-go/millrace/wgsl/ir"
)

const testLanes = 2 * MaxTileWords

type never struct{}

func (never) Stopped() bool             { return false }
func (never) ExpectsNoSubnormals() bool { return false }
func (never) MetSubnormal()             {}

type builder func(b *ir.Builder, x, y, z ir.Ref) ir.Ref

// trial is a program of three parameters, and what is done with its result.
type trial struct {
	t      ir.Type
	output Output
	build  builder
}

func first(_ *ir.Builder, x, _, _ ir.Ref) ir.Ref { return x }

func primitiveTrials(op ir.Op, t ir.Type) []trial {
	p := op.On(t)
	switch {
	case p == nil:
		return nil
	case op == ir.FromHalf:
		return []trial{{t: t, build: func(b *ir.Builder, x, _, _ ir.Ref) ir.Ref {
			return b.Op(op, b.Op(ir.And, x, b.Word(0xffff)))
		}}}
	case p.Arity == 1:
		return []trial{{t: t, build: func(b *ir.Builder, x, _, _ ir.Ref) ir.Ref { return b.Op(op, x) }}}
	}
	change := map[ir.Type]ir.Op{ir.Float: ir.FMax, ir.Double: ir.FMax, ir.Word: ir.UMax, ir.Bool: ir.Both}[t]
	all := []trial{
		{t: t, build: func(b *ir.Builder, x, y, _ ir.Ref) ir.Ref { return b.Op(op, x, y) }},
		// One operand is in the accumulator.
		{t: t, build: func(b *ir.Builder, x, y, _ ir.Ref) ir.Ref { return b.Op(op, b.Op(change, x, x), y) }},
		{t: t, build: func(b *ir.Builder, x, y, _ ir.Ref) ir.Ref { return b.Op(op, y, b.Op(change, x, x)) }},
	}
	if op == ir.Shl || op == ir.UShr || op == ir.SShr { // the second finds its count already masked
		all = append(all, trial{t: t, build: func(b *ir.Builder, x, y, _ ir.Ref) ir.Ref {
			return b.Op(op, b.Op(op, b.Op(op, x, y), y), b.Word(3))
		}})
	}
	if _, ok := numbers[handler.Handler{Kind: handler.Fold, Op: op, A: handler.Tile}]; ok {
		all = append(all, trial{t, Output{Action: Fold, Op: op}, first})
		all = append(all, trial{t, Output{Action: Prefix, Op: op, Streamed: true}, first})
	}
	return all
}

func floatTrials(t ir.Type) []trial {
	return []trial{
		{t: t, build: func(b *ir.Builder, x, y, z ir.Ref) ir.Ref {
			product := b.Op(ir.FMul, b.Op(ir.FAdd, b.Op(ir.FMul, x, y), z), b.Op(ir.FAdd, b.Op(ir.FMul, x, x), y))
			return b.Op(ir.FAdd, b.Op(ir.FMul, z, x), b.Op(ir.FNeg, product))
		}},
		{t: t, build: func(b *ir.Builder, x, _, _ ir.Ref) ir.Ref { return b.Op(ir.FMul, x, x) }},
		{t: t, build: func(b *ir.Builder, x, y, z ir.Ref) ir.Ref { return b.Select(b.Op(ir.FLt, x, y), y, z) }},
		{t: t, build: func(b *ir.Builder, x, _, _ ir.Ref) ir.Ref {
			return b.Gather(t, 0, b.Op(ir.FToS, b.Op(ir.FAbs, b.Select(b.Op(ir.IsNaN, x), b.Const(t, 0), x))))
		}},
		{t: t, build: func(b *ir.Builder, x, y, z ir.Ref) ir.Ref {
			x = b.Op(ir.FMin, b.Op(ir.FAbs, x), b.Const(t, t.Bits(4)))
			sum := b.Op(ir.FNeg, x)
			for _, term := range []ir.Ref{y, z, y} {
				sum = b.Op(ir.FAdd, b.Op(ir.FMul, sum, x), term)
			}
			return sum
		}},
		{t: t, build: func(b *ir.Builder, x, y, z ir.Ref) ir.Ref {
			return b.Select(b.Op(ir.FLt, x, y), b.Op(ir.FAdd, x, y), z)
		}},
		{t: t, build: func(b *ir.Builder, x, y, z ir.Ref) ir.Ref {
			return b.Select(b.Op(ir.FLt, x, y), z, b.Op(ir.FAdd, x, y))
		}},
		{t, Output{Action: Compress}, first},
		{t, Output{IsCold: true}, first},
	}
}

func loopInBranch(b *ir.Builder, x, y, _ ir.Ref) ir.Ref {
	loop := b.Open([]ir.Type{ir.Word})
	done, next := b.Op(ir.ULt, loop.Vars[0], b.Word(9)), b.Op(ir.UShr, loop.Vars[0], b.Word(3))
	ends := b.Close(loop, ir.Control{Init: []ir.Ref{x}, Cond: done, Then: loop.Vars, Else: []ir.Ref{next}})
	return b.If(b.Op(ir.ULt, y, b.Word(1<<31)), ends, []ir.Ref{b.Op(ir.UDiv, x, b.Word(7))})[0]
}

// swapsInLoop takes as many turns as y says. Two of its variables change places, and an If picks a third.
func swapsInLoop(b *ir.Builder, x, y, z ir.Ref) ir.Ref {
	loop := b.Open([]ir.Type{ir.Word, ir.Word, ir.Word, ir.Word})
	left, p, q, sum := loop.Vars[0], loop.Vars[1], loop.Vars[2], loop.Vars[3]
	isEven := b.Op(ir.Eq, b.Op(ir.And, left, b.Word(1)), b.Word(0))
	even := []ir.Ref{b.Op(ir.Add, sum, p), b.Op(ir.UShr, left, b.Word(1))}
	next := b.If(isEven, even, []ir.Ref{b.Op(ir.Mul, sum, q), b.Op(ir.Sub, left, b.Word(1))})
	return b.Close(loop, ir.Control{
		Init: []ir.Ref{y, y, z, x}, Cond: b.Op(ir.Eq, left, b.Word(0)),
		Then: []ir.Ref{b.Op(ir.Sub, sum, p)}, Else: []ir.Ref{next[1], q, p, next[0]},
	})[0]
}

// nearAndFar gathers at indices that lie close together, but for a few. Those of the second reach the table's end.
func nearAndFar(b *ir.Builder, x, y, _ ir.Ref) ir.Ref {
	isFar := b.Op(ir.ULt, b.Word(0xe0000000), x)
	offset := b.Select(isFar, b.Word(40), b.Op(ir.UShr, x, b.Word(29)))
	near := b.Gather(ir.Word, 0, b.Op(ir.Add, b.Op(ir.And, y, b.Word(255)), offset))
	return b.Op(ir.Xor, near, b.Gather(ir.Word, 0, b.Op(ir.Add, b.Word(testLanes-8), b.Op(ir.UShr, x, b.Word(29)))))
}

// nearTheStart gathers at indices that lie on both sides of the first of a vector, and close to 0.
func nearTheStart(b *ir.Builder, x, y, _ ir.Ref) ir.Ref {
	return b.Gather(ir.Word, 0, b.Op(ir.Add, b.Op(ir.And, y, b.Word(15)), b.Op(ir.And, x, b.Word(7))))
}

// unevenArms has an If of two results, whose long arm no lane takes in most tiles.
func unevenArms(isThenLong bool) builder {
	return func(b *ir.Builder, x, y, z ir.Ref) ir.Ref {
		long, short := x, b.Op(ir.Xor, x, y)
		for range 3 {
			long = b.Op(ir.Mul, b.Op(ir.Add, long, y), z)
		}
		isRare, limit := b.Op(ir.ULt, b.Word(0xf0000000), x), b.Word(0xf0000001)
		rare, common := []ir.Ref{long, b.Op(ir.Sub, long, z)}, []ir.Ref{short, b.Op(ir.Add, short, z)}
		if isThenLong {
			return b.Op(ir.Mul, b.If(isRare, rare, common)...)
		}
		return b.Op(ir.Mul, b.If(b.Op(ir.ULt, x, limit), common, rare)...)
	}
}

func trials() []trial {
	all := slices.Concat(floatTrials(ir.Float), floatTrials(ir.Double), []trial{
		{t: ir.Word, build: loopInBranch}, {t: ir.Word, build: swapsInLoop}, {t: ir.Word, build: nearAndFar},
		{t: ir.Word, build: func(b *ir.Builder, x, y, z ir.Ref) ir.Ref {
			return b.Select(b.Op(ir.ULt, x, y), y, z)
		}},
		{t: ir.Word, build: unevenArms(true)}, {t: ir.Word, build: unevenArms(false)},
		{t: ir.Word, build: nearTheStart},
	})
	for op := range ir.NumOps {
		for _, t := range []ir.Type{ir.Word, ir.Float, ir.Bool, ir.Double} {
			all = append(all, primitiveTrials(op, t)...)
		}
	}
	return all
}

// inputs are quarters, whose sums and products are exact, so that fusing changes no bit. Some are special.
func (c trial) inputs(r *rand.Rand, f *ir.Func) []uint64 {
	specials := []float64{math.NaN(), math.Inf(1), math.Inf(-1), 0, 200, -200}
	if f.Has(ir.FToS) || f.Has(ir.Exponent) { // which give any value for the others
		specials = specials[4:]
	}
	values := make([]uint64, testLanes)
	for k := range values {
		x := float64(r.IntN(64)-24) / 4
		switch {
		case c.output.Op == ir.FMul:
			x = []float64{1, -1, 1, -1, 1, -1, 2, 0.5}[r.IntN(8)]
		case k > testLanes/2 && r.IntN(8) == 0 && (c.output.Op != ir.FAdd || c.output.Action == Prefix):
			x = specials[r.IntN(len(specials))]
		}
		switch {
		case c.t.IsFloat():
			values[k] = c.t.Bits(x)
		case c.t == ir.Bool:
			values[k] = uint64(-r.Uint32N(2))
		case f.Has(ir.Power):
			values[k] = uint64(r.Uint32N(2046) - 1022)
		default:
			values[k] = uint64(r.Uint32()>>r.IntN(32) | 1)
		}
	}
	return values
}

func (c trial) spec(kinds []Param, laneWords int) Spec {
	var b ir.Builder
	params := b.Params(0, []ir.Type{c.t, c.t, c.t})
	results, outputs := []ir.Ref{c.build(&b, params[0], params[1], params[2])}, []Output{c.output}
	if c.output.Action == Compress {
		results, outputs[0].Other = append(results, b.Op(ir.FLt, params[0], params[1])), 1
		outputs = append(outputs, Output{Action: Discard})
	}
	if kinds[1] == Scalar { // so that another instruction is the last
		results, outputs = append(results, b.Word(0)), append(outputs, Output{Action: Fold, Op: ir.Or})
	}
	return Spec{
		Func: b.Func(results...), Params: kinds, Tables: 1, Outputs: outputs, LaneWords: laneWords,
		Asks: kinds[2] == Scalar,
	}
}

func (c trial) identity() uint64 { return Identity(c.output.Op, c.t) }

// inMemory returns values of a type in lanes of some words, which are not aligned to a vector.
func inMemory(values []uint64, t ir.Type, laneWords int) []uint32 {
	words := make([]uint32, 2, 2+2*len(values))[2:]
	for _, bits := range values {
		pair := PairOf(bits, t.Words())
		words = append(words, pair[:laneWords]...)
	}
	return words
}

func (c trial) run(t *testing.T, p *Program, in [][]uint64) (results []uint64) {
	m, tiles, laneWords := p.NewMachine(), testLanes/p.Lanes(), p.spec.LaneWords
	for k, values := range in {
		switch words := inMemory(values, c.t, laneWords); p.Param(k) {
		case Counter: // tiles differ in size, so the shared suite tests the step
			m.SetCounter(k, &[2]uint32{words[0], 0})
		case Scalar:
			m.SetScalars(k, As[byte](words), 4*c.t.Words(), 0, tiles)
		case Fixed:
			m.Fix(k, PairAt(words[:laneWords]))
		default:
			m.SetTiles(k, words, p.isa.TileWords, tiles)
		}
	}
	m.SetTable(0, inMemory(in[2], c.t, c.t.Words()), c.t.Words())
	m.Refresh()
	m.SetAhead(&Ahead{End: 1000})
	out, identity, size := Aligned(testLanes*laneWords), PairOf(c.identity(), c.t.Words()), p.spec.resultType(0).Words()
	m.SetOutput(0, As[byte](out), 4*p.isa.TileWords, tiles)
	m.StartPrefix(0, identity, identity)
	if c.output.Action == Compress {
		m.StartAppending(0, out, tiles)
	}
	m.Run(tiles, never{})
	switch c.output.Action {
	case Fold:
		return []uint64{m.Folded(0)}
	case Compress:
		out, laneWords = out[:m.Appended(0)*size], size
	}
	for lane := range slices.Chunk(out, laneWords) {
		pair := PairAt(lane)
		if results = append(results, pair.Bits(size)); size == 1 && pair[0] != pair[1] {
			t.Fatalf("%s: the words of a lane differ in\n%v", p.isa.Name, p.spec.Func)
		}
	}
	return results
}

// expected evaluates one lane after another.
func (c trial) expected(spec Spec, in [][]uint64) (results []uint64) {
	evaluator, total := ir.NewEvaluator(spec.Func), c.identity()
	evaluator.Tables = in[2:]
	for lane := range testLanes {
		var params []uint64
		for k, kind := range spec.Params {
			if params = append(params, in[k][0]); kind == Lanes || kind == Picked {
				params[k] = in[k][lane]
			}
		}
		values := evaluator.Eval(params...)
		if c.output.Action == Fold || c.output.Action == Prefix {
			total = c.output.Op.On(c.t).Eval(total, values[0])
			values[0] = total
		}
		if c.output.Action != Compress || values[1] != 0 {
			results = append(results, values[0])
		}
	}
	if c.output.Action == Fold {
		return []uint64{total}
	}
	return results
}

func agree(f *ir.Func) func(a, b uint64) bool {
	t, isRough := f.ResultTypes()[0], f.Has(ir.Exp2) || f.Has(ir.Log2)
	return func(a, b uint64) bool {
		if !t.IsFloat() || f.Has(ir.FromBits) || f.Has(ir.Join) {
			return a == b
		}
		x, y := t.Value(a), t.Value(b)
		return x == y || math.IsNaN(x) && math.IsNaN(y) || isRough && math.Abs(x-y) <= 1e-6*math.Abs(y)
	}
}

var forms = [][]Param{
	{Lanes, Lanes, Lanes}, {Lanes, Scalar, Lanes}, {Lanes, Lanes, Scalar}, {Lanes, Scalar, Scalar},
	{Scalar, Lanes, Lanes}, {Picked, Counter, Lanes}, {Fixed, Fixed, Lanes}, {Scalar, Scalar, Scalar},
}

func TestEveryHandlerAgreesWithTheEvaluator(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	used := map[handler.Handler]bool{ // in TestItems, TestHalvesAreConvertedOnTheWay and TestHalting
		{Kind: handler.PickHalves, A: handler.Tile, B: handler.Tile}: true,
		{Kind: handler.RoundHalves, A: handler.Tile}:                 true,
		{Kind: handler.Halt}: true,
		{Kind: handler.Pack, A: handler.Tile, B: handler.Tile}: true,
		{Kind: handler.StoreBytes, A: handler.Tile}:            true,
		{Kind: handler.StoreHalves, A: handler.Tile}:           true,
	}
	check := func(c trial, spec Spec) {
		in := [][]uint64{c.inputs(r, spec.Func), c.inputs(r, spec.Func), c.inputs(r, spec.Func)}
		if c.output.Op == ir.FMul && spec.Params[0] != Lanes { // whose powers would overflow
			in[0][0] = c.t.Bits(-1)
		}
		want := c.expected(spec, in)
		for _, isa := range ISAs() {
			if got := c.run(t, Compile(isa, spec), in); !slices.EqualFunc(got, want, agree(spec.Func)) {
				t.Errorf("%s, %v, %+v, lanes of %d words:\n%v gives %x..., want %x...", isa.Name, spec.Params,
					c.output, spec.LaneWords, spec.Func, got[:min(len(got), 9)], want[:min(len(want), 9)])
			}
		}
		for _, instruction := range Compile(portable, spec).code {
			used[handlers[instruction.handler]] = true
		}
	}
	for _, c := range trials() {
		for _, kinds := range forms {
			if kinds[1] == Counter && c.t != ir.Word {
				continue
			}
			check(c, c.spec(kinds, 2))
			if narrow := c.spec(kinds, 1); !narrow.Func.HasDoubles() {
				check(c, narrow)
			}
		}
	}
	for _, h := range handlers {
		if !used[h] {
			t.Errorf("no trial uses %v", h)
		}
	}
}

func TestHalting(t *testing.T) {
	const tiles = 4
	var b ir.Builder
	isSet := b.Func(b.Op(ir.ULt, b.Word(0), b.Param(ir.Word, 0)))
	for _, isa := range ISAs() {
		spec := Spec{Func: isSet, Params: []Param{Lanes}, Outputs: []Output{{Action: Halt}}, LaneWords: 1}
		m := Compile(isa, spec).NewMachine()
		in, mask := make([]uint32, tiles*m.Lanes()), make([]uint32, m.Lanes())
		m.SetTiles(0, in, m.Lanes(), tiles)
		m.SetOutput(0, As[byte](mask), 0, tiles)
		m.Refresh()
		if m.Run(tiles, never{}); m.Halted() != tiles {
			t.Errorf("%s halts at tile %d of zeros", isa.Name, m.Halted())
		}
		for _, at := range []int{len(in) - 1, m.Lanes() + 3, 0} {
			in[at] = 1
			m.Run(tiles, never{})
			if got := m.Halted()*m.Lanes() + slices.Index(mask, ir.True); got != at {
				t.Errorf("%s halts at %d, want %d", isa.Name, got, at)
			}
		}
	}
}
