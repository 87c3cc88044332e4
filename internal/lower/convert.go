package lower

import (
	"sync"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// conversion turns one scalar into another. A float is rounded to a float. All else is exact, or a fault.
type conversion struct{ from, to graph.Scalar }

func (c conversion) mayFail() bool { return !c.to.Holds(c.from) && c.to != graph.Bool }

// converter makes the steps of one conversion.
type converter struct {
	*ir.Builder
	fault ir.Fault
}

func (s converter) call(lib library, name string, args ...ir.Ref) []ir.Ref {
	return s.Call(programOf(routine{lib, name, s.fault}), args...)
}

// inline returns the parts of a converted value, within a function.
func (c conversion) inline(b *ir.Builder, x []ir.Ref) []ir.Ref {
	steps := converter{b, noCheck}
	if c.mayFail() {
		steps.fault = ir.FaultOverflow
	}
	switch {
	case c.from == c.to:
		return x
	case c.from == graph.Bool:
		return conversion{graph.U8, c.to}.inline(b, []ir.Ref{asWord(b, x[0])})
	case c.to == graph.Bool:
		return []ir.Ref{asBool(b, x[0])}
	}
	x = steps.change(c, x)
	if !c.to.IsNarrow() || !c.mayFail() {
		return x
	}
	return steps.narrow(c, x[0])
}

func asWord(b *ir.Builder, holds ir.Ref) ir.Ref { return b.Select(holds, b.Word(1), b.Word(0)) }

func asBool(b *ir.Builder, word ir.Ref) ir.Ref { return b.Op(ir.Not, b.Op(ir.Eq, word, b.Word(0))) }

// change converts to the scalar in which the result is computed.
func (s converter) change(c conversion, x []ir.Ref) []ir.Ref {
	from, to := c.from.Computed(), c.to.Computed()
	if to.Holds(c.from) {
		s.fault = noCheck
	}
	switch {
	case from == to:
		return x
	case !from.IsFloat() && !to.IsFloat():
		return s.call(libraryOf(to), "ofAny", libraryOf(from).inline(s.Builder, "asAny", x...)...)
	case !to.IsFloat():
		return s.call(library{t: to, float: from}, "ofFloat", x...)
	case !from.IsFloat() && c.from.IsNarrow(): // which fits the signed type, and that converts faster
		return s.call(library{t: graph.I32, float: to}, "asFloat", x...)
	case !from.IsFloat():
		return s.call(library{t: from, float: to}, "asFloat", x...)
	case to == graph.F64:
		return []ir.Ref{s.Op(ir.Widen, x[0])}
	case c.to.IsNarrow():
		return s.call(libraryOf(from), "asOddFloat32", x...)
	}
	return s.call(libraryOf(from), "asFloat32", x...)
}

// narrow takes a value of 32 bits to a narrow scalar.
func (s converter) narrow(c conversion, x ir.Ref) []ir.Ref {
	lib := libraryOf(c.to)
	if !c.to.IsFloat() {
		least, values := uint32(0), uint32(1)<<(8*c.to.Bytes())
		if c.to.IsSigned() {
			least = -(values / 2)
		}
		return s.call(lib, "within", x, s.Word(least), s.Word(values-1))
	}
	rounded := s.call(lib, "as"+c.to.String(), x)
	if !c.from.IsFloat() {
		rounded[0] = s.Require(rounded[0], s.Op(ir.FEq, rounded[0], x), ir.FaultOverflow)
	}
	return rounded
}

var conversionFn = memo(func(c conversion) *fuse.Fn {
	var b ir.Builder
	return fuse.NewFn(b.Func(c.inline(&b, b.Params(0, c.from.WGSL().Parts()))...), 0)
})

// convert maps a conversion over the elements of n.
func convert(g *fuse.Graph, n *fuse.Node, from, to graph.Scalar) *fuse.Node {
	if from == to {
		return n
	}
	return g.Map(conversionFn(conversion{from, to}), n.Len, n)
}

// arithmetic returns the scalar in which reductions and sorts work on s.
func arithmetic(s graph.Scalar) graph.Scalar {
	if s == graph.Bool {
		return graph.U32
	}
	return s.Computed()
}

var roundingFn = sync.OnceValue(func() *fuse.Fn {
	var b ir.Builder
	return fuse.NewFn(b.Func(b.Op(ir.Narrow, b.Param(ir.Double, 0))), 0)
})

// rounded turns a statistic into a float that may be narrower. One that is too large becomes infinite.
func rounded(g *fuse.Graph, n *fuse.Node, from, to graph.Scalar) *fuse.Node {
	if from == to {
		return n
	}
	return g.Map(roundingFn(), n.Len, n)
}
