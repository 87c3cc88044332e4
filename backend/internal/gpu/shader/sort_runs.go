package shader

// Rows that are short or few are sorted by comparing, which takes fewer dispatches than digits do.
// A network sorts runs in workgroup memory, and each further pass merges some of those.

// suitsComparing weighs the passes of both ways. Merging costs an item more than a digit does.
func (p *planner) suitsComparing() bool {
	const wordsPerDigit = 40 << 10
	items, _ := p.comparedItems()
	digits, words := ceilDiv(p.Sinks[0].KeyBits, 8), p.w.Rows*p.w.Cols*items.bestWords
	return p.w.Cols <= p.longestRun(items.bestWords) || words <= wordsPerDigit*digits
}

// longestRun is the most items that a workgroup holds.
func (d Device) longestRun(itemWords int) int {
	return floorPow2(min(d.WorkgroupBytes, 32<<10) / 4 / itemWords)
}

// comparedItems describes the items, and which of their words make up the output.
// Where equal keys can be told apart, their column follows them and keeps their order.
func (p *planner) comparedItems() (items variant, output int) {
	sink, keyWords := &p.Sinks[0], ceilDiv(p.Sinks[0].KeyBits, 32)
	items.bestWords, items.columnWord = len(sink.Values), keyWords
	if sink.Order || len(sink.Values) > keyWords {
		items.bestWords++
	}
	items.writtenWords = 1<<items.bestWords - 1
	if sink.Order {
		return items, 1 << items.columnWord
	}
	return items, items.writtenWords &^ (1 << items.columnWord)
}

// runsFor returns how many items a workgroup holds, and how many of them make a run.
func (p *planner) runsFor(itemWords int) (room, run int) {
	const leastRoom = 4 * threads // as in sort_runs.wgsl
	run = ceilPow2(max(p.w.Cols, 4))
	// A long run is quicker than merging only if the other processors have work meanwhile.
	if run > p.longestRun(itemWords) || run > 2*leastRoom && p.w.Rows < fewRows {
		run = leastRoom
	}
	return max(run, leastRoom), run
}

func (p *planner) planComparing(values Binding) {
	items, output := p.comparedItems()
	room, run := p.runsFor(items.bestWords)
	n, runs := p.w.Rows*p.w.Cols, ceilDiv(p.w.Cols, run)
	l := launch{
		schedule: sortingRuns,
		variant:  variant{bestWords: items.bestWords, bestRoom: room, columnWord: items.columnWord},
		groups:   ceilDiv(p.w.Rows*runs, room/run),
		args:     args{span: run, blocksPerRow: runs},
	}
	from := values
	for ; run < p.w.Cols; run *= l.args.count {
		to := p.scratch(n * items.bestWords)
		l.variant.writtenWords, l.own = items.writtenWords, []Binding{from, writing(to)}
		p.launchFixed(l).Work = float64(n) * comparingCost
		from, l = to, launch{
			schedule: mergingRuns,
			variant:  variant{bestWords: items.bestWords},
			groups:   ceilDiv(n, threads),
			args:     args{span: run, count: mergedAtOnce(ceilDiv(p.w.Cols, run))},
		}
	}
	out, start := p.bind(p.w.Outputs[0].View)
	l.variant.writtenWords, l.args.start, l.own = output, start, []Binding{from, writing(out)}
	p.launchFixed(l).Work = float64(n) * comparingCost
}

// comparingCost is about as many operations as take the time of an item in one pass.
const comparingCost = 4 * digitCost

// mergedAtOnce returns how many of the runs in a row the next pass merges. Each costs every item a search.
func mergedAtOnce(runs int) int {
	const usual = 8
	if runs <= 2*usual {
		return runs
	}
	return usual
}
