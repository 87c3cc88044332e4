package shader

import "fmt"

// A compaction evaluates its condition once, into bits. After a scan of the counts of
// the blocks, a second dispatch computes the values and writes them where the bits say.
// A block is compactRounds rounds, in each of which the threads take adjacent runs.
const compactRounds = 4

func (p *planner) planCompact() {
	blocks := ceilDiv(p.w.Cols, compactRounds*threads*p.run)
	marks := p.scratch(blocks*threads + blocks) // the counts come first, so that they can be scanned in place
	p.launchKernel(launch{schedule: marking, groups: blocks, own: []Binding{writing(marks)}})
	p.scanInPlace(marks, blocks)
	count, start := p.bind(p.w.Count)
	own := []Binding{marks, writing(count)}
	p.launchKernel(launch{schedule: compacting, groups: blocks, args: args{start: start}, own: own}, p.w.Outputs...)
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

func (w *writer) eachRound(body func(round string)) {
	w.line("let row = 0u;\nlet end = u.cols;")
	w.repeat("round", compactRounds, func(round string) {
		w.line("let col = ((group * %du + %s) * THREADS + thread) * %du;", compactRounds, round, w.run)
		body(round)
	})
}

func (w *writer) mark() {
	w.declare(0)
	w.storage("marks", "u32", true)
	w.line("var<workgroup> kept: atomic<u32>;")
	w.main(func() {
		w.line("if thread == 0u { atomicStore(&kept, 0u); }\nworkgroupBarrier();\nvar bits = 0u;")
		w.eachRound(func(round string) {
			w.columns(func(at spot) {
				w.line("bits |= %s << (%s * 4u + %du);", member("values", w.Sinks[0].Values[0]), round, at.col)
			})
		})
		w.line("marks[u.groups + group * THREADS + thread] = bits;")
		w.line("atomicAdd(&kept, countOneBits(bits));\nworkgroupBarrier();")
		w.line("if thread == 0u { marks[group] = atomicLoad(&kept); }")
	})
}

func (w *writer) compact() {
	w.declare(len(w.Sinks))
	w.storage("marks", "u32", false)
	w.storage("count", "u32", true)
	w.include("block_scan", "compact")
	w.main(func() {
		w.line("let bits = marks[u.groups + group * THREADS + thread];")
		w.line("var starts = starts_of(group, thread, bits);")
		w.eachRound(func(round string) {
			w.line("let here = (bits >> (%s * 4u)) & 15u;\nvar place = starts[%[1]s];", round)
			w.block("if here != 0u", func() {
				w.columns(func(at spot) {
					w.block(fmt.Sprintf("if (here & %du) != 0u", 1<<at.col), func() {
						for n, sink := range w.Sinks {
							w.writeItem(n, w.itemAt(n, "0u", "place"), results(sink.Values[1:]))
						}
						w.line("place++;")
					})
				})
			})
		})
	})
}
