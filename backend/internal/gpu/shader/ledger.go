package shader

import (
	"fmt"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// In a scan of one pass, the workgroup of each leaf enters its total in a ledger, and finds those of
// earlier leaves there: see ledger.wgsl. Nothing promises that another workgroup makes progress.
// So one that has waited too long does the late leaf itself, and then starts again on its own.

// maxLevels is enough for 2^40 leaves.
const maxLevels = 5

// openLedger gives a launch a ledger for the window.
func (p *planner) openLedger(l *launch, leavesTrail bool) {
	const firstEntry = 64 // as in ledger.wgsl
	all := p.w.LeavesBefore + p.leaves
	if all == 1 && !leavesTrail {
		l.own = []Binding{writing(p.scratch(1))} // which is never touched
		return
	}
	words := sizeOfState(p.Sinks[0].Acc).bytes() / 4
	l.args.count, l.args.leavesBefore = words, p.w.LeavesBefore
	// Each level has room for whole families at both ends.
	l.args.levels, l.args.rowStride = log2(all)/log2(threads)+1, (ceilDiv(p.leaves, threads*threads)+2)*threads
	l.args.span = (l.args.levels-1)*l.args.rowStride + (ceilDiv(p.leaves, threads)+2)*threads
	l.own = []Binding{writing(p.scratch(firstEntry + 2*words*l.args.span))}
	p.clear(l.own[0])
}

// moveTrail copies between the ledger of a launch and a trail.
func (p *planner) moveTrail(s schedule, of launch, view backend.View) {
	trail, start := p.bind(view)
	trail.Writes, of.args.start = s == writingTrail, start
	p.launchFixed(launch{schedule: s, groups: of.args.levels, args: of.args, own: []Binding{of.own[0], trail}})
}

// declareLedger binds it, and writes take_leaf and look_back.
func (w *writer) declareLedger() {
	patience := 128        // tries
	if w.device.Software { // where a wait takes a processor from those that are waited for
		patience = 8
	}
	w.storage("ledger", "atomic<u32>", true)
	w.line("const PATIENCE = %du;", patience)
	w.include("ledger", "look_back")
	w.declareEntries()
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
