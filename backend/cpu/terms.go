package cpu

import (
	"github.com/millrace-go/millrace/backend/cpu/internal/tile"
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// terms adds up the inner loop of pairs for a strip. What varies from lane to lane is
// packed once into a panel, and serves every step along the strip.
type terms struct {
	// sums holds a tile for each step of the sweep in hand, for each result of the term.
	sums   [][]uint32
	blocks [][]uint32 // behind sums, with room before them

	panels  [][]uint32 // by input
	packed  bool
	packing sweep
	call    tile.Pairs
}

// pattern is a term that has a register-blocked kernel.
type pattern struct {
	run        func(*tile.Pairs)
	lanes, row int // the inputs that vary along the lanes, and along the strip
}

// patternOf recognises x*y and (x-y)².
func (k *kernel) patternOf(a axis) (p pattern, ok bool) {
	nodes := k.Term.Nodes
	n := &nodes[k.Term.Results[0]]
	if len(k.Term.Results) > 1 || n.Op != ir.FMul {
		return p, false
	}
	kernels := k.isa.PairKernels(n.Type)
	p.run = kernels.Products
	if gap := &nodes[n.Args[0]]; n.Args[0] == n.Args[1] && gap.Op == ir.FSub {
		p.run, n = kernels.Differences, gap
	}
	x, y := &nodes[n.Args[0]], &nodes[n.Args[1]]
	if x.Op != ir.Input || y.Op != ir.Input {
		return p, false
	}
	p.lanes, p.row = int(x.Imm), int(y.Imm)
	if along(&k.Inputs[p.lanes], a) == fuse.Still {
		p.lanes, p.row = p.row, p.lanes
	}
	lanes, row := &k.Inputs[p.lanes], &k.Inputs[p.row]
	isPanel := along(lanes, a) != fuse.Still || along(lanes, alongRows-a) == fuse.Still
	return p, lanes.Kind == fuse.Load && row.Kind == fuse.Load && along(row, a) == fuse.Still && isPanel
}

// sumTerms sets w.terms.sums for at most stagedTiles tiles.
func (w *worker) sumTerms(a axis, sw sweep) {
	t := &w.terms
	if t.sums == nil {
		t.panels = make([][]uint32, len(w.Inputs))
		for range w.Term.Results {
			block := tile.Aligned((tile.PairRows + stagedTiles) * w.tileWords)
			t.blocks, t.sums = append(t.blocks, block), append(t.sums, block[tile.PairRows*w.tileWords:])
		}
	}
	// The panel is the sweep of these lanes along the depth, wherever they are along the strip.
	panel := sweep{sw.origin, sw.laneStep, point{depth: 1}, sw.lanes, min(w.DepthLeaf, w.Depth-sw.origin.depth)}
	position := sw.origin.row*sw.tileStep.row + sw.origin.col*sw.tileStep.col
	panel.origin = panel.origin.plus(sw.tileStep, -position)
	isPacked := t.packed && t.packing == panel
	t.packed, t.packing = true, panel
	if p, ok := w.patternOf(a); ok {
		if !isPacked {
			w.pack(p.lanes, panel, w.lanes/tile.PanelsPerTile)
		}
		w.sumPattern(p, sw, panel.tiles, position)
		return
	}
	w.sumAny(w.sweeper(summing, a), sw, panel, isPacked)
}

// pack copies an input to its panel, in parts that are width lanes wide.
func (w *worker) pack(k int, sw sweep, width int) {
	a, unit := &w.Accesses[k], w.Units[w.Inputs[k].From]
	panel := staged(&w.terms.panels[k], sw.tiles*w.tileWords)
	g := grid{tiles: sw.tiles, width: width, laneStride: distance(a, sw.laneStep), tileStride: int(a.Depth)}
	for first := 0; first < sw.lanes; first += width {
		part := panel[first*w.laneWords*sw.tiles:]
		g.lanes = min(width, sw.lanes-first)
		g.gather(part, w.laneWords, w.loadedAt(k, sw.origin.plus(sw.laneStep, first)), unit)
		g.pad(part, w.laneWords)
	}
}

func (w *worker) sumPattern(p pattern, sw sweep, depth, position int) {
	t, a, width := &w.terms, &w.Accesses[p.row], w.lanes/tile.PanelsPerTile
	from := w.Inputs[p.row].From
	src, words := wordsOf(w.Views[from]), w.Units[from]/4
	start, step, depthStep := address(a, sw.origin)*words, distance(a, sw.tileStep)*words, int(a.Depth)*words
	_ = src[start+(sw.tiles-1)*step+(depth-1)*depthStep+words-1]
	call := &t.call
	call.DepthStep, call.Depth = 4*depthStep, depth
	for first := 0; first < sw.lanes; first += width {
		call.Panel = &t.panels[p.lanes][first*w.laneWords*depth]
		for done := 0; done < sw.tiles; {
			// A short last block starts earlier if there are rows before it, and otherwise takes one row at a time.
			from, rows := min(done, sw.tiles-tile.PairRows), tile.PairRows
			call.RowStep, call.SumStep = 4*step, 4*w.tileWords
			if position+from < 0 {
				from, rows, call.RowStep, call.SumStep = done, 1, 0, 0
			}
			call.Rows = &src[start+from*step]
			call.Sums = &t.blocks[0][(tile.PairRows+from)*w.tileWords+first*w.laneWords]
			p.run(call)
			done = from + rows
		}
	}
	if w.pads {
		g := grid{lanes: sw.lanes, tiles: sw.tiles, width: w.lanes}
		g.pad(t.sums[0], w.laneWords)
	}
}

// sumAny runs the term on the tile machine, with one tile for each step of the depth.
func (w *worker) sumAny(s *sweeper, sw, panel sweep, isPacked bool) {
	t := &w.terms
	isPanel := func(in *input) bool { return in.Kind == fuse.Load && in.param == tile.Lanes }
	for k := range s.inputs {
		if in := &s.inputs[k]; isPanel(in) && !isPacked {
			w.pack(in.number, panel, w.lanes)
		}
	}
	for step := range sw.tiles {
		panel.origin = sw.origin.plus(sw.tileStep, step)
		for k := range s.inputs {
			if in := &s.inputs[k]; isPanel(in) {
				s.SetTiles(in.number, t.panels[in.number], w.tileWords, panel.tiles)
			} else {
				s.bind(in, &panel, panel.origin, panel.tiles)
			}
		}
		for n, sums := range t.sums {
			clear(sums[step*w.tileWords:][:w.tileWords])
			s.SetTiles(s.own+n, sums[step*w.tileWords:], 0, 1)
		}
		s.Run(panel.tiles, w.job)
	}
}
