package shader

import (
	"fmt"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl/emit"
)

// Matrix units make the sums of a tile for a dot product, from values that are split into halves. The rest of the
// tiling stays. A second, plain one does the points that the first leaves open. docs/matrices.md has the bound.

const (
	// leastProductDepth is where the error of splitting and of one run fits the promise for Pairs.
	leastProductDepth = 96
	// Matrix units round badly as they add, so they add only a run of so many steps, from zero.
	stepsInRun = 2
	// A quadrant of a tile passes from the matrix units to the threads at once.
	quadrant      = longestSide / 2
	quadrantPitch = quadrant + 8
)

// productBytes is the workgroup memory that a product needs in place of the blocks.
func (p *planner) productBytes(t tileShape) int {
	const doubtsAndNotes = 32
	bytes := 4*quadrant*quadrantPitch + doubtsAndNotes*t.rows.lines()
	if p.Kind() != fuse.Store {
		bytes += t.sinkBytes(p.Kernel, p.Kind())
	}
	return bytes
}

func piecesOf(s fuse.Side) int {
	if s.IsNarrow {
		return 1
	}
	return 2
}

// repaysProduct depends on the whole domain alone. Its unit is the time that matrix units save on a term.
func (p *planner) repaysProduct() bool {
	const packingAPiece, handingOverASum, twoMoreDispatches = 60, 70, 1 << 28
	rows, cols := float64(p.w.AllRows), float64(p.w.RowCols)
	pieces := rows*float64(piecesOf(p.Contraction.Left)) + cols*float64(piecesOf(p.Contraction.Right))
	cost := packingAPiece*pieces*float64(p.w.DepthLeaf) + handingOverASum*rows*cols
	parts := float64(p.w.AllDepth) / float64(p.w.DepthLeaf)
	return (p.allTerms()-cost)*parts > twoMoreDispatches
}

// suitsProduct leaves out searches, which have the bits of the exact route whether or not they are screened.
func (p *planner) suitsProduct() bool {
	if !p.suitsMatrices() || p.Contraction.Kind == fuse.SquaredDifference || p.Contraction.Direction != nil {
		return false
	}
	return p.w.DepthLeaf >= leastProductDepth && (p.ForcesMatrices || p.repaysProduct() && !p.storesSums(p.shape()))
}

// hasRoomToPack looks at the smallest window, which has a leaf of columns and a fragment of rows. So the
// route does not depend on what memory is free.
func (p *planner) hasRoomToPack() bool {
	cols := p.MatrixSize
	if p.Kind() != fuse.Store {
		cols = min(p.w.Leaf, p.w.RowCols)
	}
	return p.PackingWords == 0 || (p.MatrixSize+cols)*p.w.DepthLeaf <= p.PackingWords
}

func (p *planner) planProduct() bool {
	if !p.suitsProduct() || !p.hasRoomToPack() {
		return false
	}
	t, ok := p.openTiles(p.matrixShape)
	if !ok || p.productBytes(t) > p.WorkgroupBytes {
		return false
	}
	packer, noteWords := splitting, 2
	if isExact(p.Kernel) {
		packer, noteWords = packingBytes, 0
	}
	k := packing{steps: p.stepsInPart(stepsInRun)}
	rows := operand{isRows: true, fragments: ceilDiv(p.w.Rows, p.MatrixSize), pieces: piecesOf(p.Contraction.Left)}
	cols := operand{fragments: ceilDiv(p.w.Cols, p.MatrixSize), pieces: piecesOf(p.Contraction.Right)}
	k.rows, k.cols = p.reserve(rows, k.steps, noteWords), p.reserve(cols, k.steps, noteWords)
	p.pack(packer, &k, &k.rows)
	p.pack(packer, &k, &k.cols)

	l := p.tileLaunch(multiplying, t)
	l.own = k.bindings()
	multiply := func() {
		d := p.launchPacked(l, &k, p.w.Outputs...)
		d.Work = p.work()
		p.fitRun(d)
	}
	if isExact(p.Kernel) {
		multiply()
		return true
	}
	open := p.scratch(Granule * p.w.Rows * l.args.piecesAcross * p.depthParts())
	l.own = append(l.own, writing(open))
	multiply()
	p.tileWhatIsOpen(t, open, p.w.Rows)
	return true
}

// isExact says that a product needs no scales, and leaves nothing open.
func isExact(k *fuse.Kernel) bool { return k.Contraction.Kind == fuse.ByteProduct }

// tileWhatIsOpen adds the exact route. In open, the rows of one piece are pieceStride before those of the next.
func (p *planner) tileWhatIsOpen(t tileShape, open Binding, pieceStride int) {
	l := p.tileLaunch(tilingOpen, t)
	l.args.rowStride, l.own = pieceStride, []Binding{open}
	p.launchTiles(l, p.w.Outputs...).Work = 0
}

func (w *writer) split() {
	w.packer("split", func() {
		w.storage("notes", "vec2f", true)
		w.declareFloat("factor", w.Contraction.Factor, nil, "0u, 0u, 0u")
		w.line("fn side_factor() -> f32 { return select(factor(), 1.0, IS_ROWS); }")
		w.line("const LEAST_DEPTH = %du;", leastProductDepth)
	})
}

func (w *writer) packBytes() { w.packer("pack_bytes", func() {}) }

// matrixSums makes the sums of a tile. In each quadrant a subgroup has two squares, one above the other.
type matrixSums struct {
	*tiler
	multiplier multiplier
}

func (w *writer) product() {
	t, perQuadrant := w.newTiler(), quadrant/w.device.MatrixSize
	rows := strip{name: "row", pieces: piecesOf(w.Contraction.Left)}
	cols := strip{name: "col", pieces: piecesOf(w.Contraction.Right)}
	for q := range t.shape.rows.quads {
		rows.offsets = append(rows.offsets, q*perQuadrant, q*perQuadrant+1)
		cols.offsets = append(cols.offsets, q*perQuadrant)
	}
	s := matrixSums{tiler: t, multiplier: multiplier{writer: w, rows: rows, cols: cols}}

	w.declarePacked(len(w.Sinks))
	w.line("var<workgroup> quadrant: array<vec4f, %d>;", quadrant*quadrantPitch/4)
	t.declareSinks()
	locate := func() {
		t.locate()
		w.line("let fragment_down = subgroup %% %du * 2u;\nlet fragment_across = subgroup / %[1]du;", perQuadrant/2)
	}
	if isExact(w.Kernel) {
		s.multiplier.declareOperands("")
		w.include("integer_runs")
		w.main(func() {
			locate()
			s.feedSinks(func() {})
		})
		return
	}
	s.multiplier.declareOperands("vec2f")
	w.storage("open_points", "vec4u", true)
	w.include("float_runs", "leave_open")
	w.main(func() {
		locate()
		w.line("start_doubting(thread);")
		s.feedSinks(s.unscale)
		w.line("leave_open(thread, top, piece);")
	})
}

// feedSinks takes what makes the thread's sums ready for a reduction.
func (s matrixSums) feedSinks(finish func()) {
	if s.sink == fuse.Store {
		s.storeTile()
		return
	}
	s.eachTile(func() {
		s.sumTile()
		s.eachQuadrant(s.handOver)
		finish()
	})
}

func (s matrixSums) eachQuadrant(visit func(down, across int)) {
	for down := range s.shape.rows.quads {
		for across := range s.shape.cols.quads {
			visit(down, across)
		}
	}
}

func (s matrixSums) sumTile() {
	m := s.multiplier
	m.eachSums(func(i, j int) { s.line("var whole%d_%d = Sums();", i, j) })
	m.start(m.rows, "part * steps_in_part()", "top / SIDE + fragment_down", 1)
	m.start(m.cols, "part * steps_in_part()", "left / SIDE + fragment_across", 1)
	if s.sink == fuse.Store && !isExact(s.Kernel) { // while those loads are under way
		s.line("take_notes(thread, part, top, left);")
	}
	// Each step is loaded before the one ahead of it is used. Other orders let the compiler sink the loads.
	s.block(fmt.Sprintf("for (var depth = first_depth; depth < end_depth; depth += %du * SIDE)", stepsInRun), func() {
		m.eachSums(func(i, j int) { s.line("var run%d_%d = Sums(RUN_START);", i, j) })
		m.declare(m.rows, 1)
		m.declare(m.cols, 1)
		m.multiply(0, "run")
		s.line("let ahead = select(0u, %du, depth + %[1]du * SIDE < end_depth);", stepsInRun)
		s.line("row_at += ahead * %s;\ncol_at += ahead * %s;", m.rows.stride(), m.cols.stride())
		m.load(m.rows, 0)
		m.load(m.cols, 0)
		m.multiply(1, "run")
		m.eachSums(func(i, j int) { s.line("whole%d_%d = add_run(whole%[1]d_%[2]d, run%[1]d_%[2]d);", i, j) })
	})
}

// passQuadrant moves one from the matrix units to workgroup memory.
func (s matrixSums) passQuadrant(down, across int) {
	const pitch = quadrantPitch / 4
	for i := range 2 {
		at := fmt.Sprintf("(fragment_down + %du) * SIDE * %du + fragment_across * SIDE / 4u", i, pitch)
		s.line("matrixStore(whole%d_%d, &quadrant, %s, %du, false);", 2*down+i, across, at, pitch)
	}
}

func (s matrixSums) storeTile() {
	passed := sheet{extent: extent{quadrant, quadrant}, top: "first", left: "start"}
	quad := s.runOf(fmt.Sprintf("quadrant[line * %du + place / 4u]", quadrantPitch/4))
	sumsType := emit.TypeName(s.types[0])
	if s.run > 1 {
		sumsType = "vec4<" + sumsType + ">"
	}
	passed.load = func() { s.line("let sums0 = bitcast<%s>(%s);", sumsType, quad) }
	if !isExact(s.Kernel) {
		passed.start = func() {
			for j := range s.run {
				s.line("let col_note%d = tile_notes[HEIGHT + start + place + %[1]du];", j)
			}
		}
		passed.load = func() {
			s.line("var sums0 = %s;\nlet row_note = tile_notes[first + line];", quad)
			s.unscaleRun("sums0", 0, "first + line", "col")
		}
	}
	s.sumTile()
	s.block(fmt.Sprintf("for (var first = 0u; first < min(HEIGHT, u.rows - top); first += %du)", quadrant), func() {
		s.block(fmt.Sprintf("for (var start = 0u; start < end - left; start += %du)", quadrant), func() {
			s.line("workgroupBarrier();")
			s.eachQuadrant(func(down, across int) {
				isNext := fmt.Sprintf("if first == %du && start == %du", down*quadrant, across*quadrant)
				s.block(isNext, func() { s.passQuadrant(down, across) })
			})
			s.line("workgroupBarrier();")
			s.storeSheet(passed)
		})
	})
}

// handOver gives each thread its sums of a quadrant.
func (s matrixSums) handOver(down, across int) {
	const pitch = quadrantPitch / 4
	s.line("workgroupBarrier();")
	s.passQuadrant(down, across)
	s.line("workgroupBarrier();")
	for r := range 4 {
		sums := fmt.Sprintf("quadrant[(down * 4u + %du) * %du + across]", r, pitch)
		s.line("var sum0_%d_%d = bitcast<vec4<%s>>(%s);", 4*down+r, across, emit.TypeName(s.types[0]), sums)
	}
}

func (s matrixSums) unscale() {
	for c := range 4 * s.shape.cols.quads {
		s.line("let col_note%d = col_notes[part * u.cols + %s];", c, s.clampedCol(c))
	}
	s.eachRow(func(r int) {
		s.block("", func() {
			s.line("let row_note = row_notes[part * u.rows + %s];", s.clampedRow(r))
			for q := range s.shape.cols.quads {
				s.unscaleRun(fmt.Sprintf("sum0_%d_%d", r, q), 4*q, s.rowIn(r), "left + "+s.colIn(4*q))
			}
		})
	})
}

// unscaleRun takes the sums of a run, whose columns have the notes from firstNote on.
// It also finds those that are in doubt. See split.wgsl.
func (s matrixSums) unscaleRun(sums string, firstNote int, line, col string) {
	notes := func(field string) string {
		return listOf(s.run, func(j int) string { return fmt.Sprintf("col_note%d.%s", firstNote+j, field) })
	}
	isInDoubt := fmt.Sprintf("row_note.y + vec4f(%s) > abs(vec4f(%s))", notes("y"), sums)
	s.block(fmt.Sprintf("if any(%s)", isInDoubt), func() {
		s.line("doubt(%s, %s, min(%[2]s + %du, end), %s);", line, col, s.run, isInDoubt)
	})
	unscaled := fmt.Sprintf("pin_four(%s * row_note.x) * vec4f(%s)", sums, notes("x"))
	if s.run == 1 {
		unscaled = fmt.Sprintf("pin_f32(%s * row_note.x) * %s", sums, notes("x"))
	}
	s.line("%s = %s;", sums, unscaled)
}
