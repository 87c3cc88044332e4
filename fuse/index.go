package fuse

import "github.com/millrace-go/millrace/wgsl/ir"

// affine is an index as a function of the point: offset + row*r + col*c + depth*k.
type affine struct{ offset, row, col, depth int }

func (a affine) plus(b affine) affine {
	return affine{a.offset + b.offset, a.row + b.row, a.col + b.col, a.depth + b.depth}
}

func (a affine) times(n int) affine { return affine{a.offset * n, a.row * n, a.col * n, a.depth * n} }

func (a affine) isConstant() bool { return a == affine{offset: a.offset} }

// extent is the size of the domain along each axis. Outside a term the depth is 1.
type extent struct{ rows, cols, depth int }

// trim drops the steps along axes that have one point.
func (e extent) trim(a affine) affine {
	return affine{a.offset, a.row * min(e.rows-1, 1), a.col * min(e.cols-1, 1), a.depth * min(e.depth-1, 1)}
}

// last returns the largest value of a.
func (e extent) last(a affine) int {
	return a.offset + a.row*(e.rows-1) + a.col*(e.cols-1) + a.depth*(e.depth-1)
}

// split turns an index into a matrix into its row and column, if those are affine too.
func (e extent) split(a affine, cols int) (row, col affine, ok bool) {
	row = affine{a.offset / cols, a.row / cols, a.col / cols, a.depth / cols}
	col = a.plus(row.times(-cols))
	return row, col, e.last(col) < cols
}

// repeats reports whether a visits some element more than once.
func (e extent) repeats(a affine) bool {
	stands := e.rows > 1 && a.row == 0 || e.cols > 1 && a.col == 0 || e.depth > 1 && a.depth == 0
	return stands || float64(e.last(a)-a.offset+1) < float64(e.rows)*float64(e.cols)*float64(e.depth)
}

// affineOf recognises an index that is computed from Index inputs and constants alone.
func (l *lowerer) affineOf(r ir.Ref, reach int) (a affine, ok bool) {
	const smallEnough = 1 << 31 // so that products cannot overflow
	n := l.b.Node(r)
	switch {
	case n.Op == ir.Const:
		return affine{offset: int(n.Imm)}, true
	case n.Op == ir.Input:
		return l.inputs[n.Imm].at, l.inputs[n.Imm].kind == Index
	case reach == 0 || n.Op != ir.Add && n.Op != ir.Sub && n.Op != ir.Mul:
		return a, false
	}
	x, xOK := l.affineOf(n.Args[0], reach-1)
	y, yOK := l.affineOf(n.Args[1], reach-1)
	switch {
	case !xOK || !yOK || int64(max(l.last(x), l.last(y))) >= smallEnough:
		return a, false
	case n.Op == ir.Add:
		return x.plus(y), true
	case n.Op == ir.Sub:
		return x.plus(y.times(-1)), y.isConstant() && y.offset <= x.offset
	}
	return x.times(y.offset), y.isConstant()
}
