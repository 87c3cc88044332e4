package lower

import (
	"math"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// Integer terms are added up in pieces, so that no sum wraps. Those of bytes are mostly too small to need that.

// interval holds the whole numbers that a Word may stand for, before it wraps. The ends can be infinite.
type interval struct{ low, high float64 }

var unbounded = interval{math.Inf(-1), math.Inf(1)}

func intervalOf(s graph.Scalar) interval {
	switch s {
	case graph.U8:
		return interval{0, math.MaxUint8}
	case graph.I8:
		return interval{math.MinInt8, math.MaxInt8}
	}
	return unbounded
}

func (a interval) times(b interval) interval {
	if a == unbounded || b == unbounded {
		return unbounded
	}
	return interval{
		min(a.low*b.low, a.low*b.high, a.high*b.low, a.high*b.high),
		max(a.low*b.low, a.low*b.high, a.high*b.low, a.high*b.high),
	}
}

// resultInterval returns that of the first result of f, given that of each parameter.
func resultInterval(f *ir.Func, params []interval) interval {
	all := make([]interval, len(f.Nodes))
	for r, n := range f.Nodes {
		switch x, y := n.Args[0], n.Args[1]; {
		case n.Op == ir.Param && int(n.Imm) < len(params):
			all[r] = params[n.Imm]
		case n.Op == ir.Const && n.Type == ir.Word:
			all[r] = interval{float64(int32(n.Imm)), float64(int32(n.Imm))}
		case n.Op == ir.Add:
			all[r] = interval{all[x].low + all[y].low, all[x].high + all[y].high}
		case n.Op == ir.Sub:
			all[r] = interval{all[x].low - all[y].high, all[x].high - all[y].low}
		case n.Op == ir.Mul:
			if all[r] = all[x].times(all[y]); x == y {
				all[r].low = 0
			}
		default:
			all[r] = unbounded
		}
		if !(all[r].high-all[r].low < math.MaxUint32) {
			all[r] = unbounded
		}
	}
	return all[f.Results[0]]
}

// sumsFitAWord reports whether the term of a Pairs is an integer of 32 bits whose sum over a leaf fits its type.
func (o *operation) sumsFitAWord(t graph.Scalar) bool {
	const largestTerm = math.MaxInt32 / fuse.MaxDepthLeaf
	if t.IsFloat() || t.Bytes() != 4 {
		return false
	}
	var params []interval
	for _, arg := range o.Expr.Params {
		switch arg.From {
		case graph.FromElement:
			params = append(params, intervalOf(o.input().Parts[arg.Part].Stored))
		case graph.FromOther:
			params = append(params, intervalOf(o.otherType().Parts[arg.Part].Stored))
		default:
			params = append(params, unbounded)
		}
	}
	term := resultInterval(o.Expr.Body, params)
	return term.high <= largestTerm && (term.low >= 0 || t.IsSigned() && term.low >= -largestTerm)
}
