package fuse

import (
	"sort"

	"github.com/millrace-go/millrace/fuse/slot"
)

// piece is a run of a flat array within which every index is an affine function of
// row and column, if the run is taken as rows of cols elements. Passes over the
// pieces read concatenations, transposes and pairs in place. Pieces are only advice:
// what does not fit them is stored first. No piece is empty.
type piece struct {
	start, len slot.Int
	cols       slot.Int // slot.Zero for one row
}

func wholeOf(n *Node) piece { return piece{len: n.points(), cols: n.Cols} }

func (p piece) end() slot.Int { return p.start.Plus(p.len) }

func (p piece) domain() Domain {
	if p.cols == slot.Zero {
		return Line(p.len)
	}
	return Domain{Rows: p.len.Over(p.cols), Cols: p.cols}
}

// within returns the part of p from lo to hi, as whole rows and what is left at either end.
func (p piece) within(lo, hi slot.Int) (parts []piece) {
	lo, hi = slot.Greater(p.start, lo), slot.Lesser(p.end(), hi)
	if lo == p.start && hi == p.end() {
		return []piece{p}
	}
	add := func(from, to, cols slot.Int) {
		if from.Less(to) {
			parts = append(parts, piece{from, to.Minus(from), cols})
		}
	}
	if p.cols == slot.Zero {
		add(lo, hi, slot.Zero)
		return parts
	}
	first := slot.Lesser(p.start.Plus(lo.Minus(p.start).CeilOver(p.cols).Times(p.cols)), hi)
	last := slot.Greater(p.start.Plus(hi.Minus(p.start).Over(p.cols).Times(p.cols)), first)
	add(lo, first, slot.Zero)
	add(first, last, p.cols)
	add(last, hi, slot.Zero)
	return parts
}

// clip returns the parts of pieces from lo to hi.
func clip(pieces []piece, lo, hi slot.Int) (parts []piece) {
	first := sort.Search(len(pieces)-1, func(k int) bool { return lo.Less(pieces[k].end()) })
	for k, p := range pieces[first:] {
		if k > 0 && !p.start.Less(hi) {
			break
		}
		parts = append(parts, p.within(lo, hi)...)
	}
	return parts
}

func isLine(pieces []piece) bool { return len(pieces) == 1 && pieces[0].cols == slot.Zero }

// piecesOf returns the pieces in which to read n. Where they would be many and small, it is cheaper to store n.
func (p *planner) piecesOf(n *Node) []piece {
	const few, most, large = 64, 1 << 16, 1 << 16
	pieces := p.pieces[n]
	if pieces == nil {
		pieces = p.allPiecesOf(n)
		areMany := len(pieces) > most || len(pieces) > few && n.Len.Less(slot.Const(len(pieces)).Scaled(large))
		if areMany || p.cuts.forced[n] == whyStencil {
			pieces = []piece{{len: n.Len}}
		}
		p.pieces[n] = pieces
	}
	return pieces
}

func (p *planner) allPiecesOf(n *Node) (pieces []piece) {
	switch {
	case n.op == opMap || n.op == opZip || n.op == opProject:
		return p.commonPieces(n.Len, n.in[:n.operands])
	case n.op == opConcat:
		start := slot.Zero
		for k, part := range n.in {
			for _, own := range p.piecesOf(part) {
				own.start = own.start.Plus(start)
				pieces = append(pieces, own)
			}
			start = n.ends[k]
		}
		return pieces
	case n.isLinearView() && !isLine(p.piecesOf(n.in[0])) && n.colStride.Is(slot.One):
		pieces = clip(p.piecesOf(n.in[0]), n.offset, n.offset.Plus(n.Len))
		for k := range pieces {
			pieces[k].start = pieces[k].start.Minus(n.offset)
		}
		return pieces
	case n.op == opView && !n.isLinearView(), n.op == opPairs:
		return []piece{{len: n.Len, cols: n.Cols}}
	}
	return []piece{{len: n.Len}}
}

// commonPieces returns pieces that suit all operands as far as they can: the first to have rows decides.
func (p *planner) commonPieces(length slot.Int, operands []*Node) []piece {
	common := []piece{{len: length}}
	for _, operand := range operands {
		switch own := p.piecesOf(operand); {
		case isLine(own) || !operand.Len.Is(length):
		case isLine(common):
			common = own
		default:
			common = refine(common, own)
		}
	}
	return common
}

func refine(coarse, by []piece) (fine []piece) {
	for _, a := range coarse {
		for _, b := range clip(by, a.start, a.end()) {
			if a.cols == slot.Zero {
				fine = append(fine, b)
			} else {
				fine = append(fine, a.within(b.start, b.end())...)
			}
		}
	}
	return fine
}
