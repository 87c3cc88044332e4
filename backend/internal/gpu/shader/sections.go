package shader

import (
	"fmt"
	"math/bits"
)

// Where all rows of a tally have the same keys, as in the sums by group of a matrix, it pays to sort those once.
// A section is the columns of one leaf that are in one group, or in none. Sorted by section, each leaf
// is cut into shares of equal length, whatever the keys. Neighbouring threads add up one share in neighbouring
// rows, and leave a part for each section in it. Then the parts of each section are added up.
//
// The part of section s in share n has the number s + n. A leaf is whole shares, so windows change no bit.

// A share is so many chains of so many columns, which keeps a sum of floats within 30 roundings of its terms.
const chainsInShare, colsInChain = 8, 8

// suitsSections asks for enough work to repay the sort. That takes less where the other way is by global atomics.
func (p *planner) suitsSections(fitsLocally bool) bool {
	fewestRows, fewestPoints := 16, 1<<22
	if !fitsLocally {
		fewestRows, fewestPoints = 2, 1<<19
	}
	isLarge := p.w.AllRows >= fewestRows && p.w.AllRows*p.w.RowCols >= fewestPoints
	hasSums := tallyKinds[tallyKindOf(p.Kernel)].sum != ""
	return isLarge && hasSums && p.IsAcross() && isLight(p.Kernel) && p.RowsShareKeys()
}

func (p *planner) planSections() {
	share := min(chainsInShare*colsInChain, p.w.Leaf)
	sections, shares := p.leaves*(p.w.Items+1), ceilDiv(p.w.Cols, share)
	kind := tallyKindOf(p.Kernel)
	sorted := p.sortBySection(sections)
	starts, parts := p.scratch(sections+1), p.scratch((sections+shares)*p.w.Rows*p.Sinks[0].Words)
	p.launchFixed(launch{
		schedule: findingSections,
		groups:   ceilDiv(sections+1, threads),
		args:     args{count: sections + 1},
		own:      []Binding{sorted, writing(starts)},
	})
	p.launchKernel(launch{
		schedule: summingShares,
		variant:  variant{tallyKind: kind},
		groups:   ceilDiv(shares*p.w.Rows, threads),
		args:     args{span: share},
		own:      []Binding{sorted, writing(parts)},
	})

	const abreast = 8 // as in sum_sections.wgsl
	out, start := p.bind(p.w.Outputs[0].View)
	words := kind.cell().Words()
	p.launchFixed(launch{
		schedule: summingSections,
		variant:  variant{tallyKind: kind},
		groups:   ceilDiv(ceilDiv(p.leaves*p.w.Items, abreast)*abreast*p.w.Rows, threads),
		args:     args{span: share, start: start / words, rowStride: p.w.Outputs[0].Row / words},
		own:      []Binding{starts, parts, writing(out)},
	})
}

// sortBySection returns the section and the number of each column, in that order.
func (p *planner) sortBySection(sections int) Binding {
	named, sorted := p.scratch(p.w.Cols), p.scratch(2*p.w.Cols)
	naming := launch{schedule: namingSections, groups: ceilDiv(p.w.Cols, threads), own: []Binding{writing(named)}}
	p.launchKernel(naming).Work /= float64(p.w.Rows)
	keyBits := bits.Len(uint(sections - 1))
	p.startRadixSort(1, keyBits, named, keysAlone, true).finish(keyBits, apart, inPairs, sorted, 0)
	return sorted
}

func (w *writer) nameSections() {
	w.declare(0)
	w.storage("sections", "u32", true)
	w.main(func() {
		w.line("let col = group * THREADS + thread;\nif col >= u.cols { return; }")
		w.line("let key = %s;", member("at(0u, col)", w.Sinks[0].Values[0]))
		w.line("sections[col] = col / u.leaf * (u.items + 1u) + min(key, u.items);")
	})
}

// sumShares has a thread for each row of each share.
func (w *writer) sumShares() {
	kind := &tallyKinds[w.tallyKind]
	w.declare(0)
	w.include(kind.sumFile)
	w.storage("sorted", "vec2u", false)
	w.storage("parts", kind.sum, true)
	w.main(func() {
		w.line("let share = (group * THREADS + thread) / u.rows;\nlet row = (group * THREADS + thread) %% u.rows;")
		w.line("let start = share * u.span;\nlet end = min(start + u.span, u.cols);\nif start >= end { return; }")
		w.line("var section = sorted[start].x;\nvar total = NOTHING;")
		w.block(fmt.Sprintf("for (var first = start; first < end; first += %du)", colsInChain), w.sumChain)
		w.line("parts[(section + share) * u.rows + row] = total;")
	})
}

// sumChain makes all its loads before it computes anything.
func (w *writer) sumChain() {
	sink := &w.Sinks[0]
	for n := range colsInChain {
		w.line("let column%d = sorted[min(first + %[1]du, end - 1u)];", n)
	}
	for n := range colsInChain {
		for _, k := range w.handed() {
			w.line("let loaded%d_%d = input%[2]d(row, column%[1]d.y, 0u);", n, k)
		}
	}
	w.line("var chain = NOTHING;")
	for n := range colsInChain {
		w.block(fmt.Sprintf("if first + %du < end", n), func() {
			w.block(fmt.Sprintf("if column%d.x != section", n), func() {
				w.line("parts[(section + share) * u.rows + row] = add(total, chain);")
				w.line("section = column%d.x;\ntotal = NOTHING;\nchain = NOTHING;", n)
			})
			loads := w.arguments(w.handed(), func(k int) string { return fmt.Sprintf("loaded%d_%d", n, k) })
			w.line("let values = point(row, column%d.y%s);", n, loads)
			value := listOf(len(sink.Values)-1, results(sink.Values[1:]))
			w.line("chain = add(chain, sum_of(%s, %t));", value, sink.Signed)
		})
	}
	w.line("total = add(total, chain);")
}

func (w *writer) sumSections() { fixed(tallyKinds[w.tallyKind].sumFile, "sum_sections")(w) }
