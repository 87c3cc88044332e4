package fuse

import (
	"cmp"
	"maps"
	"slices"

	"github.com/millrace-go/millrace/wgsl/ir"
)

// pack copies some of the buffers that d reads into one, element by element.
// It reports false if d reads only one.
func (p *planner) pack(d *draft) bool {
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
	slices.SortStableFunc(members, func(a, b *Node) int {
		return cmp.Or(cmp.Compare(len(a.Types), len(b.Types)), cmp.Compare(a.Len, b.Len))
	})
	members = members[:min(len(members), p.limits.Buffers-1)]

	first := len(p.tasks)
	packed := p.store(p.zip(members), whyBuffers)
	for _, t := range p.tasks[first:] {
		p.emit([]*task{t})
	}
	p.tasks = p.tasks[:first]
	p.moveInto(packed, members, d)
	return true
}

// wholeBuffer returns a node for all of a buffer, in elements as wide as those of the nodes that lie in it.
func (p *planner) wholeBuffer(buffer int) *Node {
	width := p.widths[buffer]
	n := &Node{Len: p.out.Buffers[buffer].Words / width, Types: slices.Repeat(oneWord, width)}
	p.homes[n] = home{buffer: buffer, stride: width}
	return n
}

// zip returns the node whose elements hold those of all members, padded to one length.
func (p *planner) zip(members []*Node) *Node {
	length := slices.MaxFunc(members, func(a, b *Node) int { return cmp.Compare(a.Len, b.Len) }).Len
	var padded []*Node
	var types []ir.Type
	for _, m := range members {
		padded = append(padded, p.graph.Concat(m, p.graph.Repeat(m, length-m.Len)))
		types = append(types, m.Types...)
	}
	var b ir.Builder
	return p.graph.Map(NewFn(b.Func(b.Params(0, types)...), 0), length, padded...)
}

// moveInto points the reads of d at the packed copy of their buffers.
func (p *planner) moveInto(packed home, members []*Node, d *draft) {
	moved := map[*Node]home{}
	first := 0
	for _, m := range members {
		old := p.homes[m]
		for _, in := range d.reads() {
			if h := p.homes[in.node]; h.buffer == old.buffer {
				offset := h.offset/old.stride*packed.stride + h.offset%old.stride + first
				moved[in.node] = home{packed.buffer, offset, h.stride / old.stride * packed.stride}
			}
		}
		first += old.stride
	}
	maps.Copy(p.homes, moved)
}
