package fuse

import (
	"cmp"
	"slices"

	"github.com/millrace-go/millrace/fuse/slot"
)

// interleave copies some of the buffers that d reads into one, element by element.
// It reports false if d reads only one.
func (p *planner) interleave(d *draft) bool {
	p.widen(d)
	var members []*Node
	seen := map[int]bool{}
	for _, in := range d.reads() {
		if buffer := p.homes[in.node].buffer; !seen[buffer] {
			seen[buffer] = true
			members = append(members, p.wholeBuffer(buffer))
		}
	}
	if len(members) < 2 {
		return false
	}
	slices.SortStableFunc(members, narrowAndShortFirst)
	members = members[:min(len(members), p.limits.Buffers-1)]

	copied := p.copyNow(p.zip(members))
	if p.ctx.Err() != nil {
		return false
	}
	p.moveInto(copied, members, d)
	return true
}

// widen gives the elements of less than a word that d reads a word each.
func (p *planner) widen(d *draft) {
	for _, in := range d.reads() {
		if p.homes[in.node].narrow > 0 && p.ctx.Err() == nil {
			p.homes[in.node] = p.copyNow(p.nodeAt(p.homes[in.node], in.node.Len, in.node.Types))
		}
	}
}

// readAsWords lets the Doubles that d reads share a binding with the words beside them.
func (p *planner) readAsWords(d *draft) {
	for _, in := range d.reads() {
		h := p.homes[in.node]
		h.asWords = true
		p.homes[in.node] = h
	}
}

// copyNow adds the passes that write n to a new buffer.
func (p *planner) copyNow(n *Node) home {
	first := len(p.tasks)
	h := p.materialise(n, whyBuffers)
	for _, t := range p.tasks[first:] {
		if p.ctx.Err() == nil {
			p.emit([]*task{t})
		}
	}
	p.tasks = p.tasks[:first]
	return h
}

func narrowAndShortFirst(a, b *Node) int {
	switch {
	case len(a.Types) != len(b.Types):
		return cmp.Compare(len(a.Types), len(b.Types))
	case a.Len.Less(b.Len):
		return -1
	case b.Len.Less(a.Len):
		return 1
	}
	return 0
}

// wholeBuffer returns a node for all of a buffer, in elements as wide as those of the nodes that lie in it.
func (p *planner) wholeBuffer(buffer int) *Node {
	width := p.buffers[buffer].width
	length := p.plan.Buffers[buffer].Words.Over(slot.Const(width))
	return p.nodeAt(home{buffer: buffer, stride: width}, length, slices.Repeat(oneWord, width))
}

// zip returns the node whose elements hold those of all members, padded to one length.
func (p *planner) zip(members []*Node) *Node {
	length := members[0].Len
	for _, m := range members {
		length = slot.Greater(length, m.Len)
	}
	var padded []*Node
	for _, m := range members {
		padded = append(padded, p.graph.Concat(m, p.graph.Repeat(m, length.Minus(m.Len))))
	}
	return p.graph.Zip(padded...)
}

// moveInto points the reads of d at the interleaved copy of their buffers.
func (p *planner) moveInto(copied home, members []*Node, d *draft) {
	type place struct{ first, width int } // in an element of the copy
	places, first := map[int]place{}, 0
	for _, m := range members {
		old := p.homes[m]
		places[old.buffer] = place{first, old.stride}
		first += old.stride
	}
	for _, in := range d.reads() {
		h := p.homes[in.node]
		if to, isMoved := places[h.buffer]; isMoved {
			element, word := h.offset.Over(slot.Const(to.width)), h.offset.Mod(slot.Const(to.width))
			offset := element.Scaled(copied.stride).Plus(word).Plus(slot.Const(to.first))
			p.homes[in.node] = home{buffer: copied.buffer, offset: offset, stride: h.stride / to.width * copied.stride}
		}
	}
}
