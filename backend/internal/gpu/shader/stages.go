package shader

import (
	"fmt"
	"slices"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// A team loads a row into its registers, and takes it through all stages. After a fold along the row, every member
// has the state. For a fold across rows a workgroup takes a leaf, and each thread keeps a state for each of
// its columns.

// stager writes a kernel with stages. Its writer has all sinks, of which the first are written.
type stager struct {
	*writer
	written int
	bodies  []*ir.Func
	slots   exchange
	// keepsOrder says that each member has adjacent runs, since some fold does not commute.
	keepsOrder bool
}

func (w *writer) stages() {
	if w.Stages == nil {
		w.Kernel = asOneStage(*w.Kernel)
	}
	s := &stager{writer: w, written: len(w.Sinks)}
	for _, stage := range w.Stages {
		s.bodies = append(s.bodies, stage.Body(w.Kernel))
	}
	all := *w.Kernel
	all.Sinks, all.Unwritten = w.AllSinks(), nil
	w.Kernel = &all
	w.eachFold(func(_ int, acc *fuse.Accumulator) { s.keepsOrder = s.keepsOrder || !acc.Commutes })

	w.declare(s.written)
	for n, body := range s.bodies {
		w.function(body, signature{
			name: fmt.Sprint("stage", n), params: []string{"row: u32", "col: u32"}, results: "Values",
			handed: s.handedTo(n), place: "row, col, 0u",
		})
	}
	s.slots = w.declareExchange(w.groupSize(), w.device.WorkgroupBytes)
	w.main(func() {
		w.line("let member = thread %% %du;\nlet end = u.cols;", w.holding.team())
		w.line("let first = group * u.span + thread / %du;", w.holding.team())
		w.line("let last = min((group + 1u) * u.span, u.rows) - 1u;")
		if slices.ContainsFunc(w.Sinks, isAcross) {
			s.foldAcross()
		} else {
			s.takeRow("first")
		}
	})
}

// handedTo returns the inputs of a stage that lie in registers.
func (s *stager) handedTo(stage int) (inputs []int) {
	for _, n := range s.bodies[stage].Nodes {
		if k := int(n.Imm); n.Op == ir.Input && (s.isLoadedAhead(k) || s.Inputs[k].Kind == fuse.Held) {
			inputs = append(inputs, k)
		}
	}
	return inputs
}

// start returns the expression for the first column of one of the member's runs.
func (s *stager) start(run int) string {
	if s.keepsOrder {
		return fmt.Sprintf("(member * %du + %du)", s.holding.runs*s.run, run*s.run)
	}
	return fmt.Sprintf("(member * %du + %du)", s.run, run*s.holding.team()*s.run)
}

// takeRow does all stages. A team past the last row repeats that, and writes nothing.
func (s *stager) takeRow(number string) {
	s.line("let is_own = %s <= last;\nlet row = min(%[1]s, last);", number)
	isLoaded := map[int]bool{}
	for n, stage := range s.Stages {
		for _, k := range s.handedTo(n) {
			for run := 0; run < s.holding.runs && s.isLoadedAhead(k) && !isLoaded[k]; run++ {
				s.line("let loaded%d_%d = run%[2]d(row, %s);", run, k, s.withinEnd(s.start(run)))
			}
			isLoaded[k] = true
		}
		switch stage.Span {
		case fuse.AlongRows:
			s.goAlong(n)
		case fuse.OncePerRow:
			s.line("let once%d = %s;", n, s.call(n, "0u", 0, 0))
			s.raise(n, fmt.Sprint("once", n))
			for _, sink := range stage.Sinks {
				values := func(j int) string { return member(fmt.Sprint("once", n), s.Sinks[sink].Values[j]) }
				s.hold(sink, s.itemAt(sink, "0u", "row"), values)
			}
		default:
			s.stepAcross(n)
		}
	}
}

// call returns the expression for the values of a stage in column j of a run.
func (s *stager) call(stage int, col string, run, j int) string {
	return fmt.Sprintf("stage%d(row, %s%s)", stage, col, s.arguments(s.handedTo(stage), func(k int) string {
		if s.Inputs[k].Kind == fuse.Held {
			return s.held(&s.Inputs[k])
		}
		return fmt.Sprintf("loaded%d_%d[%d]", run, k, j)
	}))
}

func (s *stager) raise(stage int, values string) {
	if faults := s.Stages[stage].Faults; faults != fuse.NoFaults {
		s.line("raise(%s);", member(values, faults))
	}
}

// eachColumn evaluates those of a run. For each, use finds `values`.
func (s *stager) eachColumn(stage, run int, use func(j int)) {
	for j := range s.run {
		col := fmt.Sprintf("%s + %du", s.start(run), j)
		head := "if " + col + " < end"
		if run < s.holding.runs-1 && !s.keepsOrder {
			head = ""
		}
		s.block(head, func() {
			s.line("let values = %s;", s.call(stage, col, run, j))
			s.raise(stage, "values")
			use(j)
		})
	}
}

// hold keeps the row's item of a sink in cells, and writes it if it has an output.
func (s *stager) hold(sink int, at string, values item) {
	for c, cell := range s.cells(sink, values) {
		s.line("let held%d_%d = %s;", sink, c, cell)
	}
	if sink < s.written {
		s.block("if is_own && member == 0u", func() { s.writeItem(sink, at, values) })
	}
}

// held returns the expression for an input, whose type need not be that of the cells.
func (s *stager) held(in *fuse.Input) string {
	cell := func(c int) string { return fmt.Sprintf("held%d_%d", in.From, c) }
	switch hasDoubles := outputCell(s.Kernel, in.From) == ir.Double; {
	case hasDoubles && in.Type != ir.Double:
		return fmt.Sprintf("words_of(%s)[%d]", cell(in.Word/2), in.Word%2)
	case hasDoubles:
		return cell(in.Word / 2)
	case in.Type == ir.Double:
		return fmt.Sprintf("join(%s, %s)", cell(in.Word), cell(in.Word+1))
	}
	return cell(in.Word)
}

// sinksOf returns those of a stage that have some kind.
func (s *stager) sinksOf(stage int, kind fuse.SinkKind) []int {
	return slices.DeleteFunc(slices.Clone(s.Stages[stage].Sinks), func(n int) bool { return s.Sinks[n].Kind != kind })
}

func (s *stager) goAlong(stage int) {
	folds := s.sinksOf(stage, fuse.Fold)
	states := s.startChains(folds)
	s.inChains(states, 0, s.holding.runs, s.chain/s.run, func(run int, into chains) {
		s.block("", func() { s.takeRun(stage, run, into) })
	})
	for _, state := range states {
		n, total := state.sink, state.name
		s.mergeAmong(n, total, 1, s.holding.team())
		s.hold(n, s.itemAt(n, "row", "0u"), s.finished(n, total))
	}
}

func (s *stager) takeRun(stage, run int, into chains) {
	stores := s.sinksOf(stage, fuse.Store)
	s.line("let col = %s;", s.start(run))
	for _, n := range stores {
		s.startRun(n, "row")
	}
	s.eachColumn(stage, run, func(j int) {
		for _, state := range into {
			s.line("%s = step%d(%[1]s, values);", state.name, state.sink)
		}
		for _, n := range stores {
			s.block("if is_own", func() { s.addToRun(n, j, results(s.Sinks[n].Values)) })
		}
	})
	for _, n := range stores {
		s.block("if is_own", func() { s.endRun(n) })
	}
}

// mergeAmong gives the merged state to all threads that differ only in the bits from one gap up to another.
// Both of two partners merge in the same order, and so have the same bits.
func (s *stager) mergeAmong(sink int, state string, from, to int) {
	loop := func(from, to int, meet func()) {
		if from >= to {
			return
		}
		s.block(fmt.Sprintf("for (var gap = %du; gap < %du; gap *= 2u)", from, to), func() {
			meet()
			s.line("let is_later = (thread & gap) != 0u;")
			s.line("%s = merge%d(%s, %s);", state, sink, s.chosen(sink, state, "other"), s.chosen(sink, "other", state))
		})
	}
	lanes := s.device.lanes()
	loop(from, min(to, lanes), func() { s.line("let other = %s;", s.shuffled(sink, state, "Xor", "gap")) })
	loop(max(from, lanes), to, func() {
		s.line("var other = %s();", stateType(sink))
		put := func(p part) { s.slots.put(p, "thread", state) }
		s.slots.pass(sink, put, func(p part, _ bool) { s.slots.get(p, "thread ^ gap", "other") })
		s.line("workgroupBarrier();")
	})
}

// chosen returns the expression for one of two states: the second for the later partner.
func (s *stager) chosen(sink int, first, second string) string {
	return fmt.Sprintf("%s(%s)", stateType(sink), listOf(len(s.Sinks[sink].Acc.Identity), func(k int) string {
		return fmt.Sprintf("select(%s, %s, is_later)", member(first, k), member(second, k))
	}))
}
