package array

import (
	"slices"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// Call is an expression with the origin of each of its parameters, and then of each table.
type Call struct {
	*Expr
	Args []Arg
}

// Arg says where a parameter or a table comes from.
type Arg struct {
	From Origin
	// K is the position in Chunk.In or Chunk.Side.
	K    int
	Bits uint32
}

// Origin is a kind of argument.
type Origin uint8

// The origins.
const (
	InStep  Origin = iota // an element, or in a matrix one for each row
	Side                  // a lazy scalar or a table
	Integer               // a lazy 64-bit scalar, which must fit the parameter's type
	Number                // Bits
	Row
	Col
	Depth
	Other // the element of the second matrix of Pairs
	Left  // the operands of an op
	Right
)

// Uses reports whether any argument has the origin.
func (c *Call) Uses(from Origin) bool {
	return slices.ContainsFunc(c.Args, func(a Arg) bool { return a.From == from })
}

// constant returns argument k, which is the same at every point.
func (c *Call) constant(in Chunk, k int) *fuse.Node {
	switch a := c.Args[k]; a.From {
	case Number:
		return in.Scalar(Types(c.Params[k].Type), a.Bits)
	case Integer:
		return checked(in.Graph, c.Params[k].Type, "wideAs", ir.FaultOverflow, in.Side[a.K].Value)
	default:
		return in.Side[a.K].Value
	}
}

// nodes returns the arguments for a matrix of the given width, in room if they fit.
func (c *Call) nodes(room []*fuse.Node, in Chunk, cols int) []*fuse.Node {
	rows := in.In[0].Rows
	nodes := slices.Grow(room, len(c.Args))[:len(c.Args)]
	for k, a := range c.Args {
		switch {
		case a.From == InStep && (in.In[a.K].Cols == cols || k >= len(c.Params)):
			nodes[k] = in.In[a.K].Value
		case a.From == InStep:
			nodes[k] = perRow(in.Graph, in.In[a.K].Value, cols)
		case a.From == Row:
			nodes[k] = perRow(in.Graph, counting(in.Graph, in.First, rows), cols)
		case a.From == Col:
			nodes[k] = perColumn(in.Graph, in.Iota(cols), rows)
		default:
			nodes[k] = c.constant(in, k)
		}
	}
	return nodes
}

func (c *Call) evaluate(in Chunk, masked bool) *fuse.Node {
	x := in.In[0]
	nodes, use := c.nodes(make([]*fuse.Node, 0, 8), in, x.Cols), everywhere
	if masked && x.Mask != nil {
		nodes, use = slices.Insert(nodes, len(c.Params), x.Mask), whereKept
	}
	return in.Map(c.fn(use), x.Value.Len, nodes...)
}

// Map evaluates the expression at each element.
func (c *Call) Map(in Chunk) Array {
	x := in.In[0]
	x.Value = c.evaluate(in, c.mayFail)
	return x
}

// Filter masks the elements at which the expression does not hold.
func (c *Call) Filter(in Chunk) Array {
	x := in.In[0]
	x.Mask = c.evaluate(in, true)
	return x
}

// MapRows evaluates the expression once for each row. A table that is read in step is that row.
func (c *Call) MapRows(in Chunk) Array {
	x := in.In[0]
	row := slices.IndexFunc(c.Args[len(c.Params):], func(a Arg) bool { return a.From == InStep })
	nodes := c.nodes(nil, in, 1)
	if row < 0 {
		return Column(in.Map(c.fn(everywhere), x.Rows, nodes...))
	}
	tables := nodes[len(c.Params):]
	tables[0], tables[row] = tables[row], tables[0]
	return Column(in.MapRows(c.withFirstTable(row), x.Rows, x.Cols, nodes...))
}

type firstTable int

// withFirstTable swaps table number k with the first.
func (p *program) withFirstTable(k int) *fuse.Fn {
	return variant(p, firstTable(k), func() *fuse.Fn {
		var b ir.Builder
		swapped := map[int]int{0: k, k: 0}
		env := ir.Env{Params: append(b.Params(0, p.types), b.Bool(true)), Gather: func(t ir.Type, table int, index ir.Ref) ir.Ref {
			if other, ok := swapped[table]; ok {
				table = other
			}
			return b.Gather(t, table, index)
		}}
		return fuse.NewFn(b.Func(b.Copy(p.f, p.f.Results, env)...), p.tables)
	})
}

// Pick returns the rows of the first side input that the flow names.
func Pick(in Chunk) Array {
	g, picks, from := in.Graph, in.In[0], in.Side[0]
	row, col := perRow(g, picks.Value, from.Cols), perColumn(g, g.Iota(from.Cols), picks.Rows)
	at := apply(g, wgsl.U32, "pickedAt", row, col, word(g, from.Rows), word(g, from.Cols))
	return Array{Value: gather(g, from.Value, at), Rows: picks.Rows, Cols: from.Cols}
}

// Columns sets flows side by side.
func Columns(in Chunk) Array {
	parts := make([]*fuse.Node, len(in.In))
	for k, column := range in.In {
		parts[k] = column.Value
	}
	rows, cols := in.In[0].Rows, len(parts)
	return Array{Value: in.Transpose(in.Concat(parts...), cols, rows), Rows: rows, Cols: cols}
}

// Transposed returns a view of the transpose of a.
func (a Array) Transposed(g *fuse.Graph) Array {
	return Array{Value: g.Transpose(a.Value, a.Rows, a.Cols), Rows: a.Cols, Cols: a.Rows}
}
