package fuse

import (
	"cmp"
	"slices"
)

// piece is a run of a flat array within which every index is an affine function of
// row and column, if the run is taken as rows of cols elements. Passes over the
// pieces read concatenations, transposes and pairs in place. Pieces are only advice:
// what does not fit them is stored first.
type piece struct {
	start, len int
	cols       int // 0 for one row
}

func (p piece) end() int { return p.start + p.len }

func (p piece) dims() (rows, cols int) {
	if p.cols == 0 {
		return 1, p.len
	}
	return p.len / p.cols, p.cols
}

// within returns the part of p from lo to hi, as whole rows and what is left at either end.
func (p piece) within(lo, hi int) []piece {
	lo, hi = max(lo, p.start), min(hi, p.end())
	parts := []piece{{lo, hi - lo, 0}}
	if p.cols > 0 {
		first := min(p.start+ceilDiv(lo-p.start, p.cols)*p.cols, hi)
		last := max(p.start+(hi-p.start)/p.cols*p.cols, first)
		parts = []piece{{lo, first - lo, 0}, {first, last - first, p.cols}, {last, hi - last, 0}}
	}
	return slices.DeleteFunc(parts, func(p piece) bool { return p.len <= 0 })
}

// window returns the parts of pieces from lo to hi, moved by shift.
func window(pieces []piece, lo, hi, shift int) (parts []piece) {
	first, _ := slices.BinarySearchFunc(pieces, lo+1, func(p piece, at int) int { return cmp.Compare(p.end(), at) })
	for _, p := range pieces[first:] {
		if p.start >= hi {
			break
		}
		for _, part := range p.within(lo, hi) {
			part.start += shift
			parts = append(parts, part)
		}
	}
	return parts
}

// piecesOf returns the pieces in which to read n. Where they would be many and small, it is cheaper to store n.
func (p *planner) piecesOf(n *Node) []piece {
	const few, most, large = 64, 1 << 16, 1 << 16
	if p.pieces[n] == nil {
		pieces := p.allPiecesOf(n)
		if len(pieces) > min(max(n.Len/large, few), most) {
			pieces = []piece{{0, n.Len, 0}}
		}
		p.pieces[n] = pieces
	}
	return p.pieces[n]
}

func (p *planner) allPiecesOf(n *Node) (pieces []piece) {
	switch {
	case n.op == opMap:
		return p.commonPieces(n.Len, n.in[:n.operands])
	case n.op == opConcat:
		for k, part := range n.in {
			pieces = append(pieces, window(p.piecesOf(part), 0, part.Len, n.ends[k]-part.Len)...)
		}
		return pieces
	case n.isLinearView() && n.colStride == 1:
		return window(p.piecesOf(n.in[0]), n.offset, n.offset+n.Len, -n.offset)
	case n.op == opView && n.rows > 1, n.op == opPairs:
		return []piece{{0, n.Len, n.cols}}
	}
	return []piece{{0, n.Len, 0}}
}

// commonPieces returns pieces that suit all operands as far as they can: the first to have rows decides.
func (p *planner) commonPieces(length int, operands []*Node) []piece {
	common := []piece{{0, length, 0}}
	for _, operand := range operands {
		if operand.Len != length {
			continue
		}
		own := p.piecesOf(operand)
		var refined []piece
		for _, a := range common {
			for _, b := range window(own, a.start, a.end(), 0) {
				if a.cols == 0 {
					refined = append(refined, b)
				} else {
					refined = append(refined, a.within(b.start, b.end())...)
				}
			}
		}
		common = refined
	}
	return common
}
