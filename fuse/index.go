package fuse

import (
	"math"

	"github.com/millrace-go/millrace/fuse/slot"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// affine is an index as a function of the point: offset + row*r + col*c + depth*k.
type affine struct{ offset, row, col, depth slot.Int }

// combine applies op to the matching terms of a and b.
func (a affine) combine(op func(a, b slot.Int) slot.Int, b affine) affine {
	return affine{op(a.offset, b.offset), op(a.row, b.row), op(a.col, b.col), op(a.depth, b.depth)}
}

func (a affine) plus(b affine) affine { return a.combine(slot.Int.Plus, b) }

func (a affine) minus(b affine) affine { return a.combine(slot.Int.Minus, b) }

func (a affine) times(n slot.Int) affine { return a.combine(slot.Int.Times, affine{n, n, n, n}) }

func (a affine) isConstant() bool { return a == affine{offset: a.offset} }

// space is the size of a kernel's domain along each axis. Outside a term the depth is 1.
type space struct{ rows, cols, depth slot.Int }

// trim makes a step the constant 0 if it is 0, or if its axis has one point. Others can then compare it with ==.
func (s space) trim(a affine) affine {
	along := func(step, points slot.Int) slot.Int {
		if step.Is(slot.Zero) || points.Is(slot.One) {
			return slot.Zero
		}
		return step
	}
	return affine{a.offset, along(a.row, s.rows), along(a.col, s.cols), along(a.depth, s.depth)}
}

// last returns the largest value of a.
func (s space) last(a affine) slot.Int {
	along := func(step, points slot.Int) slot.Int {
		if step == slot.Zero {
			return step
		}
		return step.Times(points.Minus(slot.One))
	}
	return a.offset.Plus(along(a.row, s.rows)).Plus(along(a.col, s.cols)).Plus(along(a.depth, s.depth))
}

// split turns an index into a matrix into its row and column, if those are affine too.
func (s space) split(a affine, cols slot.Int) (row, col affine, ok bool) {
	quotient := func(term, cols slot.Int) slot.Int {
		switch {
		case term == slot.Zero || term.Less(cols):
			return slot.Zero
		case term.Is(cols):
			return slot.One
		}
		return term.Over(cols)
	}
	row = a.combine(quotient, affine{cols, cols, cols, cols})
	col = s.trim(a.minus(row.times(cols)))
	return row, col, s.last(col).Less(cols)
}

// repeats reports whether a, which is trimmed, visits some element more than once.
func (s space) repeats(a affine) bool {
	moving := 0
	for _, axis := range [][2]slot.Int{{a.row, s.rows}, {a.col, s.cols}, {a.depth, s.depth}} {
		step, points := axis[0], axis[1]
		if step != slot.Zero {
			moving++
		} else if points.Exceeds(1) {
			return true
		}
	}
	if moving < 2 {
		return false
	}
	span := s.last(a).Minus(a.offset).Plus(slot.One)
	return span.Less(s.rows.Times(s.cols).Times(s.depth))
}

// affineOf recognises an index that is computed from Index inputs and constants alone.
func (l *inliner) affineOf(r ir.Ref, levels int) (a affine, ok bool) {
	n := l.b.Node(r)
	switch {
	case n.Op == ir.Const:
		return affine{offset: slot.Const(int(n.Imm))}, n.Imm <= math.MaxInt32
	case n.Op == ir.Input:
		return l.inputs[n.Imm].at, l.inputs[n.Imm].kind == Index
	case levels == 0 || n.Op != ir.Add && n.Op != ir.Sub && n.Op != ir.Mul:
		return a, false
	}
	x, xOK := l.affineOf(n.Args[0], levels-1)
	y, yOK := l.affineOf(n.Args[1], levels-1)
	switch {
	case !xOK || !yOK:
		return a, false
	case l.space.last(x).Max(l.space.last(y)).Exceeds(math.MaxInt32): // so that products cannot overflow
		return a, false
	case n.Op == ir.Add:
		return x.plus(y), true
	case n.Op == ir.Sub:
		return x.minus(y), y.isConstant() && !x.offset.Less(y.offset)
	}
	return x.times(y.offset), y.isConstant()
}

// isClamped recognises an index that is min(i, length - 1), and so cannot be out of range.
func (l *inliner) isClamped(index ir.Ref, length slot.Int) bool {
	isLength := func(n ir.Node) bool {
		return n.Op == ir.Input && l.inputs[n.Imm].kind == Uniform && l.inputs[n.Imm].at.offset == length
	}
	isLast := func(r ir.Ref) bool {
		n := l.b.Node(r)
		return n.Op == ir.Sub && n.Args[1] == l.b.Word(1) && isLength(l.b.Node(n.Args[0]))
	}
	n := l.b.Node(index)
	return n.Op == ir.UMin && (isLast(n.Args[0]) || isLast(n.Args[1]))
}
