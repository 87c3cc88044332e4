package shader

import (
	"fmt"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// In a scan or a compaction of one pass, a workgroup enters the total of a leaf in a ledger, and finds those of
// earlier leaves there: see ledger.wgsl. Nothing promises that another workgroup makes progress.
// So one that has waited too long enters the late leaf itself, and then starts again on its own.

// maxLevels is enough for 2^40 leaves.
const maxLevels = 5

// hasOnePass reports whether the device has subgroups, and workgroup memory for a leaf.
func (d Device) hasOnePass() bool { return d.SubgroupSize > 1 && d.WorkgroupBytes >= 32<<10 }

// openLedger gives a launch a ledger for totals of so many words, and the workgroups that share its leaves.
func (p *planner) openLedger(l *launch, words, leavesBefore int) {
	const (
		firstEntry = 64   // as in ledger.wgsl
		fillsGPU   = 1024 // more workgroups than a large one runs at once
	)
	l.variant.hasLedger, l.groups = true, min(p.leaves, fillsGPU)
	if share := p.share(p.Kernel); share > 0 {
		l.groups = max(l.groups, ceilDiv(p.leaves, share))
	}
	l.args.count, l.args.leavesBefore = words, leavesBefore
	// Each level has room for whole families at both ends.
	l.args.levels = log2(leavesBefore+p.leaves)/log2(threads) + 1
	l.args.rowStride = (ceilDiv(p.leaves, threads*threads) + 2) * threads
	l.args.span = (l.args.levels-1)*l.args.rowStride + (ceilDiv(p.leaves, threads)+2)*threads
	ledger := writing(p.scratch(firstEntry + 2*words*l.args.span))
	l.own = append(l.own, ledger)
	p.clear(ledger)
}

// share is the most leaves for one workgroup, or 0 for any number.
// Those of a software device have few loop turns to give.
func (d Device) share(k *fuse.Kernel) int {
	switch {
	case !d.Software:
		return 0
	case k.Turns > 0:
		return 1
	}
	return 4
}

// moveTrail copies between the ledger of a launch and a trail.
func (p *planner) moveTrail(s schedule, of launch, view backend.View) {
	trail, start := p.bind(view)
	trail.Writes, of.args.start = s == writingTrail, start
	p.launchFixed(launch{schedule: s, groups: of.args.levels, args: of.args, own: []Binding{of.own[0], trail}})
}

// leafSteps write what a workgroup does with a leaf.
type leafSteps struct {
	// prepare sets `runs` for `leaf`, and the variables that declare adds. The last thread has runs.total.
	declare, prepare func()
	// hold puts those aside, and deliver writes the results of the leaf `held` from there, after `carry`.
	hold, deliver func()
}

// relay takes leaves until none is left. It looks back from each only when it has prepared the next. The
// totals before it have come by then, so that it does not wait for the slowest of their loads.
func (w *writer) relay(steps leafSteps) {
	w.line("var own = take_leaf(thread, 0u);\nvar taken = 1u;\nvar held = NONE;\nvar leaf = own;")
	w.block("loop", func() {
		w.line("var runs: Runs;")
		steps.declare()
		w.block("if leaf != NONE", func() {
			steps.prepare()
			w.line("if thread == LAST { enter_in(0u, leaf, runs.total); }")
		})
		w.block("if held != NONE", func() {
			w.line("let late = find_carry(thread, held);")
			w.line("if late != NONE || leaf != own { leaf = select(late, own, late == NONE); continue; }")
			steps.deliver()
		})
		w.line("if own == NONE { break; }")
		steps.hold()
		w.line("held = own;\nown = take_leaf(thread, taken);\ntaken++;\nleaf = own;")
	})
}

// declareLedger binds it, and writes the functions that relay calls. They take a slot for each subgroup.
func (e exchange) declareLedger() {
	patience := 128        // tries
	if e.device.Software { // where a wait takes a processor from those that are waited for
		patience = 8
	}
	e.storage("ledger", "atomic<u32>", true)
	e.line("const PATIENCE = %du;\nconst SHARE = %du;", patience, e.device.share(e.Kernel))
	e.include("ledger", "look_back")
	e.declareEntries()
	e.declareFoldThreads()
}

// declareFoldThreads writes fold_threads, which gives the last thread the merge of the states of all.
// Each subgroup merges its own, and hands that on to one of the last threads, until one state is left.
func (e exchange) declareFoldThreads() {
	lanes := e.device.lanes()
	mergeLanes := func(states int) {
		e.block(fmt.Sprintf("if from_last < %du", max(states, lanes)), func() {
			e.repeat("doubling", log2(min(states, lanes)), func(doubling string) {
				e.line("total = merge0(%s, total);", e.shuffled(0, "total", "Xor", "1u << "+doubling))
			})
		})
	}
	e.block("fn fold_threads(thread: u32, own: State0) -> State0", func() {
		e.line("let from_last = LAST - thread;\nvar total = own;")
		mergeLanes(threads)
		for states := threads / lanes; states > 1; states /= lanes {
			hasMerged := fmt.Sprintf("if from_last %% %du == 0u && from_last < %du", lanes, states*lanes)
			e.pass(0, func(p part) {
				e.block(hasMerged, func() { e.put(p, fmt.Sprintf("from_last / %du", lanes), "total") })
			}, func(p part, _ bool) {
				e.block(fmt.Sprintf("if from_last < %du", states), func() { e.get(p, "from_last", "total") })
			})
			e.line("workgroupBarrier();")
			mergeLanes(states)
		}
		e.line("return total;")
	})
}

// declareEntries writes enter(at, state) and entry_from(at).
func (w *writer) declareEntries() {
	var words, values []string
	for k, t := range w.Sinks[0].Acc.State() {
		value, word := member("state", k), func(n int) string { return fmt.Sprintf("word_from(halves%d)", n) }
		if n := len(words); t == ir.Double {
			words = append(words, "words_of("+value+").x", "words_of("+value+").y")
			values = append(values, fmt.Sprintf("join(%s, %s)", word(n), word(n+1)))
		} else {
			words, values = append(words, value), append(values, word(n))
		}
	}
	w.block("fn enter(at: u32, state: State0)", func() {
		for n, word := range words {
			w.line("enter_word(at, %du, %s);", n, word)
		}
	})
	w.line("struct Entry { state: State0, is_whole: bool }")
	w.block("fn entry_from(at: u32) -> Entry", func() {
		w.line("var in_all = WRITTEN;")
		for n := range words {
			w.line("let halves%d = halves_of(at, %[1]du);\nin_all &= halves%[1]d.x & halves%[1]d.y;", n)
		}
		w.line("return Entry(State0(%s), in_all != 0u);", listOf(len(values), func(k int) string { return values[k] }))
	})
}
