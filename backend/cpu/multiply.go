package cpu

import (
	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/backend/cpu/internal/tile"
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// multiply does a Term with one result as a product of matrices. Its lanes lie along the columns.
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
	rows, end := w.blocking.rows, sw.origin.row+sw.tiles
	if w.blocking.mirrors {
		end = min(end, sw.origin.col+sw.lanes)
	}
	for ; sw.origin.row < end && !w.Stopped(); sw.origin.row += rows {
		sw.tiles = min(rows, end-sw.origin.row)
		if w.body == nil {
			w.storeSums(sw)
			continue
		}
		// With tiles to spare, no load needs a copy.
		stride := sw.lanes * w.laneWords
		sums := staged(&w.multiplier.sums.words, sw.tiles*stride+2*w.tileWords)
		w.sumRows(sw, tile.Matrix{Words: sums, Stride: stride})
		if !w.Stopped() { // or else the sums are unfinished, and could raise any fault
			w.runBody(&sw)
		}
	}
}

// storeSums is for a kernel without a body.
func (w *worker) storeSums(sw sweep) {
	matrixAt := func(row, col int) tile.Matrix {
		out := w.outputAt(0, point{row, col, sw.origin.depth})
		return tile.Matrix{Words: wordsOf(out.View), Stride: out.Row}
	}
	row, col := sw.origin.row, sw.origin.col
	w.sumRows(sw, matrixAt(row, col))
	if above := min(sw.tiles, col-row); w.blocking.mirrors && above > 0 {
		w.packer.TransposeMatrix(matrixAt(col, row), matrixAt(row, col), above, sw.lanes, w.laneWords)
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
	for done, lanes := 0, sw.lanes; done < lanes && (done == 0 || !w.Stopped()); done += sw.lanes {
		sw.lanes = min(w.blocking.width, lanes-done)
		if part := (tile.Matrix{Words: sums.Words[done*w.laneWords:], Stride: sums.Stride}); w.hasBlocks() {
			w.sumChunks(&sw, part)
		} else {
			w.sumTiles(sw, part)
		}
		sw.origin.col += sw.lanes
	}
}

// sumTiles is sumRows for at most a tile of lanes, on the machine.
func (w *worker) sumTiles(sw sweep, sums tile.Matrix) {
	for done, rows := 0, sw.tiles; done < rows && !w.Stopped(); done += sw.tiles {
		sw.tiles = min(stagedTiles, rows-done)
		w.sumTerms(alongCols, sw)
		for t := range sw.tiles {
			copy(sums.Words[(done+t)*sums.Stride:], w.terms.sums[0][t*w.tileWords:][:sw.lanes*w.laneWords])
		}
		sw.origin.row += sw.tiles
	}
}

// sumChunks is sumRows for as many lanes as are packed together, by blocks.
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
			w.aimAhead(&pairs, sw, point{row: first, depth: depth})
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

// aimAhead makes some pairs of a sweep, which start at a point, ask for the memory that comes next, if that
// is dense: the following rows, their following chunk or, where they are few, the following strip.
func (w *worker) aimAhead(pairs *tile.Pairs, sw *sweep, at point) {
	const leastAhead = 1 << 10 // words
	rows, panels := w.storedLines(alongRows, at.depth), ceilDiv(sw.lanes, w.panelLanes())
	ask := func(from uintptr, words, blocks int) {
		pairs.Ahead, pairs.AheadBytes = from, uintptr(ceilDiv(4*words, blocks))
	}
	switch {
	case w.Rows <= unpackedRows:
		cols, next := w.storedLines(alongCols, 0), sw.origin.col+sw.lanes
		if next < w.Cols && cols.isDense(pairs.Depth) {
			ask(cols.address(next), sw.lanes*cols.depthStep, panels*ceilDiv(pairs.Count, tile.PairRows))
		}
	case rows.isDense(pairs.Depth):
		skipped := pairs.Count
		if panels == 1 {
			skipped = tile.PairRows
		}
		skipped = max(skipped*rows.lineStep, leastAhead)
		ask(rows.address(at.row)+uintptr(4*skipped), tile.PairRows*rows.depthStep, panels)
	case rows.isDenseAcross() && rows.depthStep <= cachedPanelWords/pairs.Depth:
		skipped := (rows.count + at.row) * pairs.Depth * rows.lineStep
		ask(rows.address(0)+uintptr(4*skipped), tile.PairRows*rows.lineStep, panels)
	}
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
