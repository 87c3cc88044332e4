package shader

import (
	"slices"
	"strings"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// Matrix units multiply halves. So the sides of a contraction are first packed: see packing.wgsl.

// matrixBindings is the most bindings that a schedule for matrix units needs beside those of its kernel.
const matrixBindings = 7

// suitsMatrices leaves out kernels with faults, since a sum that is still in doubt must not raise one.
func (p *planner) suitsMatrices() bool {
	if p.MatrixSize == 0 || p.Contraction == nil || resultType(p.Term, 0) == ir.Double || p.MayFail() {
		return false
	}
	return p.Buffers+len(p.Sinks)+matrixBindings <= p.StorageBuffers
}

// allTerms counts those of the whole domain, in one part of the depth.
func (p *planner) allTerms() float64 {
	return float64(p.w.AllRows) * float64(p.w.RowCols) * float64(p.w.DepthLeaf)
}

// operand is a side of a contraction once it is packed.
type operand struct {
	isRows bool
	// It has so many fragments in each step, and each value is so many halves.
	fragments, pieces int
	// notes, unless it is empty, has an item for each line.
	packed, notes Binding
}

func (o *operand) bindings() []Binding {
	if o.notes.Words == 0 {
		return []Binding{o.packed}
	}
	return []Binding{o.packed, o.notes}
}

// packing is both operands, for a batch of rows.
type packing struct {
	rows, cols      operand
	steps, firstRow int
}

// bindings are those that a multiplier reads.
func (k *packing) bindings() []Binding { return append(k.rows.bindings(), k.cols.bindings()...) }

func (p *planner) depthParts() int { return ceilDiv(p.w.Depth, p.w.DepthLeaf) }

// stepsInPart rounds up to a multiple of the steps that a loop takes in one turn.
func (p *planner) stepsInPart(turn int) int {
	return ceilDiv(min(p.w.Depth, p.w.DepthLeaf), turn*p.MatrixSize) * turn
}

// reserve makes room for o. Loops read past the last fragment, and use nothing of what they find there.
func (p *planner) reserve(o operand, steps, noteWords int) operand {
	const overrun = 16 // fragments
	fragmentWords := p.MatrixSize * p.MatrixSize / 2 * o.pieces
	o.packed = p.scratch((p.depthParts()*steps*o.fragments + overrun) * fragmentWords)
	if noteWords > 0 {
		o.notes = p.scratch((p.depthParts()*o.fragments + overrun) * p.MatrixSize * noteWords)
	}
	return o
}

// launchPacked is launchKernel for a program that knows the packing. It counts for no work:
// one dispatch stands for that of the exact route, which may have to run in full.
func (p *planner) launchPacked(l launch, k *packing, outputs ...backend.Output) *Dispatch {
	d := p.launchKernel(l, outputs...)
	d.addVector(k.steps, k.rows.fragments, k.cols.fragments, k.firstRow)
	d.Work = 0
	return d
}

// pack adds a dispatch that packs o.
func (p *planner) pack(s schedule, k *packing, o *operand, more ...Binding) {
	down := ceilDiv(o.fragments*p.MatrixSize, threads/p.MatrixSize)
	var own []Binding
	for _, b := range o.bindings() {
		own = append(own, writing(b))
	}
	p.launchPacked(launch{
		schedule: s,
		variant:  variant{packsRows: o.isRows, pieces: o.pieces},
		groups:   down * p.depthParts(),
		args:     args{piecesDown: down},
		own:      append(own, more...),
	}, k)
}

// declarePacked is declare for a program of launchPacked.
func (w *writer) declarePacked(outputs int) {
	w.usesLanes, w.usesMatrices = true, true
	w.declare(outputs, "packing")
	w.include("fragments", "packing")
	w.line("fn row_count() -> u32 { return min(u.rows - first_row(), row_fragments() * SIDE); }")
	w.line("const IS_DISTANCE = %t;", w.Contraction.Kind == fuse.SquaredDifference)
}

// declareFloat writes a function with the one result of f.
func (w *writer) declareFloat(name string, f *ir.Func, params []string, place string) {
	arguments := strings.Join(params, ", ")
	typed := listOf(len(params), func(k int) string { return params[k] + ": u32" })
	w.function(f, signature{name: name + "_cell", params: []string{typed}, place: place})
	w.line("fn %s(%s) -> f32 { return bitcast<f32>(%[1]s_cell(%[3]s).m0); }", name, typed, arguments)
}

func (w *writer) declareSides() {
	w.declareFloat("row_value", w.Contraction.Left.Value, []string{"row", "depth"}, "row, 0u, depth")
	w.declareFloat("col_value", w.Contraction.Right.Value, []string{"col", "depth"}, "0u, col, depth")
}

// packer writes a program that packs one side by the function pack, which is in a file.
func (w *writer) packer(file string, declareMore func()) {
	w.declarePacked(0)
	w.storage("packed", "vec4u", true)
	w.declareSides()
	declareMore()

	side, name, fragment, line, count := w.Contraction.Right, "col", "ColFragment", "line", "u.cols"
	if w.packsRows {
		side, name, fragment = w.Contraction.Left, "row", "RowFragment"
		line, count = "first_row() + line", "row_count()"
	}
	w.line("const IS_ROWS = %t;\nconst PIECES = %du;", w.packsRows, w.pieces)
	w.line("const LINES_ARE_ADJACENT = %t;", w.areLinesAdjacent(side))
	w.line("fn line_count() -> u32 { return %s; }", count)
	w.line("fn fragment_count() -> u32 { return %s_fragments(); }", name)
	w.line("fn side_value(line: u32, depth: u32) -> f32 { return %s_value(%s, depth); }", name, line)
	w.block("fn staged_words(at: u32) -> vec4u", func() {
		w.line("var fragment: %s;\nmatrixLoad(&fragment, &staged, at, PITCH, !IS_ROWS);", fragment)
		w.line("return %s_words(fragment);", name)
	})
	w.include("stage", file)
	w.main(func() { w.line("pack(share_of(group, thread), subgroup, lane);") })
}

// areLinesAdjacent reports whether a side reads a matrix whose neighbours in memory lie in neighbouring lines.
func (w *writer) areLinesAdjacent(side fuse.Side) bool {
	return slices.ContainsFunc(side.Value.Nodes, func(n ir.Node) bool {
		if n.Op != ir.Input {
			return false
		}
		in := w.Inputs[n.Imm]
		return in.Kind == fuse.Load && in.Depth == fuse.Strided && (in.Row == fuse.Unit || in.Col == fuse.Unit)
	})
}
