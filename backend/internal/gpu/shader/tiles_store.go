package shader

import (
	"fmt"

	"github.com/millrace-go/millrace/wgsl/emit"
)

// Sums that are only stored pass through workgroup memory, a strip of rows at a time. Neighbouring threads then
// write neighbouring memory, wherever a row starts, and the body is written once.

// sheet is some sums of a tile that lie in workgroup memory.
type sheet struct {
	extent
	// top and left are its place in the tile.
	top, left string
	// start, if not nil, is called once `place` is known, the column of the sheet at which the thread's run starts.
	start func()
	// load declares sums<result> for that run, in the sheet's `line`.
	load func()
}

// declareSums declares the binding of the stored sums, and sum_at, which is where those of a point start.
func (w *writer) declareSums(writes bool) {
	w.storage("stored_sums", emit.Cell(resultType(w.Term, 0)), writes)
	w.line("fn sum_at(row: u32, col: u32) -> u32 { return (row * u.cols + col) * %du; }", len(w.Term.Results))
}

func (t *tiler) declarePassed() {
	for n, sum := range t.types {
		t.line("var<workgroup> passed%d: array<vec4<%s>, %d>;",
			n, emit.TypeName(sum), t.shape.slices*t.shape.passed*t.shape.cols.cells())
	}
}

func (t *tiler) storeTile() {
	s := t.shape
	loop := fmt.Sprintf("for (var first = 0u; first < min(HEIGHT, u.rows - top); first += %du)", s.passed)
	t.block(loop, func() {
		for q := range s.rows.quads {
			t.block("", func() {
				t.line("let line = %s - first;", s.rows.within("down", 4*q))
				t.block(fmt.Sprintf("if line < %du && slice < %du", s.passed, s.slices), func() { t.passQuad(q) })
			})
		}
		t.line("workgroupBarrier();")
		t.storeSheet(sheet{extent: extent{s.passed, s.cols.lines()}, top: "first", left: "0u", load: t.addSlices})
		t.line("workgroupBarrier();")
	})
}

// passQuad puts the sums of one of the thread's quads of rows at `line`.
func (t *tiler) passQuad(quad int) {
	s := t.shape
	t.line("let at = (slice * %du + line) * %du + across;", s.passed, s.cols.cells())
	for r := range 4 {
		for q := range s.cols.quads {
			for n := range t.types {
				t.line("passed%d[at + %du] = sum%[1]d_%[3]d_%d;", n, r*s.cols.cells()+q*s.cols.threads, 4*quad+r, q)
			}
		}
	}
}

// runOf returns the expression for the sums of the thread's run, in a quad that holds them.
func (t *tiler) runOf(quad string) string {
	if t.run == 1 {
		return quad + "[place % 4u]"
	}
	return quad
}

func (t *tiler) addSlices() {
	s := t.shape
	t.line("let at = line * %du + place / 4u;", s.cols.cells())
	for n := range t.types {
		t.line("var sums%d = %s;", n, t.runOf(fmt.Sprintf("passed%d[at]", n)))
		t.block(fmt.Sprintf("for (var other = 1u; other < %du; other++)", s.slices), func() {
			t.line("sums%d += %s;", n, t.runOf(fmt.Sprintf("passed%d[at + other * %du]", n, s.passed*s.cols.cells())))
		})
	}
}

// storeSheet gives each thread a run of columns, in every so many rows.
func (t *tiler) storeSheet(s sheet) {
	runs := s.cols / t.run
	t.line("let place = thread %% %du * %du;\nlet col = left + %s + place;", runs, t.run, s.left)
	t.line("let lines = select(0u, min(%du, u.rows - top - %s), col < end);", s.rows, s.top)
	if s.start != nil {
		s.start()
	}
	t.block(fmt.Sprintf("for (var above = 0u; above < %du; above += %du)", s.rows, t.shape.threads/runs), func() {
		t.line("let own_line = above + thread / %du;\nlet line = own_line %% %du;", runs, s.rows)
		t.line("let row = top + %s + line;", s.top)
		s.load()
		t.block("if own_line < lines", t.storeRun)
	})
}

func (t *tiler) storeRun() {
	if t.schedule == summing {
		for n, sum := range t.types {
			t.line("stored_sums[sum_at(row, col) + %du] = %s;", n, emit.ToCell(sum, fmt.Sprint("sums", n)))
		}
		return
	}
	t.eachStore(func(n int) { t.startRun(n, "row") })
	for j := range t.run {
		col := fmt.Sprintf("col + %du", j)
		t.block(fmt.Sprintf("if %s < end", col), func() {
			t.evaluateAt("row", col, func(n int) string {
				if t.run == 1 {
					return fmt.Sprint("sums", n)
				}
				return fmt.Sprintf("sums%d[%d]", n, j)
			})
			t.block("if "+t.isWantedAt("row", col), func() { t.storeValues(j) })
		})
	}
	t.eachStore(t.endRun)
}
