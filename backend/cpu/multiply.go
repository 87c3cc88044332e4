package cpu

import (
	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/backend/cpu/internal/tile"
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// multiply does a Term that has blocks as a product of matrices. Its lanes lie along the columns.
func (j *job) multiply() {
	j.blocking = j.chooseBlocking()
	j.eachPairStrip(j.blocking.strips, (*worker).multiplyStrip)
}

// multiplier is a worker's memory for products.
type multiplier struct {
	sums buffer
	body *stageJob
}

// storesSums reports whether the kernel stores the sums of its Term, as lanes hold them, and nothing else.
func (k *kernel) storesSums() bool {
	sink := &k.Sinks[0]
	if sink.Kind != fuse.Store || len(k.Sinks) > 1 || len(sink.Values) > 1 || sink.Words != k.laneWords || k.Faults {
		return false
	}
	value := &k.Body.Nodes[k.Body.Results[sink.Values[0]]]
	return value.Op == ir.Input && k.Inputs[value.Imm].Kind == fuse.TermSum
}

func (w *worker) multiplyStrip(_ axis, sw sweep) {
	rows := w.blocking.rows
	for end := sw.origin.row + sw.tiles; sw.origin.row < end && !w.Stopped(); sw.origin.row += rows {
		sw.tiles = min(rows, end-sw.origin.row)
		if w.body == nil {
			out := w.outputAt(0, sw.origin)
			w.sumRows(sw, tile.Matrix{Words: wordsOf(out.View), Stride: out.Row})
			continue
		}
		// With tiles to spare, no load needs a copy.
		stride := sw.lanes * w.laneWords
		sums := staged(&w.multiplier.sums.words, sw.tiles*stride+2*w.tileWords)
		w.sumRows(sw, tile.Matrix{Words: sums, Stride: stride})
		w.runBody(&sw)
	}
}

// outputAt returns that of a sink from a point on.
func (j *job) outputAt(sink int, at point) backend.Output {
	out, items := j.Outputs[sink], at.col
	if j.Sinks[sink].Kind != fuse.Store {
		items = at.col / j.Leaf * j.wanted()
	}
	skipped := at.row*out.Row + items*j.Sinks[sink].Words + at.depth/j.DepthLeaf*out.Depth
	out.Offset, out.Len = out.Offset+skipped, out.Len-skipped
	return out
}

// sumRows sets the sums of a sweep whose tiles are rows.
func (w *worker) sumRows(sw sweep, sums tile.Matrix) {
	for done, lanes := 0, sw.lanes; done < lanes; done += sw.lanes {
		sw.lanes = min(w.blocking.width, lanes-done)
		w.sumChunks(&sw, tile.Matrix{Words: sums.Words[done*w.laneWords:], Stride: sums.Stride})
		sw.origin.col += sw.lanes
	}
}

// sumChunks is sumRows for as many lanes as are packed together.
func (w *worker) sumChunks(sw *sweep, sums tile.Matrix) {
	b, end := &w.blocking, min(sw.origin.depth+w.DepthLeaf, w.Depth)
	for depth := sw.origin.depth; depth < end; depth += b.chunk {
		deep := w.deepSweep(alongCols, sw.origin.col, sw.lanes, depth)
		deep.tiles = min(b.chunk, end-depth)
		panels, rows := w.panelsOf(deep), w.storedLines(alongRows, depth)
		for done := 0; done < sw.tiles; done += b.band {
			if (done > 0 || depth > sw.origin.depth && !b.inPlace) && w.Stopped() {
				return
			}
			first, n := sw.origin.row+done, min(b.band, sw.tiles-done)
			if b.packsRows {
				band := w.deepSweep(alongRows, first, n, depth)
				band.tiles = deep.tiles
				rows = w.packLines(&w.terms.stepsRoom, alongRows, band)
			}
			pairs := rows.pairs(first, n, deep.tiles)
			pairs.Continues = depth > sw.origin.depth
			w.aimAhead(&pairs, &rows, sw)
			w.sumPanels(&pairs, &panels, tile.Matrix{Words: sums.Words[done*sums.Stride:], Stride: sums.Stride})
		}
	}
}

// panelsOf returns those for a sweep along the depth.
func (w *worker) panelsOf(deep sweep) panels {
	if w.blocking.inPlace {
		stored := w.storedLines(alongCols, deep.origin.depth)
		return panels{stored.at(deep.origin.col), deep.lanes, w.tileWords / tile.PanelsPerTile, stored.depthStep}
	}
	if t := &w.terms; t.packed != deep {
		t.packed = deep
		w.packPanels(&t.panels, alongCols, deep)
	}
	return w.terms.panels
}

// aimAhead makes some pairs of a sweep ask for the memory that comes next, if it is dense: the
// following rows or, if those are few, the following strip.
func (w *worker) aimAhead(pairs *tile.Pairs, rows *lines, sw *sweep) {
	const leastAhead = 1 << 10 // words
	panels := ceilDiv(sw.lanes, w.panelLanes())
	if w.Rows <= unpackedRows {
		cols, next := w.storedLines(alongCols, 0), sw.origin.col+sw.lanes
		if next < w.Cols && cols.isDense(pairs.Depth) {
			blocks := panels * ceilDiv(pairs.Count, tile.PairRows)
			pairs.Ahead, pairs.AheadBytes = cols.address(next), uintptr(ceilDiv(4*sw.lanes*cols.depthStep, blocks))
		}
		return
	}
	if w.blocking.packsRows || !rows.isDense(pairs.Depth) {
		return
	}
	skipped := pairs.Count
	if panels == 1 {
		skipped = tile.PairRows
	}
	pairs.Ahead += uintptr(4 * max(skipped*rows.lineStep, leastAhead))
	pairs.AheadBytes = uintptr(ceilDiv(4*tile.PairRows*rows.depthStep, panels))
}

// runBody gives the sinks the sums of a sweep, as a kernel without a Term.
func (w *worker) runBody(sw *sweep) {
	m := &w.multiplier
	if m.body == nil {
		m.body = new(stageJob)
		m.body.isStage, m.body.isCached, m.body.caller = true, true, w.body.hire(&m.body.job)
	}
	block := &m.body.window
	block.Rows, block.Cols, block.AllRows, block.RowCols = sw.tiles, sw.lanes, sw.tiles, sw.lanes
	if w.folds { // which round by the size of the whole
		block.AllRows, block.RowCols = w.AllRows, w.RowCols
	}
	block.Leaf, block.Items = w.Leaf, w.Items
	block.Views = append(append(block.Views[:0], w.Views...), backend.View{Buffer: &m.sums, Len: len(m.sums.words)})
	block.Accesses, block.Outputs = block.Accesses[:0], block.Outputs[:0]
	for n, a := range w.Accesses {
		a.Offset = uint32(address(&a, point{row: sw.origin.row, col: sw.origin.col}))
		if w.Inputs[n].Kind == fuse.TermSum {
			step := w.laneWords / w.Inputs[n].Type.Words()
			a = backend.Access{Row: uint32(sw.lanes * step), Col: uint32(step)}
		}
		block.Accesses = append(block.Accesses, a)
	}
	for n := range w.Outputs {
		block.Outputs = append(block.Outputs, w.outputAt(n, sw.origin))
	}
	w.runStage(m.body, w.body)
}
