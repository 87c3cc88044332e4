package shader

import (
	"slices"

	"github.com/millrace-go/millrace/fuse"
)

// A fold along many rows that a team can hold runs as a kernel with one stage. That knows the width, and so has
// no loop, issues all its loads at once, and merges no more than it must.

// planHeldFold reports false if the rows are few or long, or if the kernel does more than fold them.
func (p *planner) planHeldFold() bool {
	const fewestPoints, mostForWideStates = 1 << 17, 16
	cols := p.w.RowCols
	switch {
	case p.w.AllRows < fewRows || p.w.AllRows*cols < fewestPoints || p.w.Leaf < cols || p.w.Cols != cols:
		return false
	case !isLight(p.Kernel) || p.IsAcross() || p.HeldWords() == 0 || p.HeldWords() > mostHeld/usualRun:
		return false
	case slices.ContainsFunc(p.Sinks, isStore):
		return false
	}
	run := p.runToHold()
	team := ceilPow2(ceilDiv(cols, p.columnsToHold()))
	if run == 1 { // neighbours then share what they fetch from the cache
		const enoughThreads = 4
		fewestCols := mostHeld / 4
		if p.hasWideStates() {
			fewestCols *= 2
		}
		team = max(team, min(ceilPow2(ceilDiv(cols, fewestCols)), enoughThreads))
	}
	if team > threads || p.hasWideStates() && team > mostForWideStates {
		return false
	}
	p.launchStages(team, run)
	return true
}

// asOneStage returns k, which has only folds, as a kernel with stages.
func asOneStage(k fuse.Kernel) *fuse.Kernel {
	stage := fuse.RowStage{Faults: fuse.NoFaults}
	for n := range k.Sinks {
		stage.Sinks = append(stage.Sinks, n)
	}
	if k.Faults {
		stage.Faults = len(k.Body.Results) - 1
	}
	k.Stages = []fuse.RowStage{stage}
	return &k
}
