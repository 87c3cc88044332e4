package fuse

import (
	"cmp"
	"slices"

	"github.com/millrace-go/millrace/fuse/slot"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// splitScans lets a scan in one pass write each of its columns to a buffer of its own, where those are results and
// nothing else reads it. Otherwise a second pass would have to take its items apart.
func (p *planner) splitScans(results []*Node) {
	columns := map[*Node][]*Node{}
	for _, n := range results {
		if n.op == opProject && n.in[0].trail > 0 && !slices.Contains(columns[n.in[0]], n) {
			columns[n.in[0]] = append(columns[n.in[0]], n)
		}
	}
	for _, scan := range p.cuts.order {
		own := columns[scan]
		if own == nil || len(own) != p.cuts.notes[scan].users || p.cuts.notes[scan].isResult {
			continue
		}
		if len(own) > p.maxColumns() || scan.writesTrail || scan.carried {
			continue
		}
		slices.SortFunc(own, func(a, b *Node) int { return cmp.Compare(a.first, b.first) })
		for _, column := range own {
			p.homes[column] = p.scanColumn(scan, column)
		}
	}
}

func (p *planner) scanColumn(scan, column *Node) home {
	t, d := p.sinkTask(scan, wholeOf(scan))
	t.sink.First, t.sink.Words = column.first, ir.Words(column.Types)
	h := p.newBuffer(column.Len, t.sink.Words)
	t.write = Write[slot.Int]{Buffer: h.buffer, Row: column.Len.Scaled(h.stride)}
	p.add(t, d)
	return h
}
