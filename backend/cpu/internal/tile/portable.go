package tile

import (
	"slices"
	"unsafe"

	"github.com/millrace-go/millrace/backend/cpu/internal/handler"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// The machine in plain Go: for other processors, and as the twin that the assembly is tested against.

const (
	portableLanes  = 64
	portableVector = 2
)

var portable = &ISA{
	Name: "go", Lanes: portableLanes, vector: portableVector, run: runPortable,
	products:    func(p *Pairs) { sumPairs(p, false) },
	differences: func(p *Pairs) { sumPairs(p, true) },
}

type (
	words  = [portableLanes]uint32
	floats = [portableLanes]float32
)

func asFloats(w *words) *floats { return (*floats)(unsafe.Pointer(w)) }

func (c *call) entry(offset uint32) *operand {
	return (*operand)(unsafe.Add(unsafe.Pointer(c.operands), offset))
}

func (c *call) address(offset uint32) unsafe.Pointer {
	o := c.entry(offset)
	return unsafe.Add(o.at, o.step*c.tile)
}

// lanes returns an operand as a tile, which for a word is spare.
func (c *call) lanes(form handler.Form, offset uint32, spare *words) *words {
	switch form {
	case handler.Tile:
		return (*words)(c.address(offset))
	case handler.Word:
		Fill(spare[:], *(*uint32)(c.address(offset)))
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
		case handler.Next:
			if at, c.tile = 0, c.tile+1; c.tile >= c.tiles {
				return
			}
		case handler.Gather, handler.Count, handler.Compress, handler.Fold, handler.Prefix:
			c.acrossLanes(h, in, acc)
		default:
			eachLane(h, acc, c.lanes(h.A, in.a, &spareA), c.lanes(h.B, in.b, &spareB))
		}
	}
}

func eachLane(h handler.Handler, acc, a, b *words) {
	switch h.Kind {
	case handler.Load, handler.Fetch:
		*acc = *a
	case handler.Store, handler.Stream:
		*a = *acc
	case handler.Unary, handler.Binary:
		apply(h.Op, acc, acc, a)
	case handler.Reversed:
		apply(h.Op, acc, a, acc)
	case handler.Square:
		apply(ir.FMul, acc, acc, acc)
	case handler.MulAdd:
		mulAdd(acc, acc, a, b)
	case handler.AddMul:
		mulAdd(acc, a, b, acc)
	case handler.SquareAdd:
		mulAdd(acc, acc, acc, a)
	case handler.Select:
		choose(acc, acc, a, b)
	case handler.Update:
		choose(b, a, b, acc)
	}
}

func apply(op ir.Op, dst, a, b *words) {
	z, x, y := asFloats(dst), asFloats(a), asFloats(b)
	switch op { // the commonest are worth a loop without a call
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
		eval := onWords(op)
		for k := range dst {
			dst[k] = eval(a[k], b[k])
		}
	}
}

func mulAdd(dst, a, b, c *words) {
	z, x, y, w := asFloats(dst), asFloats(a), asFloats(b), asFloats(c)
	for k := range z {
		z[k] = x[k]*y[k] + w[k]
	}
}

func choose(dst, mask, yes, no *words) {
	for k, m := range mask {
		dst[k] = m&yes[k] | ^m&no[k]
	}
}

func (c *call) acrossLanes(h handler.Handler, in *instruction, acc *words) {
	a := c.address(in.a)
	pair := func(at unsafe.Pointer) *[portableVector]uint32 { return (*[portableVector]uint32)(at) }
	switch {
	case h.Kind == handler.Gather:
		for k, index := range acc {
			acc[k] = *(*uint32)(unsafe.Add(a, 4*uintptr(index)))
		}
	case h.Kind == handler.Count:
		Fill(acc[:], pair(a)[0]+pair(a)[1]*uint32(c.tile))
	case h.Kind == handler.Compress:
		out := c.entry(in.b)
		for k, value := range (*words)(a) {
			*(*uint32)(unsafe.Add(out.at, out.step)) = value
			out.step += int(acc[k] & 4)
		}
	case h.Kind == handler.Prefix:
		eval, carry := onWords(h.Op), pair(a)[0]
		for k, total := 0, pair(unsafe.Add(a, 4*portableVector))[0]; k < len(acc); k++ {
			total = eval(total, acc[k])
			acc[k] = eval(carry, total)
		}
		Fill(pair(a)[:], acc[len(acc)-1])
	case h.Op == ir.FAdd:
		for _, x := range asFloats(acc) {
			*(*float64)(a) += float64(x)
		}
	default:
		for _, x := range acc {
			pair(a)[0] = onWords(h.Op)(pair(a)[0], x)
		}
	}
}

func sumPairs(p *Pairs, differences bool) {
	type block = [portableLanes / 4]float32
	panel := unsafe.Slice((*block)(unsafe.Pointer(p.Panel)), p.Depth)
	for row := range PairRows {
		var sums block
		for k := range panel {
			y := *(*float32)(unsafe.Add(unsafe.Pointer(p.Rows), row*p.RowStep+k*p.DepthStep))
			for lane, x := range &panel[k] {
				if differences {
					sums[lane] += (x - y) * (x - y)
				} else {
					sums[lane] += x * y
				}
			}
		}
		*(*block)(unsafe.Add(unsafe.Pointer(p.Sums), row*p.SumStep)) = sums
	}
}
