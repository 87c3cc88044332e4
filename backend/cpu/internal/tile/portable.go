package tile

import (
	"slices"
	"unsafe"

	"github.com/millrace-go/millrace/backend/cpu/internal/handler"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// The machine in plain Go: for other processors, and as the twin that the assembly is tested against.

const (
	portableWords  = 64
	portableVector = 2
)

var portable = &ISA{
	Name: "go", TileWords: portableWords, VectorWords: portableVector, run: runPortable,
	routines: portableRoutines,
}

type words = [portableWords]uint32

func (c *call) entry(offset uint32) *operand {
	return (*operand)(unsafe.Add(unsafe.Pointer(c.operands), offset))
}

func (c *call) address(offset uint32) unsafe.Pointer {
	o := c.entry(offset)
	return unsafe.Add(o.at, o.step*c.tile)
}

// lanes returns an operand as a tile, which for a scalar is spare.
func (c *call) lanes(form handler.Form, format handler.Format, offset uint32, spare *words) *words {
	switch form {
	case handler.Tile:
		return (*words)(c.address(offset))
	case handler.Scalar:
		FillPairs(spare[:], PairAt(unsafe.Slice((*uint32)(c.address(offset)), format.Words())))
	}
	return spare
}

func runPortable(c *call) {
	const size = uint32(unsafe.Sizeof(instruction{}))
	acc := (*words)(c.accumulator)
	var spareA, spareB words
	for at := uint32(c.paused); ; {
		in := (*instruction)(unsafe.Add(unsafe.Pointer(c.first), at))
		at += size
		switch h := handlers[in.handler]; h.Kind {
		case handler.Ask:
		case handler.Jump:
			at = in.a
		case handler.JumpIfNone:
			if !slices.Contains(acc[:], ir.True) {
				at = in.a
			}
		case handler.JumpIfAll:
			if !slices.Contains(acc[:], 0) {
				at = in.a
			}
		case handler.Repeat:
			if at, c.turns = in.a, c.turns-1; c.turns == 0 {
				c.paused = uintptr(at)
				return
			}
		case handler.Halt:
			c.halted = c.tile
			return
		case handler.Next:
			if at, c.tile = 0, c.tile+1; c.tile >= c.tiles {
				return
			}
		case handler.Gather, handler.Count, handler.Compress, handler.Fold, handler.Prefix,
			handler.Pick, handler.PickHalves, handler.Pack,
			handler.StoreBytes, handler.StoreHalves, handler.RoundHalves:
			c.acrossLanes(h, in, acc)
		default:
			eachLane(h, acc, c.lanes(h.A, h.Format, in.a, &spareA), c.lanes(h.B, h.Format, in.b, &spareB))
		}
	}
}

func eachLane(h handler.Handler, acc, a, b *words) {
	switch h.Kind {
	case handler.Load, handler.Fetch:
		*acc = *a
	case handler.Store, handler.Put, handler.Stream:
		*a = *acc
	case handler.Select:
		choose(acc, acc, a, b)
	case handler.KeepIf:
		choose(acc, a, acc, b)
	case handler.KeepUnless:
		choose(acc, a, b, acc)
	case handler.Update:
		choose(b, a, b, acc)
	default:
		if h.Format == handler.Double {
			compute[float64](h, acc, a, b)
		} else {
			compute[float32](h, acc, a, b)
		}
	}
}

func compute[F float](h handler.Handler, acc, a, b *words) {
	switch h.Kind {
	case handler.Unary, handler.Binary:
		apply[F](h, acc, acc, a)
	case handler.Reversed:
		apply[F](h, acc, a, acc)
	case handler.Square:
		h.Op = ir.FMul
		apply[F](h, acc, acc, acc)
	case handler.MulAdd, handler.Horner:
		mulAdd[F](acc, acc, a, b)
	case handler.AddMul:
		mulAdd[F](acc, a, b, acc)
	case handler.SquareAdd:
		mulAdd[F](acc, acc, acc, a)
	}
}

func apply[F float](h handler.Handler, dst, a, b *words) {
	z, x, y := As[F](dst[:]), As[F](a[:]), As[F](b[:])
	switch h.Op { // the commonest are worth a loop without a call
	case ir.FAdd:
		for k := range z {
			z[k] = x[k] + y[k]
		}
	case ir.FSub:
		for k := range z {
			z[k] = x[k] - y[k]
		}
	case ir.FMul:
		for k := range z {
			z[k] = x[k] * y[k]
		}
	default:
		evaluate(h.Primitive(), dst, a, b)
	}
}

func evaluate(p *ir.Primitive, dst, a, b *words) {
	eval := p.Eval
	if p.In != ir.Double && p.Out != ir.Double {
		for k := range dst {
			dst[k] = uint32(eval(uint64(a[k]), uint64(b[k])))
		}
		return
	}
	z, x, y := As[Pair](dst[:]), As[Pair](a[:]), As[Pair](b[:])
	for k := range z {
		z[k] = PairOf(eval(x[k].Bits(p.In.Words()), y[k].Bits(p.In.Words())), p.Out.Words())
	}
}

func mulAdd[F float](dst, a, b, c *words) {
	z, x, y, w := As[F](dst[:]), As[F](a[:]), As[F](b[:]), As[F](c[:])
	for k := range z {
		z[k] = x[k]*y[k] + w[k]
	}
}

func choose(dst, mask, yes, no *words) {
	for k, m := range mask {
		dst[k] = m&yes[k] | ^m&no[k]
	}
}
