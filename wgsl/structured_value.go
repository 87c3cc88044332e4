package wgsl

import (
	"encoding/binary"
	"slices"

	"github.com/millrace-go/millrace/wgsl/internal/code"
	"github.com/millrace-go/millrace/wgsl/internal/syntax"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// structured is the target for shaders, in the files structured_*.go. It builds a module of package code.
//
// Values are still trees of scalars. What an instruction gives is taken apart at once, and parts are put
// together where one needs a whole. Mostly the one undoes the other, and the rest is pruned at the end.
type structured struct {
	*lowerer
	out     *code.Module
	enabled map[string]bool
	// overrides holds the values that replace defaults.
	overrides map[string]any
	typeCache

	constants map[constantKey]*code.Instruction
	// tables holds a variable for each constant that is indexed at run time.
	tables map[tableKey]place
	// roots holds the variables, by the numbers that places know them by.
	roots     []*code.Variable
	rootTypes []*typ
	callees   map[specialization]*callee
	// copiesCallees gives each call a function of its own.
	copiesCallees bool

	current *callee
	// written is the block in hand.
	written code.Block
}

type constantKey struct {
	t     *code.Type
	bits  uint64
	parts string
}

// instructionWork is what an instruction counts for, so that there are at most ten times as many as of nodes.
const instructionWork = maxWork / MaxNodes / 10

func (s *structured) newID() int {
	s.out.IDs++
	return s.out.IDs - 1
}

// add appends an instruction to the block in hand.
func (s *structured) add(in *code.Instruction) *code.Instruction {
	s.work += instructionWork
	in.ID = s.newID()
	s.written = append(s.written, in)
	return in
}

// compute adds an instruction that gives a t, and returns that.
func (s *structured) compute(op code.Op, name string, t *typ, args ...*value) *value {
	return s.valueOf(t, s.add(&code.Instruction{Op: op, Name: name, Type: s.typeOf(t), Args: s.operands(args)}))
}

// valueOf takes apart what an instruction gives.
func (s *structured) valueOf(t *typ, in *code.Instruction) *value {
	switch {
	case t.isWide():
		in = s.bitcastTo(s.wordPair(), in)
	case t.isScalar(), t.isCooperative():
		return &value{t: t, node: in}
	}
	whole := []*code.Instruction{in}
	return compose(t, func(k int) *value {
		part := &code.Instruction{Op: code.Extract, Type: in.Type.Part(k), Args: whole, Bits: uint64(k)}
		return s.valueOf(t.part(k), s.add(part))
	})
}

// operand undoes valueOf.
func (s *structured) operand(v *value) *code.Instruction {
	switch {
	case v.node != nil:
		return v.node
	case v.parts == nil:
		bits, _ := s.b.Constant(v.ref)
		if v.t == boolean {
			bits &= 1
		}
		return s.constantOf(constantKey{t: s.typeOf(v.t), bits: bits}, nil)
	case !v.t.isWide():
		return s.assemble(s.typeOf(v.t), s.operands(v.parts))
	}
	words := s.operands(v.parts)
	if areConstants(words) {
		return s.constantOf(constantKey{t: s.typeOf(v.t), bits: words[0].Bits | words[1].Bits<<32}, nil)
	}
	return s.bitcastTo(s.typeOf(v.t), s.assemble(s.wordPair(), words))
}

func (s *structured) operands(values []*value) []*code.Instruction {
	operands := make([]*code.Instruction, len(values))
	for k, v := range values {
		operands[k] = s.operand(v)
	}
	return operands
}

func areConstants(list []*code.Instruction) bool {
	return !slices.ContainsFunc(list, func(in *code.Instruction) bool { return in.Op != code.Constant })
}

func (s *structured) assemble(t *code.Type, parts []*code.Instruction) *code.Instruction {
	s.work += len(parts)
	if areConstants(parts) {
		return s.compositeConstant(t, parts)
	}
	for k, part := range parts {
		isInPlace := part.Op == code.Extract && part.Bits == uint64(k) && part.Args[0].Type == t
		if !isInPlace || part.Args[0] != parts[0].Args[0] {
			return s.add(&code.Instruction{Op: code.Construct, Type: t, Args: parts})
		}
	}
	return parts[0].Args[0]
}

func (s *structured) compositeConstant(t *code.Type, parts []*code.Instruction) *code.Instruction {
	if !slices.ContainsFunc(parts, func(part *code.Instruction) bool { return part.Bits != 0 || part.Args != nil }) {
		return s.constantOf(constantKey{t: t}, nil)
	}
	var ids []byte
	for _, part := range parts {
		ids = binary.AppendUvarint(ids, uint64(part.ID))
	}
	return s.constantOf(constantKey{t: t, parts: string(ids)}, parts)
}

func (s *structured) constantOf(key constantKey, parts []*code.Instruction) *code.Instruction {
	c := s.constants[key]
	if c == nil {
		c = &code.Instruction{ID: s.newID(), Op: code.Constant, Type: key.t, Bits: key.bits, Args: parts}
		s.constants[key] = c
	}
	return c
}

func (s *structured) bitcastTo(t *code.Type, in *code.Instruction) *code.Instruction {
	if in.Op == code.Bitcast {
		in = in.Args[0]
	}
	if in.Type == t {
		return in
	}
	return s.add(&code.Instruction{Op: code.Bitcast, Type: t, Args: []*code.Instruction{in}})
}

// folded works out a constant, as an expression would.
func (s *structured) folded(lower func(dataFlow) *value) *value {
	flow := dataFlow{s.lowerer}
	s.target = flow
	v := lower(flow)
	s.target = s
	return v.mapLeaves(func(leaf *value) *value {
		if _, known := s.b.Constant(leaf.ref); known {
			return leaf
		}
		s.work += s.b.Len() // the prelude has a loop for this one
		return scalar(leaf.t, s.b.Const(leaf.t.ir(), ir.NewEvaluator(s.b.Func(leaf.ref)).Eval()[0]))
	})
}

// withoutHalf returns a constant f16 as the f32 that it is held as, and any other constant as it is.
func withoutHalf(v *value) *value {
	if v.t != f16 {
		return v
	}
	return &value{t: f32, ref: v.ref, fixed: true}
}

// roundedTo undoes withoutHalf, if t is f16.
func (s *structured) roundedTo(t *typ, v *value) *value {
	if t != f16 {
		return v
	}
	return unfixed(s.half(s.widened(v).real))
}

func (s *structured) concreteUnary(op string, v *value) *value {
	if v.fixed {
		return dataFlow{s.lowerer}.concreteUnary(op, v)
	}
	return s.compute(code.Unary, op, v.t, v)
}

func (s *structured) concreteBinary(op string, a, b *value, pos syntax.Pos) *value {
	t := a.t
	if comparisons[op] {
		t = boolean
	}
	if !allFixed(a, b) {
		return s.compute(code.Binary, op, t, a, b)
	}
	return s.roundedTo(t, s.folded(func(flow dataFlow) *value {
		return flow.concreteBinary(op, withoutHalf(a), withoutHalf(b), pos)
	}))
}

func (s *structured) concreteCast(v *value, to *typ, pos syntax.Pos) *value {
	if !allFixed(v) {
		return s.compute(code.Convert, "", to, v)
	}
	exact := to
	if to == f16 {
		exact = f64
	}
	return s.roundedTo(to, s.folded(func(flow dataFlow) *value { return flow.cast(withoutHalf(v), exact, pos) }))
}

func (s *structured) reinterpret(v *value, to *typ) *value {
	if allFixed(v) && !isHalf(v) && to.leaf() != f16 {
		return dataFlow{s.lowerer}.reinterpret(v, to)
	}
	return s.valueOf(to, s.bitcastTo(s.typeOf(to), s.operand(v)))
}

func (s *structured) selectBetween(cond, yes, no *value) *value {
	switch {
	case cond.fixed && s.holds(cond):
		return unfixed(yes)
	case cond.fixed:
		return unfixed(no)
	case yes.t.isScalar():
		return s.compute(code.Select, "", yes.t, cond, yes, no)
	}
	return compose(yes.t, func(k int) *value { return s.selectBetween(cond, yes.parts[k], no.parts[k]) })
}

// intrinsic calls the function of the prelude that does the work of a primitive in a shader.
func (s *structured) intrinsic(name string, args []*value, pos syntax.Pos) *value {
	switch {
	case allFixed(args...):
		return s.folded(func(flow dataFlow) *value { return flow.intrinsic(name, args, pos) })
	case name == "known":
		return s.truth(false)
	}
	return s.invoke(prelude(), prelude()[name+"Primitive"], firstScalar(args), args, pos)
}
