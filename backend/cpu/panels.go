package cpu

import "github.com/millrace-go/millrace/backend/cpu/internal/tile"

// panels is some lines of a side, as the lanes of blocks. All but the last have panelLanes. Steps are in words.
type panels struct {
	words                []uint32
	lanes                int
	panelStep, depthStep int
}

func (p *panels) at(n int) tile.Matrix {
	return tile.Matrix{Words: p.words[n*p.panelStep:], Stride: p.depthStep}
}

// panelLanes is the most that a block of pairs has.
func (k *kernel) panelLanes() int { return k.lanes / tile.PanelsPerTile }

// makeRoom lays out panels that are to be packed.
func (k *kernel) makeRoom(p *panels, lanes, depth int) {
	p.lanes, p.depthStep = lanes, k.wholeVectors(min(lanes, k.panelLanes())*k.laneWords)
	p.panelStep = depth * p.depthStep
	staged(&p.words, ceilDiv(lanes, k.panelLanes())*p.panelStep)
}

// packPanels packs the side that moves along an axis, for a sweep along the depth.
func (w *worker) packPanels(p *panels, a axis, sw sweep) {
	w.makeRoom(p, sw.lanes, sw.tiles)
	for n := 0; n*w.panelLanes() < p.lanes; n++ {
		sw.lanes = min(w.panelLanes(), p.lanes-n*w.panelLanes())
		src := w.storedLines(a, sw.origin.depth)
		if src.count == 0 {
			src = w.packLines(&w.packer.values, a, sw)
		}
		g := grid{
			lanes: sw.lanes, tiles: sw.tiles, width: p.depthStep / w.laneWords,
			laneStride: src.lineStep / src.valueWords, tileStride: src.depthStep / src.valueWords,
		}
		w.gather(p.at(n).Words, &g, tile.As[byte](src.at(a.position(sw.origin))), 4*src.valueWords)
		sw.origin = sw.origin.plus(sw.laneStep, w.panelLanes())
	}
}

// padPanels repeats the last lane of packed panels.
func (k *kernel) padPanels(p *panels, depth int) {
	last := (p.lanes - 1) / k.panelLanes()
	g := grid{lanes: p.lanes - last*k.panelLanes(), tiles: depth, width: p.depthStep / k.laneWords}
	g.pad(p.at(last).Words, k.laneWords)
}

// pairs returns those whose rows are n of the lines, from the first on.
func (l *lines) pairs(first, n, depth int) tile.Pairs {
	return tile.Pairs{
		Rows: tile.Matrix{Words: l.at(first), Stride: l.lineStep}, Count: n,
		Depth: depth, DepthStep: l.depthStep, ValueWords: l.valueWords, Ahead: l.address(first),
	}
}

// sumPanels sets a row of sums for each row of the pairs.
func (w *worker) sumPanels(pairs *tile.Pairs, p *panels, sums tile.Matrix) {
	const wordsAhead = 512
	width, words := w.tileWords/tile.PanelsPerTile, p.lanes*w.laneWords
	for n := 0; n*width < words; n++ {
		pairs.Panel, pairs.Words = p.at(n), min(width, words-n*width)
		pairs.Sums = tile.Matrix{Words: sums.Words[n*width:], Stride: sums.Stride}
		switch {
		case p.depthStep <= width:
			pairs.PanelAhead = wordsAhead
		case (n+1)*width < words: // they lie in place, and the next panel is beside this one
			pairs.PanelAhead = width
		default:
			pairs.PanelAhead = pairs.Depth*p.depthStep - n*width
		}
		w.packer.SumPairs(w.contraction.sumBlock, pairs)
	}
}
