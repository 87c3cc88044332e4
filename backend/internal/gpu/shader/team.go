package shader

import "github.com/millrace-go/millrace/fuse"

// team says how the threads of a workgroup are divided among leaves.
type team struct {
	size   int
	across bool // neighbouring threads are in different teams, and neighbouring teams in different rows
}

// launch returns one team for each leaf of each band in the window.
func (t team) launch(p *planner, s schedule) launch {
	return launch{
		schedule: s,
		groups:   ceilDiv(ceilDiv(p.w.Rows, p.band)*p.leaves, threads/t.size),
		args:     args{teamShift: log2(t.size), isAcross: t.across},
	}
}

// teamFor gives each thread enough elements to be worth its start. It depends on the whole domain, not the window.
func (p *planner) teamFor(most int) team {
	length, least := ceilPow2(min(p.w.Leaf, p.w.RowCols)), 1
	if p.Turns == 0 && p.Term == nil {
		least = p.leastPerThread()
	}
	t := team{across: p.IsAcross()}
	t.size = min(max(length/least, 1), widestTeam(t.across, p.w.AllRows))
	t.size = min(max(t.size, length/most), threads)
	return t
}

// leastPerThread is larger where a team has much to merge at its end,
// as long as that leaves a large GPU enough threads.
func (p *planner) leastPerThread() int {
	const cheapValues = 2
	points, values := p.w.AllRows*p.w.RowCols, 0
	for _, sink := range p.Sinks {
		if sink.Acc != nil {
			values += len(sink.Acc.Identity)
		}
	}
	if values > cheapValues {
		return min(max(floorPow2(points>>18), fuse.MaxChain), maxPerThread)
	}
	return min(max(floorPow2(points>>21), fuse.MaxChain), 2*fuse.MaxChain)
}

// widen gives each team more threads in a larger workgroup, as far as the device allows and each keeps some elements.
func (p *planner) widen(l *launch, t team, perThread int) {
	l.variant.doublings = log2(floorPow2(min(p.Threads/threads, min(p.w.Leaf, p.w.RowCols)/t.size/perThread)))
	l.args.teamShift += l.variant.doublings
}
