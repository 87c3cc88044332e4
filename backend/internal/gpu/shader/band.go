package shader

import (
	"fmt"

	"github.com/millrace-go/millrace/fuse"
)

// Where each load follows either the rows or the columns, a team folds a band of several rows.
// Each thread holds the loads of those rows in registers, and a column's loads serve them all.

const (
	bandRows = 4
	// maxPerBandThread is longer than usual, so that teams can be small, and share their columns in the cache.
	maxPerBandThread = maxPerThread * fuse.MaxChain
)

// isCross reports whether some loads follow the rows, some the columns, and none both.
func isCross(k *fuse.Kernel) bool {
	followsRows, followsCols := false, false
	for _, in := range k.Inputs {
		if in.Kind != fuse.Load {
			continue
		}
		if in.Row != fuse.Still && in.Col != fuse.Still {
			return false
		}
		followsRows = followsRows || in.Row != fuse.Still
		followsCols = followsCols || in.Col != fuse.Still
	}
	return followsRows && followsCols
}

// suitsBands asks for states that fit in registers, and for work that fills a large GPU.
func (p *planner) suitsBands() bool {
	const mostStateBytes, fewestRows, fewestPoints = 32, 4 * bandRows, 1 << 22
	if p.w.AllRows < fewestRows || p.w.AllRows*p.w.RowCols < fewestPoints || !isCross(p.Kernel) || !isLight(p.Kernel) {
		return false
	}
	stateBytes := 0
	for _, sink := range p.Sinks {
		if sink.Kind != fuse.Fold {
			return false
		}
		stateBytes += sizeOfState(sink.Acc).bytes()
	}
	return stateBytes <= mostStateBytes
}

// bandTeam is the smallest that gives a large GPU enough threads.
func (p *planner) bandTeam() team {
	const wantedThreads = 1 << 18
	length := ceilPow2(min(p.w.Leaf, p.w.RowCols))
	teams := ceilDiv(p.w.AllRows, bandRows) * ceilDiv(p.w.RowCols, p.w.Leaf)
	size := min(ceilPow2(wantedThreads/teams), length/fuse.MaxChain)
	return team{size: min(max(size, length/maxPerBandThread, 1), threads)}
}

// isHeld reports whether a thread loads an input once for each row of its band.
func (w *writer) isHeld(k int) bool {
	return w.band > 1 && w.Inputs[k].Kind == fuse.Load && w.Inputs[k].Col == fuse.Still
}

func heldLoad(k, r int) string { return fmt.Sprintf("held%d_%d", k, r) }

// startBand repeats the last row past the edge, so that no new fault is raised.
func (w *writer) startBand() {
	for r := 0; w.band > 1 && r < w.band; r++ {
		w.line("let %s = min(row + %du, u.rows - 1u);", w.bandRow(r), r)
		for k := range w.Inputs {
			if w.isHeld(k) {
				w.line("let %s = input%d(%s, 0u, 0u);", heldLoad(k, r), k, w.bandRow(r))
			}
		}
	}
}
