package shader

import "fmt"

// A compaction that suits no sieve evaluates its condition once, into a bit for each column. After a scan of the
// counts of the strips of those, a second dispatch computes the values and writes them where the bits say.
// See mark.wgsl.
const (
	// A block is marked in some rounds, in each of which the threads take adjacent runs.
	markRounds = 4
	blockCols  = markRounds * roundCols
	// A strip is some words of marks. It has a thread for each bit of a word, so that neighbours write to neighbours.
	wordBits       = 32
	stripWords     = 16
	stripsPerBlock = threads / wordBits
)

func (p *planner) planCompact() {
	blocks := ceilDiv(p.w.Cols, blockCols)
	strips := blocks * stripsPerBlock
	marks := p.scratch(strips + strips*stripWords) // the counts come first, so that they can be scanned in place
	p.launchKernel(launch{schedule: marking, groups: blocks, args: args{count: strips}, own: []Binding{writing(marks)}})
	p.scanInPlace(marks, strips)
	count, start := p.bind(p.w.Count)
	l := launch{schedule: compacting, groups: blocks, args: args{count: strips, start: start}}
	l.own = []Binding{marks, writing(count)}
	p.launchKernel(l, p.w.Outputs...)
}

// scanInPlace replaces the first n words by the sums of those before them.
func (p *planner) scanInPlace(words Binding, n int) {
	const perBlock = threads * 8 // as in scan_blocks.wgsl
	blocks := ceilDiv(n, perBlock)
	sums := p.scratch(blocks)
	if blocks > 1 {
		own := []Binding{words, writing(sums)}
		p.launchFixed(launch{schedule: summingBlocks, groups: blocks, args: args{count: n}, own: own})
		p.scanInPlace(sums, blocks)
	}
	own := []Binding{writing(words), sums}
	p.launchFixed(launch{schedule: scanningBlocks, groups: blocks, args: args{count: n}, own: own})
}

func (w *writer) mark() {
	w.declare(0)
	w.storage("marks", "u32", true)
	w.include("mark")
	w.main(func() {
		w.line("let row = 0u;\nlet end = u.cols;\nvar bits = 0u;")
		w.repeat("round", markRounds, func(round string) {
			w.repeat("run", usualRun/w.run, func(run string) {
				w.line("let col = group * %du + (%s * THREADS + thread) * %du + %s;", blockCols, round, usualRun, run)
				w.columns(func(at spot) {
					isKept := member("values", w.Sinks[0].Values[0])
					w.line("bits |= %s << (%s * %du + %s + %du);", isKept, round, usualRun, run, at.col)
				})
			})
		})
		w.line("write_marks(group, thread, bits);")
	})
}

func (w *writer) compact() {
	w.declare(len(w.Sinks))
	w.storage("marks", "vec4u", false)
	w.storage("count", "u32", true)
	w.main(func() {
		w.line("let strip = group * %du + thread / %du;\nlet bit = thread %% %[2]du;", stripsPerBlock, wordBits)
		w.line("let first_col = strip * %du + bit;\nlet own_bit = 1u << bit;", wordBits*stripWords)
		w.line("let first_marks = (u.count + strip * %du) / 4u;", stripWords)
		w.line("var place = marks[strip / 4u][strip %% 4u];")
		if isLight(w.Kernel) && w.Cost*usualRun <= bulkCost {
			w.compactInBulk()
		} else {
			w.block(fmt.Sprintf("for (var k = 0u; k < %du; k++)", stripWords), func() {
				w.line("let word = marks[first_marks + k / 4u][k %% 4u];")
				w.writeKept("word", fmt.Sprintf("at(0u, first_col + %du * k)", wordBits))
			})
		}
		w.line("if strip == u.count - 1u && bit == 0u { count[u.start] = place; }")
	})
}

// compactInBulk computes all of a thread's items before it writes any, so that their loads overlap.
func (w *writer) compactInBulk() {
	word := func(k int) string { return fmt.Sprintf("words%d[%d]", k/4, k%4) }
	for v := range stripWords / 4 {
		w.line("let words%d = marks[first_marks + %[1]du];", v)
	}
	w.line("if strip != u.count - 1u && all((words0 | words1 | words2 | words3) == vec4u()) { return; }")
	for k := range stripWords {
		w.line("var values%d: Values;", k)
		w.line("if (%s & own_bit) != 0u { values%d = at(0u, first_col + %du); }", word(k), k, wordBits*k)
	}
	for k := range stripWords {
		w.writeKept(word(k), fmt.Sprint("values", k))
	}
}

// writeKept writes the thread's values if a word of marks says so, and moves `place` past that word.
func (w *writer) writeKept(word, values string) {
	w.block(fmt.Sprintf("if (%s & own_bit) != 0u", word), func() {
		w.line("let values = %s;\nlet own_place = place + countOneBits(%s & (own_bit - 1u));", values, word)
		for n, sink := range w.Sinks {
			w.writeItem(n, w.itemAt(n, "0u", "own_place"), results(sink.Values[1:]))
		}
	})
	w.line("place += countOneBits(%s);", word)
}
