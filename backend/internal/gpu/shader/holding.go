package shader

import (
	"cmp"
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
		const sector, enoughThreads = 8, 16
		fewestThreads, fewestCols := min(max(floorPow2(cols/2), sector/2), sector), max(each/4-1, 3)
		least = min(max(floorPow2(cols/fewestCols), fewestThreads), enoughThreads, floorPow2(cols))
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

func isStore(s fuse.Sink) bool { return s.Kind == fuse.Store }

func (p *planner) planStages() bool {
	if p.Stages == nil {
		return false
	}
	each := p.columnsToHold()
	switch {
	case slices.ContainsFunc(p.Sinks, isAcross):
		each = min(each, columnsAcross)
	case p.widestMove() > 4: // Doubles, whose arithmetic needs many registers too
		each = max(each/2, usualRun)
	}
	p.launchStages(p.teamToHold(p.w.Cols, each), p.runToHold())
	return true
}

// columnsToHold returns those that a thread should have.
func (p *planner) columnsToHold() int {
	each := mostHeld / 2
	if p.hasWideStates() { // whose merges would take as long as the steps
		each = mostHeld
	}
	return min(each, max(floorPow2(mostHeld/max(p.HeldWords(), 1)), usualRun))
}

// runToHold is a vector of the widest thing that is moved, if the rows are whole vectors.
func (p *planner) runToHold() int {
	cols, vector := p.w.Cols, min(vectorBytes/cmp.Or(p.widestMove(), 4), chainOf(p.Kernel), p.columnsToHold())
	fitsItems := vector >= usualRun || !itemsShareWords(p.Kernel)
	switch {
	case vector > 0 && cols%vector == 0 && fitsItems && !slices.ContainsFunc(p.Sinks, isAcross):
		return vector
	case cols%usualRun == 0 || itemsShareWords(p.Kernel):
		return usualRun
	}
	return 1 // there are no vectors, so neighbours take neighbouring words
}

func (p *planner) launchStages(team, run int) {
	p.run = run
	v := variant{doublings: log2(max(team/threads, 1)), chain: chainOf(p.Kernel)}
	v.holding = holding{teamShift: log2(team), runs: ceilDiv(p.w.Cols, team*run)}
	rows := v.groupSize() / team
	if slices.ContainsFunc(p.Sinks, isAcross) {
		rows = p.w.RowLeaf
	}
	l := launch{schedule: staging, variant: v, groups: ceilDiv(p.w.Rows, rows), args: args{span: rows}}
	p.launchKernel(l, p.w.Outputs...)
}

// hasWideStates reports whether those of all folds have many values.
func (p *planner) hasWideStates() bool {
	const few = 4
	values := 0
	for _, sinks := range [...][]fuse.Sink{p.Sinks, p.Unwritten} {
		for _, sink := range sinks {
			if sink.Acc != nil {
				values += len(sink.Acc.Identity)
			}
		}
	}
	return values > few
}
