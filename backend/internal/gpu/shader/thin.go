package shader

import (
	"fmt"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl/emit"
)

// Thin pairs have too few rows for a tile, or too few columns, so their time is that of reading the long side.
// A thread takes one line of that side, and adds up its terms with each of the few others, in the order of
// the depth. It stores the sums, and the schedule of the sinks then reads those.

// thinShape is the shape of that work.
type thinShape struct {
	quads  int  // of the few lines
	deep   int  // the steps of the depth that are in workgroup memory at once
	isTall bool // the long side is the rows
}

// isLong reports whether a load of the term follows the long side.
func (t thinShape) isLong(followsRows bool) bool { return followsRows == t.isTall }

func (p *planner) chooseThin() (t thinShape, ok bool) {
	const fewestLines, leastDepth, longSum, mostTermCost = 1 << 14, 16, 1 << 10, 24
	few, many := min(p.w.AllRows, p.w.RowCols), max(p.w.AllRows, p.w.RowCols)
	isSimple := p.Term != nil && len(p.Term.Results) == 1 && p.Turns == 0 && p.TermCost <= mostTermCost
	// Long sums are cut into parts, each of which has threads of its own.
	isEnough := many >= fewestLines || many >= threads && p.w.DepthLeaf >= longSum
	if !isSimple || few >= minTiled || !isEnough || p.w.DepthLeaf < leastDepth {
		return t, false
	}
	t = thinShape{quads: ceilDiv(few, 4), isTall: p.w.AllRows == many}
	for t.deep = 32; t.deep >= 4; t.deep /= 2 {
		bytes := 0
		for _, k := range termLoads(p.Kernel) {
			cells := 4 * t.quads * t.deep
			if t.isLong(p.Inputs[k].Col == fuse.Still) {
				cells = threads * t.pitch()
			}
			bytes += cells * bytesOf(p.Inputs[k].Type)
		}
		if bytes <= p.WorkgroupBytes {
			return t, true
		}
	}
	return t, false
}

func (p *planner) planThin() bool {
	t, ok := p.chooseThin()
	if !ok {
		return false
	}
	lines, parts := p.w.Cols, p.depthParts()
	if t.isTall {
		lines = p.w.Rows
	}
	sums := p.scratch(parts * p.w.Rows * p.w.Cols * resultType(p.Term, 0).Words())
	p.launchKernel(launch{
		schedule: summingThin,
		variant:  variant{thinShape: t},
		groups:   ceilDiv(lines, threads) * parts,
		args:     args{depthParts: parts},
		own:      []Binding{writing(sums)},
	})
	p.sums = &sums
	p.planSinks()
	return true
}

// declareSums declares the binding of the stored sums, and sum_at, which is where one lies.
func (w *writer) declareSums(writes bool) {
	w.storage("stored_sums", emit.Cell(resultType(w.Term, 0)), writes)
	w.line("fn sum_at(row: u32, col: u32) -> u32 { return (depth_part * u.rows + row) * u.cols + col; }")
}

// thinSummer writes the program that stores the sums.
type thinSummer struct {
	*writer
	thinShape
	long, short []int // the loads of the term
}

func (w *writer) sumThin() {
	s := thinSummer{writer: w, thinShape: w.thinShape}
	w.declare(0)
	w.declareSums(true)
	for _, k := range termLoads(w.Kernel) {
		if s.isLong(w.followsRows(k)) {
			s.long = append(s.long, k)
			w.line("var<workgroup> block%d: array<%s, %d>;", k, w.inputCell(k), threads*s.pitch())
		} else {
			s.short = append(s.short, k)
			w.line("var<workgroup> block%d: array<vec4<%s>, %d>;", k, w.inputCell(k), s.deep*s.quads)
		}
	}
	w.main(s.sumLines)
}

// pitch is the distance between long lines in workgroup memory. It is odd, against bank conflicts.
func (t thinShape) pitch() int { return t.deep + 1 }

// place returns the row and the column of a long line and one of the few. It undoes itself.
func (t thinShape) place(line, other string) string {
	if t.isTall {
		return line + ", " + other
	}
	return other + ", " + line
}

func (s thinSummer) sumLines() {
	sumType := resultType(s.Term, 0)
	s.line("let sides = vec2u(%s);\nlet lines = sides.x;\nlet few = sides.y;", s.place("u.rows", "u.cols"))
	s.line("let part = group %% u.depth_parts;\ndepth_part = part; // which no compiler takes to be uniform")
	s.line("let top = group / u.depth_parts * THREADS;")
	s.line("let line = min(top + thread, lines - 1u);\nlet end = min((part + 1u) * u.depth_leaf, u.depth);")
	for n := range 4 * s.quads {
		s.line("var sum%d = %s();", n, emit.TypeName(sumType))
	}
	s.block(fmt.Sprintf("for (var first = part * u.depth_leaf; first < end; first += %du)", s.deep), func() {
		s.stashBlock()
		s.line("workgroupBarrier();")
		s.sumBlock()
		s.line("workgroupBarrier();")
	})
	for n := range 4 * s.quads {
		s.block(fmt.Sprintf("if top + thread < lines && %du < few", n), func() {
			sum := emit.ToCell(sumType, fmt.Sprint("sum", n))
			s.line("stored_sums[sum_at(%s)] = %s;", s.place("line", fmt.Sprint(n, "u")), sum)
		})
	}
}

// stashBlock has neighbouring threads load what is adjacent in memory. Past an edge they repeat the last.
func (s thinSummer) stashBlock() {
	block := s.deep
	for _, k := range s.long {
		spot := func(n int) (line, d string) {
			if s.Inputs[k].Depth != fuse.Unit {
				return "thread", fmt.Sprint(n, "u")
			}
			return fmt.Sprintf("thread / %du + %du", block, n*threads/block), fmt.Sprintf("thread %% %du", block)
		}
		for n := range block {
			line, d := spot(n)
			place := s.place("min(top + "+line+", lines - 1u)", "0u")
			s.line("let loaded%d_%d = input%[1]d(%[3]s, min(first + %[4]s, end - 1u));", k, n, place, d)
		}
		for n := range block {
			line, d := spot(n)
			s.line("block%d[(%s) * %du + %s] = loaded%[1]d_%[5]d;", k, line, s.pitch(), d, n)
		}
	}
	for _, k := range s.short {
		s.block(fmt.Sprintf("if thread < %du", block*s.quads), func() {
			s.line("block%d[thread] = %s;", k, vectorOf(s.inputCell(k), func(j int) string {
				place := s.place("0u", fmt.Sprintf("min(thread / %du * 4u + %du, few - 1u)", block, j))
				return fmt.Sprintf("input%d(%s, min(first + thread %% %du, end - 1u))", k, place, block)
			}))
		})
	}
}

func (s thinSummer) sumBlock() {
	const unrolled = 4
	step := func() { s.block("", s.addTerms) }
	s.line("let steps = min(end - first, %du);\nvar d = 0u;", s.deep)
	s.block(fmt.Sprintf("while d + %du <= steps", unrolled), func() {
		for range unrolled {
			step()
		}
	})
	s.block("while d < steps", step)
}

// addTerms takes step d of the block.
func (s thinSummer) addTerms() {
	for _, k := range s.long {
		s.line("let own%d = block%[1]d[thread * %du + d];", k, s.pitch())
	}
	for quad := range s.quads {
		for _, k := range s.short {
			s.line("let others%d_%d = block%[1]d[%[3]du + d];", k, quad, quad*s.deep)
		}
	}
	for n := range 4 * s.quads {
		loads := s.arguments(termLoads(s.Kernel), func(k int) string {
			if s.isLong(s.followsRows(k)) {
				return fmt.Sprint("own", k)
			}
			return fmt.Sprintf("others%d_%d[%d]", k, n/4, n%4)
		})
		term := fmt.Sprintf("term(%s, first + d%s)", s.place("line", fmt.Sprintf("min(%du, few - 1u)", n)), loads)
		s.line("sum%d += %s;", n, emit.FromCell(resultType(s.Term, 0), member(term, 0)))
	}
	s.line("d++;")
}
