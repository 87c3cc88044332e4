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
	run        func(*tile.ISA, *tile.Pairs)
	lanes, row int // the inputs that vary along the lanes, and along the strip
}

// patternOf recognises x*y and (x-y)².
func (k *kernel) patternOf(a axis) (p pattern, ok bool) {
	nodes := k.Term.Nodes
	n := &nodes[k.Term.Results[0]]
	if len(k.Term.Results) > 1 || n.Op != ir.FMul {
		return p, false
	}
	p.run = (*tile.ISA).Products
	if gap := &nodes[n.Args[0]]; n.Args[0] == n.Args[1] && gap.Op == ir.FSub {
		p.run, n = (*tile.ISA).Differences, gap
	}
	x, y := &nodes[n.Args[0]], &nodes[n.Args[1]]
	if x.Op != ir.Input || y.Op != ir.Input {
		return p, false
	}
	p.lanes, p.row = int(x.Imm), int(y.Imm)
	if along(&k.Inputs[p.lanes], a) == fuse.Still {
		p.lanes, p.row = p.row, p.lanes
	}
	return p, k.Inputs[p.lanes].Kind == fuse.Load && k.Inputs[p.row].Kind == fuse.Load && along(&k.Inputs[p.row], a) == fuse.Still &&
		(along(&k.Inputs[p.lanes], a) != fuse.Still || along(&k.Inputs[p.lanes], alongRows-a) == fuse.Still)
}

// sumTerms sets w.terms.sums for at most stagedTiles tiles.
func (w *worker) sumTerms(a axis, sw sweep) {
	t := &w.terms
	if t.sums == nil {
		t.panels = make([][]uint32, len(w.Inputs))
		for range w.Term.Results {
			block := tile.Aligned((tile.PairRows + stagedTiles) * w.lanes)
			t.blocks, t.sums = append(t.blocks, block), append(t.sums, block[tile.PairRows*w.lanes:])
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
			w.pack(p.lanes, panel, w.isa.PanelLanes())
		}
		w.sumPattern(p, sw, panel.tiles, position)
		return
	}
	w.sumAny(w.sweeper(summing, a), sw, panel, isPacked)
}

// pack copies an input to its panel, in parts that are width lanes wide.
func (w *worker) pack(k int, sw sweep, width int) {
	a, t := &w.Accesses[k], &w.terms
	if len(t.panels[k]) < sw.tiles*w.lanes {
		t.panels[k] = tile.Aligned(sw.tiles * w.lanes)
	}
	src := wordsOf(w.Views[w.Inputs[k].From])
	for first := 0; first < sw.lanes; first += width {
		from := src[address(a, sw.origin.plus(sw.laneStep, first)):]
		part, lanes := t.panels[k][first*sw.tiles:], min(width, sw.lanes-first)
		gatherTiles(part, width, from, distance(a, sw.laneStep), int(a.Depth), lanes, sw.tiles)
		padTiles(part, width, lanes, sw.tiles)
	}
}

func (w *worker) sumPattern(p pattern, sw sweep, depth, position int) {
	t, a, width := &w.terms, &w.Accesses[p.row], w.isa.PanelLanes()
	src := wordsOf(w.Views[w.Inputs[p.row].From])
	start, step := address(a, sw.origin), distance(a, sw.tileStep)
	_ = src[start+(sw.tiles-1)*step+(depth-1)*int(a.Depth)]
	call := &t.call
	call.DepthStep, call.Depth = 4*int(a.Depth), depth
	for first := 0; first < sw.lanes; first += width {
		call.Panel = &t.panels[p.lanes][first*depth]
		for done := 0; done < sw.tiles; {
			// A short last block starts earlier if there are rows before it, and otherwise takes one row at a time.
			from, rows := min(done, sw.tiles-tile.PairRows), tile.PairRows
			call.RowStep, call.SumStep = 4*step, 4*w.lanes
			if position+from < 0 {
				from, rows, call.RowStep, call.SumStep = done, 1, 0, 0
			}
			call.Rows, call.Sums = &src[start+from*step], &t.blocks[0][(tile.PairRows+from)*w.lanes+first]
			p.run(w.isa, call)
			done = from + rows
		}
	}
	if w.pads {
		padTiles(t.sums[0], w.lanes, sw.lanes, sw.tiles)
	}
}

// sumAny runs the term on the tile machine, with one tile for each step of the depth.
func (w *worker) sumAny(s *sweeper, sw, panel sweep, isPacked bool) {
	t := &w.terms
	isPanel := func(k int) bool {
		in := &w.Inputs[k]
		return in.Kind == fuse.Load && along(in, s.axis) != fuse.Still
	}
	for _, k := range s.reads {
		if isPanel(k) && !isPacked {
			w.pack(k, panel, w.lanes)
		}
	}
	for step := range sw.tiles {
		panel.origin = sw.origin.plus(sw.tileStep, step)
		for _, k := range s.reads {
			if isPanel(k) {
				s.SetParam(k, t.panels[k], w.lanes, panel.tiles)
			} else {
				s.bind(k, &panel, panel.origin, panel.tiles)
			}
		}
		for n, sums := range t.sums {
			clear(sums[step*w.lanes:][:w.lanes])
			s.SetParam(s.own+n, sums[step*w.lanes:], 0, 1)
		}
		s.Run(panel.tiles, w.job)
	}
}
