package wgsl

import (
	"strings"

	"github.com/millrace-go/millrace/wgsl/internal/code"
	"github.com/millrace-go/millrace/wgsl/internal/syntax"
)

// shaderBuiltin describes a builtin by which invocations work together.
type shaderBuiltin struct {
	arguments int
	lower     func(s *structured, e *syntax.Expr, args []*value) *value
}

var shaderBuiltins = map[string]*shaderBuiltin{}

// The table is filled here because its functions refer to it, by way of the lowerer.
func init() {
	add := func(names string, b shaderBuiltin) {
		for _, name := range strings.Fields(names) {
			shaderBuiltins[name] = &b
		}
	}
	add("workgroupBarrier storageBarrier", shaderBuiltin{0, (*structured).barrier})
	add("workgroupUniformLoad", shaderBuiltin{1, (*structured).uniformLoad})

	add("atomicLoad", shaderBuiltin{1, (*structured).atomic})
	add("atomicStore atomicExchange atomicAdd atomicSub atomicMin atomicMax atomicAnd atomicOr atomicXor",
		shaderBuiltin{2, (*structured).atomic})
	add("atomicCompareExchangeWeak", shaderBuiltin{3, (*structured).atomic})

	add("subgroupElect", shaderBuiltin{0, (*structured).vote})
	add("subgroupAll subgroupAny subgroupBallot", shaderBuiltin{1, (*structured).vote})
	add(`subgroupAdd subgroupInclusiveAdd subgroupExclusiveAdd subgroupMul subgroupInclusiveMul subgroupExclusiveMul
		subgroupMin subgroupMax subgroupAnd subgroupOr subgroupXor subgroupBroadcastFirst`,
		shaderBuiltin{1, (*structured).acrossSubgroup})
	add("subgroupBroadcast subgroupShuffle subgroupShuffleXor subgroupShuffleUp subgroupShuffleDown",
		shaderBuiltin{2, (*structured).acrossSubgroup})

	add("matrixLength", shaderBuiltin{1, (*structured).matrixLength})
	add("matrixMultiplyAdd", shaderBuiltin{3, (*structured).matrixMultiplyAdd})
	add("matrixLoad", shaderBuiltin{5, (*structured).matrixLoad})
	add("matrixStore", shaderBuiltin{5, (*structured).matrixStore})
}

func (l *lowerer) shaderBuiltin(e *syntax.Expr) *value {
	b := shaderBuiltins[e.Text]
	checkCount(e.Text, b.arguments, len(e.Args), e.Pos)
	if l.function == nil {
		e.Pos.Fail("`%s` belongs in a function", e.Text)
	}
	if strings.HasPrefix(e.Text, "subgroup") {
		l.shader.require("subgroups", e.Text, e.Pos)
	}
	if strings.HasPrefix(e.Text, "matrix") {
		l.shader.require(cooperativeMatrices, e.Text, e.Pos)
	}
	return b.lower(l.shader, e, l.arguments(e))
}

func (s *structured) barrier(e *syntax.Expr, _ []*value) *value {
	s.add(&code.Instruction{Op: code.Barrier, Name: e.Text, Pos: e.Pos})
	return nil
}

func (s *structured) uniformLoad(e *syntax.Expr, args []*value) *value {
	pointer := args[0]
	if pointer.t.space != code.Workgroup {
		e.Args[0].Pos.Fail("`%s` takes a pointer into workgroup memory, not %s", e.Text, pointer.t)
	}
	s.refuseMemoryOnly(pointer.t.elem, e.Args[0].Pos)
	in := s.accessTo(pointer.pointee, code.UniformLoad)
	in.Name, in.Type, in.Pos = e.Text, s.typeOf(pointer.t.elem), e.Pos
	return s.valueOf(pointer.t.elem, s.add(in))
}

func (s *structured) atomic(e *syntax.Expr, args []*value) *value {
	pointer := args[0]
	if pointer.t.kind != pointerKind || pointer.t.elem.kind != atomicKind {
		e.Args[0].Pos.Fail("`%s` takes a pointer to an atomic, as in %[1]s(&counter), not %s", e.Text, pointer.t)
	}
	s.checkWritable(pointer.pointee, e.Args[0].Pos)
	in, t := s.accessTo(pointer.pointee, code.Atomic), pointer.t.elem.elem
	in.Name = e.Text
	for k := 1; k < len(args); k++ {
		in.Args = append(in.Args, s.operand(s.convert(args[k], t, e.Args[k].Pos)))
	}
	s.add(in)
	switch e.Text {
	case "atomicStore":
		return nil
	case "atomicCompareExchangeWeak":
		fields := []field{{name: "old_value", t: t}, {name: "exchanged", t: boolean}}
		t = &typ{kind: structKind, name: "the result of " + e.Text, count: 2, fields: fields, predeclared: true}
	}
	in.Type = s.typeOf(t)
	return s.valueOf(t, in)
}

func (s *structured) vote(e *syntax.Expr, args []*value) *value {
	for k, arg := range args {
		s.convert(arg, boolean, e.Args[k].Pos)
	}
	if e.Text == "subgroupBallot" {
		return s.compute(code.Subgroup, e.Text, vectorOf(u32, 4), args...)
	}
	return s.compute(code.Subgroup, e.Text, boolean, args...)
}

// acrossSubgroup combines or exchanges numbers. A second argument says from which invocation.
func (s *structured) acrossSubgroup(e *syntax.Expr, args []*value) *value {
	v := s.concrete(args[0], e.Pos)
	isBitwise := e.Text == "subgroupAnd" || e.Text == "subgroupOr" || e.Text == "subgroupXor"
	if leaf := v.t.leaf(); leaf == boolean || isBitwise && leaf.isFloat() {
		e.Pos.Fail("`%s` does not take %s", e.Text, v.t)
	}
	var lane []*value
	if len(args) == 2 {
		lane = append(lane, s.lane(e, args[1]))
	}
	return each(e.Text, e.Pos, []*value{v}, func(args []*value) *value {
		return s.compute(code.Subgroup, e.Text, args[0].t, append(args, lane...)...)
	})
}

func (s *structured) lane(e *syntax.Expr, v *value) *value {
	const mostLanes = 128
	pos := e.Args[1].Pos
	n, known := s.constantInteger(v)
	switch {
	case known && (n < 0 || n >= mostLanes):
		pos.Fail("a subgroup has at most %d invocations", mostLanes)
	case !known && e.Text == "subgroupBroadcast":
		pos.Fail("`subgroupBroadcast` takes a constant here; use subgroupShuffle")
	case v.t == i32:
		return s.cast(v, u32, pos)
	}
	return s.convert(v, u32, pos)
}
