package shader

import (
	"slices"

	"github.com/millrace-go/millrace/fuse"
)

// mostHeld is how many words of a row a thread holds.
const mostHeld = 32

// holding is how a team shares a row. It depends on the width alone, and so does the order of each fold.
type holding struct {
	teamShift int
	runs      int // of each member; only the last can pass the end of the row
}

func (h holding) team() int { return 1 << h.teamShift }

// heldWords is [fuse.Limits.HeldWords].
func (d Device) heldWords() int { return floorPow2(d.Threads) * mostHeld }

// teamToHold returns the threads for a row, if each is to have so many columns. Together they move a whole sector of
// memory at a time. Without vectors that takes more of them, as far as each keeps enough columns to repay its merges.
func (d Device) teamToHold(cols, each int) int {
	least := min(ceilPow2(ceilDiv(cols, usualRun)), 2)
	if cols%usualRun != 0 {
		const fewestThreads, enoughThreads = 4, 16
		fewestCols := each/4 - 1
		least = min(max(floorPow2(cols/max(fewestCols, 3)), fewestThreads), enoughThreads, floorPow2(cols))
	}
	return min(max(ceilPow2(ceilDiv(cols, each)), least), floorPow2(d.Threads))
}

// columnsAcross is the columns for a thread that keeps states for them too.
const columnsAcross = 8

// stageLeaf gives a large GPU a thousand workgroups, and each team enough rows to repay what it writes.
func (d Device) stageLeaf(rows, cols int) int {
	team := d.teamToHold(cols, columnsAcross)
	teams := max(threads/team, 1)
	turns := floorPow2(rows / teams * max(team/threads, 1) / 1024)
	const mostPoints = 1 << 18         // so that a leaf fits the least memory
	const mostTurns = maxPerThread / 2 // since wide states can make teams twice as large
	return teams * min(max(turns, 4), mostTurns, floorPow2(mostPoints/(teams*cols)))
}

func isAcross(s fuse.Sink) bool { return s.Span == fuse.AcrossRows }

func (p *planner) planStages() {
	cols, each := p.w.Cols, mostHeld/2
	switch {
	case slices.ContainsFunc(p.Sinks, isAcross):
		each = columnsAcross
	case p.mergedValues() > 4: // which would take as long as the steps
		each = mostHeld
	}
	team := p.teamToHold(cols, min(each, max(floorPow2(mostHeld/max(p.HeldWords(), 1)), usualRun)))
	p.run = usualRun
	if cols%usualRun != 0 && !itemsShareWords(p.Kernel) {
		p.run = 1 // there are no vectors, so neighbours take neighbouring words
	}
	v := variant{doublings: log2(max(team/threads, 1)), chain: fuse.MaxChain}
	v.holding = holding{teamShift: log2(team), runs: ceilDiv(cols, team*p.run)}
	rows := v.groupSize() / team
	if slices.ContainsFunc(p.Sinks, isAcross) {
		rows = p.w.RowLeaf
	}
	if slices.ContainsFunc(p.AllSinks(), roundsDoubles) {
		v.chain = shortChain
	}
	l := launch{schedule: staging, variant: v, groups: ceilDiv(p.w.Rows, rows), args: args{span: rows}}
	p.launchKernel(l, p.w.Outputs...)
}

// mergedValues counts those in the states of all folds.
func (p *planner) mergedValues() (values int) {
	for _, sink := range p.AllSinks() {
		if sink.Acc != nil {
			values += len(sink.Acc.Identity)
		}
	}
	return values
}
