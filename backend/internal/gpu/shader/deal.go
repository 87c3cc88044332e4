package shader

import (
	"fmt"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// A table that is many times too large for a workgroup is cut into buckets. One pass deals the points of each
// block out to those, and then a workgroup tallies a bucket from its part of every block. That is quicker
// than atomics on global memory, and gives the same bits. See buckets.wgsl.

// dealtWords is the size of the values of a point.
func dealtWords(k *fuse.Kernel) (words int) {
	for _, v := range k.Sinks[0].Values {
		words += resultType(k.Body, v).Words()
	}
	return words
}

// dealShape is how the leaves of a window are dealt out.
type dealShape struct {
	// A bucket has a span of groups. There is a counter for each, and at least one for each thread.
	buckets, span, counters int
	// A leaf has so many blocks of so many points.
	blocks, block int
}

// dealShapeFor fits the buckets and the blocks to a workgroup of so many words, if it can.
func (p *planner) dealShapeFor(room int) (s dealShape, fits bool) {
	const abreast = 8 // as in buckets.wgsl
	const leastGroups, leastSegment, shortBlock, longBlock, besides = 128, 16, 2048, 4096, 300
	eights, entries := ceilDiv(p.w.Items, abreast), room/entryWords(p.Kernel)
	s.buckets = ceilPow2(max(ceilDiv(eights, entries/abreast), leastGroups/(p.w.Rows*p.leaves)))
	s.span, s.counters = ceilDiv(eights, s.buckets)*abreast, max(s.buckets, threads)
	if s.counters > room/4 {
		return s, false
	}
	staged := min(room-s.counters-besides, 2*longBlock)
	s.block = min(max(leastSegment*s.buckets, shortBlock), longBlock, staged/dealtWords(p.Kernel)) &^ (threads - 1)
	s.blocks = ceilDiv(min(p.w.Leaf, p.w.Cols), s.block)
	return s, true
}

// planDealing reports whether it could.
func (p *planner) planDealing(room int) bool {
	const mostWords, widestSegment = 4, 32
	lines, words := p.w.Rows*p.leaves, dealtWords(p.Kernel)
	if p.isFrugal || p.Turns > 0 || words > mostWords {
		return false
	}
	s, fits := p.dealShapeFor(room)
	lineWords := s.blocks * (s.buckets + s.block*words)
	if !fits || lines > p.ViewWords()/lineWords {
		return false
	}
	p.job.IsLavish = true
	dealt := p.scratch(lines * lineWords)
	l := launch{
		schedule: dealing,
		variant:  variant{tableWords: s.counters, bestRoom: s.block * words, rounds: ceilDiv(s.block, threads*p.run)},
		groups:   lines * s.blocks,
		args:     args{piecesAcross: s.buckets, span: s.span, count: s.block, blocksPerRow: s.blocks},
		own:      []Binding{writing(dealt)},
	}
	p.launchKernel(l)

	l.schedule, l.groups, l.own = tallyingBuckets, lines*s.buckets, []Binding{dealt}
	l.variant = variant{tableWords: min(ceilPow2(s.span*entryWords(p.Kernel)), room), bestWords: words}
	l.variant.doublings = log2(min(p.Threads/threads, 2))
	// A team is as wide as a usual segment is long, or wider if some would have no blocks.
	team := max(min(s.block/s.buckets, widestSegment), 4*l.variant.groupSize()/s.blocks, 2)
	l.args.teamShift = log2(min(team, threads))
	p.launchKernel(l, p.w.Outputs...)
	return true
}

func (w *writer) deal() {
	values := w.Sinks[0].Values
	var words []string
	for _, v := range values {
		if value := member("values", v); resultType(w.Body, v) == ir.Double {
			words = append(words, "words_of("+value+").x", "words_of("+value+").y")
		} else {
			words = append(words, value)
		}
	}
	w.declare(0)
	w.storage("dealt", "u32", true)
	w.line("const DEALT_WORDS = %du;\nconst COUNTERS = %du;", len(words), w.tableWords)
	w.include("block_scan", "buckets", "deal")
	w.main(func() {
		w.line("let line = group / u.blocks_per_row;\nlet row = line / u.leaves;")
		w.line("let start = line %% u.leaves * u.leaf + group %% u.blocks_per_row * u.count;")
		w.line("let end = min(start + u.count, min((line %% u.leaves + 1u) * u.leaf, u.cols));")
		w.line("start_counting(thread);")
		w.holdPoints(words)
		w.line("place_buckets(thread);")
		w.repeat("point", w.rounds*w.run, func(point string) {
			w.block(fmt.Sprintf("if places[%s] > 0u", point), func() {
				w.line("let slot = end_of(held[%s][0]) - places[%[1]s];", point)
				for k := range words {
					w.line("staged[slot * DEALT_WORDS + %du] = held[%s][%[1]d];", k, point)
				}
			})
		})
		w.line("write_block(group, thread);")
	})
}

// holdPoints evaluates the thread's points, and keeps the words of each, and its place in its bucket, from 1,
// or else 0.
func (w *writer) holdPoints(words []string) {
	w.line("var held: array<array<u32, DEALT_WORDS>, %d>;\nvar places: array<u32, %[1]d>;", w.rounds*w.run)
	w.repeat("round", w.rounds, func(round string) {
		w.line("let col = start + (%s * THREADS + thread) * %du;", round, w.run)
		w.columns(func(at spot) {
			w.block("if "+words[0]+" < u.items", func() {
				point := fmt.Sprintf("%s * %du + %du", round, w.run, at.col)
				w.line("places[%s] = next_place(%s);", point, words[0])
				for k, word := range words {
					w.line("held[%s][%d] = %s;", point, k, word)
				}
			})
		})
	})
}

func (w *writer) tallyBuckets() {
	w.declare(1)
	w.storage("dealt", "u32", false)
	w.line("const DEALT_WORDS = %du;", dealtWords(w.Kernel))
	w.include("buckets", "segments")
	phases := w.declareLocalTally()
	w.main(func() {
		w.clearLocalTables()
		w.line("let line = group / u.pieces_across;\nlet bucket = group %% u.pieces_across;")
		for _, phase := range phases {
			w.eachDealtPoint(phase)
			w.line("workgroupBarrier();")
		}
		w.block("for (var entry = thread; entry < u.span; entry += THREADS)", func() {
			w.block("if key_in(bucket, entry) < u.items", func() {
				w.writeEntry("line / u.leaves", "line % u.leaves", "key_in(bucket, entry)", "entry")
			})
		})
	})
}

// eachDealtPoint calls a phase. A team takes the segments of four blocks at once, so that their loads overlap.
func (w *writer) eachDealtPoint(phase string) {
	w.block("for (var block = 4u * (thread >> u.team_shift); block < u.blocks_per_row; block += 4u * teams())", func() {
		w.line("var s = segments_of(line, block, bucket, thread);")
		w.block("for (; any(s.next < s.end); s.next += step_of_team())", func() {
			w.line("let points = points_at(s);")
			for k := range 4 {
				call := fmt.Sprintf("%s(entry_of(points[%d][0])%s);", phase, k, w.dealtValues(k))
				w.line("if s.next[%d] < s.end[%[1]d] { %s }", k, call)
			}
		})
	})
}

// dealtValues returns the arguments that follow the entry, for one of the points.
func (w *writer) dealtValues(point int) string {
	read := 0
	next := func() string {
		read++
		return fmt.Sprintf("points[%d][%d]", point, read)
	}
	return w.arguments(w.Sinks[0].Values[1:], func(v int) string {
		if resultType(w.Body, v) == ir.Double {
			return fmt.Sprintf("join(%s, %s)", next(), next())
		}
		return next()
	})
}
