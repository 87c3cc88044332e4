package shader

import (
	"fmt"
	"slices"

	"github.com/millrace-go/millrace/fuse"
)

func (p *planner) planFold() {
	const fewGroups = 32
	t := p.teamFor(maxPerThread)
	l := t.launch(p, folding)
	l.variant.isLarge = p.isLarge()
	// With so few workgroups, the time is that of one thread.
	isSparse := p.w.AllRows*ceilDiv(p.w.RowCols, p.w.Leaf) <= fewGroups && t.size == threads
	if isSparse && !isLight(p.Kernel) && 4*widestState(p.Kernel)*p.Threads <= p.WorkgroupBytes {
		p.widen(&l, t, 2)
	}
	p.launchKernel(l, p.w.Outputs...)
}

func (w *writer) eachFold(visit func(n int, acc *fuse.Accumulator)) {
	for n, sink := range w.Sinks {
		if sink.Kind == fuse.Fold {
			visit(n, sink.Acc)
		}
	}
}

// widestState is the most words in the state of any sink.
func widestState(k *fuse.Kernel) (words int) {
	for _, sink := range k.Sinks {
		if sink.Acc != nil {
			words = max(words, len(sink.Acc.Identity))
		}
	}
	return words
}

// declareExchange writes put_n and get_n, which pass states through slots in workgroup memory.
func (w *writer) declareExchange(slots int) {
	w.line("var<workgroup> exchange: array<array<u32, %d>, %d>;", slots, widestState(w.Kernel))
	for n, sink := range w.Sinks {
		if sink.Acc == nil {
			continue
		}
		w.block(fmt.Sprintf("fn put%d(slot: u32, state: %s)", n, w.stateType(n)), func() {
			for k := range sink.Acc.Identity {
				w.line("exchange[%d][slot] = state[%[1]d];", k)
			}
		})
		w.block(fmt.Sprintf("fn get%d(slot: u32) -> %s", n, w.stateType(n)), func() {
			w.line("var state: %s;", w.stateType(n))
			for k := range sink.Acc.Identity {
				w.line("state[%d] = exchange[%[1]d][slot];", k)
			}
			w.line("return state;")
		})
	}
}

// writeState writes the first words of a state, or its finish, as an item of sink n.
func (w *writer) writeState(n int, row, item, state string) {
	if acc := w.Sinks[n].Acc; acc != nil && acc.Finish != nil {
		w.line("let finished%d = finish%[1]d(%s);", n, state)
		state = fmt.Sprint("finished", n)
	}
	for k := range w.Sinks[n].Words {
		w.line("write%d(row%[1]d(%s) + (%s) * %du + %du, %s[%[5]d]);", n, row, item, w.Sinks[n].Words, k, state)
	}
}

// fold has a team for each leaf. Each member folds its share in short chains, and then the team merges as a tree.
func (w *writer) fold() {
	w.declare(len(w.Sinks))
	w.include("team")
	w.declareExchange(w.groupSize())
	commutes := true
	w.eachFold(func(_ int, acc *fuse.Accumulator) { commutes = commutes && acc.Commutes })
	run := width(w.Kernel)

	w.main(func() {
		w.line("let place = place_of(group, thread);\nlet row = place.row;")
		if commutes {
			w.line("let stride = team_size() * %du;\nvar col = place.start + place.member * %[1]du;", run)
			w.line("let end = place.end;")
		} else {
			w.line("let stride = %du;\nlet abreast = team_size() * stride;", run)
			w.line("let share = (place.end - place.start + abreast - 1u) / abreast * stride;")
			w.line("var col = place.start + place.member * share;\nlet end = min(col + share, place.end);")
		}
		w.eachFold(func(n int, _ *fuse.Accumulator) { w.line("var total%d = start%[1]d();", n) })
		if !slices.ContainsFunc(w.Sinks, func(s fuse.Sink) bool { return s.Kind == fuse.Store }) {
			w.bulk(w.step, w.chain)
		}
		w.block("while col < end", func() {
			w.chain(func() {
				w.block(fmt.Sprintf("for (var turn = 0u; turn < %du && col < end; turn++)", fuse.MaxChain/run), func() {
					w.columnsWithStores(func(int) { w.step() })
					w.line("col += stride;")
				})
			})
		})
		w.eachFold(func(n int, _ *fuse.Accumulator) { w.mergeTeam(n, commutes) })
	})
}

// chain gives each accumulator that rounds a fresh state for some steps, and merges that afterwards.
func (w *writer) chain(steps func()) {
	w.eachFold(func(n int, acc *fuse.Accumulator) {
		if acc.Rounds {
			w.line("var chain%d = start%[1]d();", n)
		}
	})
	steps()
	w.eachFold(func(n int, acc *fuse.Accumulator) {
		if acc.Rounds {
			w.line("total%d = merge%[1]d(total%[1]d, chain%[1]d);", n)
		}
	})
}

func (w *writer) step() {
	w.eachFold(func(n int, acc *fuse.Accumulator) {
		state := "total"
		if acc.Rounds {
			state = "chain"
		}
		w.line("%s%d = step%[2]d(%[1]s%[2]d, values);", state, n)
	})
}

// mergeTeam merges neighbours, which keeps the order. Where that is of no concern
// it merges halves, which lets whole warps rest.
func (w *writer) mergeTeam(n int, commutes bool) {
	loop, position := "for (var gap = 1u; gap < team_size(); gap *= 2u)", "place.member & (2u * gap - 1u)"
	if commutes {
		loop, position = "for (var gap = team_size() / 2u; gap > 0u; gap /= 2u)", "place.member & ~(gap - 1u)"
	}
	w.block(loop, func() {
		w.line("let position = %s;", position)
		w.line("if position == gap { put%d(thread, total%[1]d); }\nworkgroupBarrier();", n)
		w.line("if position == 0u { total%d = merge%[1]d(total%[1]d, get%[1]d(thread + gap * place.spacing)); }", n)
	})
	w.block("if place.member == 0u && place.start < place.end", func() {
		w.writeState(n, "row", "place.leaf", fmt.Sprint("total", n))
	})
	w.line("workgroupBarrier();")
}
