package shader

import (
	"fmt"
	"slices"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl/emit"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// A sieve is a compaction in one pass: a scan that counts. The items of a leaf wait in workgroup memory,
// without gaps, until it is known how many come before them.

// sieveWords is the workgroup memory for those, for each column of a round.
const sieveWords = 4

// counting is the accumulator of that scan.
var counting = func() *fuse.Accumulator {
	var b ir.Builder
	sum := b.Func(b.Op(ir.Add, b.Param(ir.Word, 0), b.Param(ir.Word, 1)))
	return &fuse.Accumulator{Identity: []uint64{0}, Step: sum, Merge: sum}
}()

// keptValues returns the results of the body that make up the items, and the words that they take.
func keptValues(k *fuse.Kernel) (values []int, words int) {
	for _, sink := range k.Sinks {
		for _, v := range sink.Values[1:] {
			values, words = append(values, v), words+resultType(k.Body, v).Words()
		}
	}
	return values, words
}

// suitsSieve asks that one pass save much reading. Otherwise two are better: the second reads and computes only
// what is kept, and both compile sooner.
func (p *planner) suitsSieve() bool {
	fewestCols := 1 << 22
	if p.Software { // so that tests can be short
		fewestCols = 1 << 16
	}
	if !p.hasOnePass() || p.w.RowCols < fewestCols || !isLight(p.Kernel) || p.Cost*usualRun > bulkCost {
		return false
	}
	_, words := keptValues(p.Kernel)
	return words <= sieveWords && 4*words <= p.ConditionBytes()
}

func (p *planner) planSieve() bool {
	if !p.suitsSieve() {
		return false
	}
	_, words := keptValues(p.Kernel)
	l := launch{schedule: sieving, variant: variant{rounds: sieveWords / ceilPow2(words)}}
	p.leaves = ceilDiv(p.w.Cols, l.variant.rounds*roundCols)
	count, start := p.bind(p.w.Count)
	l.own, l.args.start = []Binding{writing(count)}, start
	p.openLedger(&l, 1, 0)
	p.launchKernel(l, p.w.Outputs...)
	return true
}

// sifter writes a sieve.
type sifter struct {
	*writer
	values []int
}

func (w *writer) sieve() {
	counted := *w.Kernel
	counted.Sinks = slices.Clone(w.Sinks)
	counted.Sinks[0].Acc, w.Kernel = counting, &counted
	s := sifter{writer: w}
	s.values, _ = keptValues(w.Kernel)

	w.declare(len(w.Sinks))
	w.storage("count", "u32", true)
	w.include("sieve")
	for n, v := range s.values {
		w.line("var<workgroup> waiting%d: array<%s, %d>;", n, emit.Cell(resultType(w.Body, v)), w.rounds*roundCols)
	}
	w.declareExchange(threads/w.device.lanes(), w.device.WorkgroupBytes).declareLedger()
	w.main(func() {
		w.line("let row = 0u;\nlet end = u.cols;\nvar waiting = 0u;")
		w.relay(leafSteps{declare: s.declareItems, prepare: s.findItems, hold: s.holdItems, deliver: s.writeItems})
	})
}

func (s sifter) declareItems() { s.line("var marks = 0u;\nvar items: %s;", s.forEachColumn("Values")) }

func (s sifter) findItems() {
	isKept := member("values", s.Sinks[0].Values[0])
	s.evaluateRounds(func(_ string, columns func(use func(column string))) {
		columns(func(column string) { s.line("items[%s] = values;\nmarks |= %s << (%[1]s);", column, isKept) })
	})
	s.line("marks &= within_row(thread, leaf);\nruns = count_runs(thread, marks);")
}

func (s sifter) holdItems() {
	s.line("workgroupBarrier();\nwaiting = runs.total.m0;")
	s.eachRound(func(round string) {
		s.line("var place = runs.before[%s];", round)
		for j := range usualRun {
			column := fmt.Sprintf("%s * %du + %du", round, usualRun, j)
			s.block(fmt.Sprintf("if (marks & (1u << (%s))) != 0u", column), func() {
				for n, v := range s.values {
					s.line("waiting%d[place] = %s;", n, member("items["+column+"]", v))
				}
				s.line("place++;")
			})
		}
	})
}

// writeItems starts each subgroup at a line of the cache.
func (s sifter) writeItems() {
	s.line("let first = carry.m0;\nlet last = first + waiting;")
	s.block("for (var place = (first & ~31u) + thread; place < last; place += THREADS)", func() {
		s.block("if place >= first", s.writeWaiting)
	})
	s.line("if held == u.leaves - 1u && thread == 0u { count[u.start] = last; }")
}

func (s sifter) writeWaiting() {
	earlier := 0
	for n, sink := range s.Sinks {
		value := func(j int) string { return fmt.Sprintf("waiting%d[place - first]", earlier+j) }
		s.writeItem(n, s.itemAt(n, "0u", "place"), value)
		earlier += len(sink.Values[1:])
	}
}
