package tile

import (
	"slices"

	"github.com/millrace-go/millrace/backend/cpu/internal/handler"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// prepare rewrites a spec into what the handlers can do.
func prepare(spec Spec) Spec {
	spec.Params = slices.Concat(spec.Params, slices.Repeat([]Param{Fixed}, spec.Tables))
	isLane := func(item Item) bool { return item.Outputs == 1 && item.Bytes == 4*spec.LaneWords }
	spec.Items = slices.DeleteFunc(slices.Clone(spec.Items), isLane)
	var b ir.Builder
	isFixed := func(r ir.Ref) bool {
		n := b.Node(r)
		return n.Op == ir.Const || n.Op == ir.Param && spec.Params[n.Imm] == Fixed
	}
	isPositive := func(r ir.Ref) bool {
		bits, ok := b.Constant(r)
		return ok && bits > 0
	}
	f := spec.Func
	spec.Func = b.Func(b.Copy(f, spec.leaveRoundingToStores(), ir.Env{
		Gather: func(t ir.Type, table int, index ir.Ref) ir.Ref {
			return b.Gather(t, table, b.Op(ir.UMin, index, b.Param(ir.Word, spec.lastOf(table))))
		},
		Op: func(op ir.Op, args ...ir.Ref) ir.Ref {
			x, y := args[0], args[len(args)-1]
			switch last := b.Node(y); {
			case op == ir.Shl || op == ir.UShr || op == ir.SShr:
				return b.Op(op, x, b.Op(ir.And, y, b.Word(31)))
			case op == ir.Not && last.Op == ir.ULt && isPositive(last.Args[1]):
				return b.Op(ir.ULt, b.Const(ir.Word, b.Node(last.Args[1]).Imm-1), last.Args[0])
			case op == ir.UToF:
				return unsignedToFloat(&b, x)
			case op == ir.UToD:
				return unsignedToDouble(&b, x)
			case op == ir.UDiv:
				return divide(&b, x, y)
			case op == ir.FSub && isFixed(y): // so that a product before it can fuse
				return b.Op(ir.FAdd, x, b.Op(ir.FNeg, y))
			case op == ir.FSub && last.Op == ir.FMul && isFixed(last.Args[1]):
				return b.Op(ir.FAdd, x, b.Op(ir.FMul, last.Args[0], b.Op(ir.FNeg, last.Args[1])))
			}
			return b.Op(op, args...)
		},
	})...)
	return spec
}

// leaveRoundingToStores returns the results, without the conversions to halves that a store can do.
func (s *Spec) leaveRoundingToStores() []ir.Ref {
	results := slices.Clone(s.Func.Results)
	s.rounds = make([]bool, len(results))
	for _, item := range s.Items {
		n := &s.Func.Nodes[results[item.First]]
		if kind, ok := s.narrowStore(item); ok && kind == handler.StoreHalves && n.Op == ir.ToHalf {
			results[item.First], s.rounds[item.First] = n.Args[0], true
		}
	}
	return results
}

func unsignedToFloat(b *ir.Builder, x ir.Ref) ir.Ref {
	high := b.Op(ir.SToF, b.Op(ir.UShr, x, b.Word(16)))
	return b.Op(ir.FAdd, b.Op(ir.FMul, high, b.Float(1<<16)), b.Op(ir.SToF, b.Op(ir.And, x, b.Word(0xffff))))
}

// unsignedToDouble makes x the last bits of 2^52.
func unsignedToDouble(b *ir.Builder, x ir.Ref) ir.Ref {
	base := b.Const(ir.Double, ir.Double.Bits(1<<52))
	return b.Op(ir.FSub, b.Op(ir.Join, x, b.Op(ir.High, base)), base)
}

// divide estimates the quotient from below in floats, twice, and then is short by at most 1.
func divide(b *ir.Builder, x, y ir.Ref) ir.Ref {
	inverse := b.Op(ir.FDiv, b.Float(1-0x1p-21), unsignedToFloat(b, y))
	left := func(quotient ir.Ref) ir.Ref { return b.Op(ir.Sub, x, b.Op(ir.Mul, quotient, y)) }
	half := b.Op(ir.FToS, b.Op(ir.FMul, unsignedToFloat(b, x), b.Op(ir.FMul, inverse, b.Float(0.5))))
	rough := b.Op(ir.Shl, half, b.Word(1))
	near := b.Op(ir.Add, rough, b.Op(ir.FToS, b.Op(ir.FMul, unsignedToFloat(b, left(rough)), inverse)))
	return b.Op(ir.Add, near, b.Select(b.Op(ir.ULt, left(near), y), b.Word(0), b.Word(1)))
}
