package shader

import "github.com/millrace-go/millrace/backend"

// args are the numbers that a schedule is given with each dispatch. Each sets the fields that it reads.
type args struct {
	// A line is a row, for one part of the depth. It has a run of columns for each thread.
	runsPerLine, depthParts int
	// A team has 2^teamShift threads. See team.
	teamShift int
	isAcross  bool
	// Pairs are cut into so many pieces down the rows and across the columns, each span columns wide.
	piecesDown, piecesAcross, span int
	// count is how many things a program that serves all kernels works on.
	count int
	// start is the word at which a view begins in a binding of the schedule's own, and its rows are rowStride apart.
	start, rowStride int
	// A sort takes the digit at bit digitShift, in so many blocks of each row.
	digitShift, blocksPerRow int
	// A ledger has so many levels, and its first leaf follows so many others. It uses count, rowStride and span too.
	levels, leavesBefore int
	// These divide by the width of rows that have been joined.
	reciprocal, reciprocalShift int
	// The workgroups of a dispatch lie in layers of so many.
	groupsPerLayer int
}

// commonUniforms declares what addCommon adds, a vector on each line.
const commonUniforms = `  zero: u32, groups: u32, rows: u32, cols: u32,
  leaf: u32, leaves: u32, depth: u32, depth_leaf: u32,
  items: u32, runs_per_line: u32, depth_parts: u32, team_shift: u32,
  is_across: u32, pieces_down: u32, pieces_across: u32, span: u32,
  count: u32, start: u32, row_stride: u32, digit_shift: u32,
  blocks_per_row: u32, levels: u32, before_low: u32, before_high: u32,
  reciprocal: u32, reciprocal_shift: u32, groups_per_layer: u32,`

func (d *Dispatch) addCommon(groups, leaves int, w *backend.Window, a *args) {
	d.addVector(0, groups, w.Rows, w.Cols)
	d.addVector(w.Leaf, leaves, w.Depth, w.DepthLeaf)
	d.addVector(w.Items, a.runsPerLine, a.depthParts, a.teamShift)
	d.addVector(bit(a.isAcross), a.piecesDown, a.piecesAcross, a.span)
	d.addVector(a.count, a.start, a.rowStride, a.digitShift)
	d.addVector(a.blocksPerRow, a.levels, a.leavesBefore, int(uint64(a.leavesBefore)>>32))
	d.addVector(a.reciprocal, a.reciprocalShift, a.groupsPerLayer, 0)
}

func (d *Dispatch) addVector(x, y, z, w int) {
	d.Uniforms = append(d.Uniforms, uint32(x), uint32(y), uint32(z), uint32(w))
}

// uniforms declares the common uniforms and then a vector for each name.
func (w *writer) uniforms(names []string) {
	w.line("struct Uniforms {\n%s", commonUniforms)
	for _, name := range names {
		w.line("  %s: vec4u,", name)
	}
	w.line("}\n@group(0) @binding(0) var<uniform> u: Uniforms;")
	w.line("const THREADS = %du;\nconst NONE = 0xffffffffu;\nfn zero() -> u32 { return u.zero; }", w.groupSize())
}
