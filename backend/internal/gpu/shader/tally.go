package shader

import (
	"fmt"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// A tally uses integer atomics alone, so that no order of threads changes a bit. So does a Combine.
// Floats take two phases: one finds each group's largest magnitude, and one adds them
// up as fixed point on that scale. See tally.wgsl. Rows that share their keys go by sections instead.

type tallyKind int

const (
	ofCounts tallyKind = iota
	ofIntegers
	ofLongIntegers
	ofFloats
	ofDoubles
	ofGreatest
	ofStates // of a Combine
)

var tallyKinds = [...]struct {
	entryWords int
	// file has the phases, which each point calls in turn, and cell_of, which gives the cells of an item.
	file   string
	phases []string
	// Sections are added up in the type sum, whose functions are in sumFile.
	sum, sumFile string
}{
	ofCounts:       {1, "tally_integers", []string{"add_count"}, "", ""},
	ofIntegers:     {2, "tally_integers", []string{"add_integer"}, "vec2u", "sums_integers"},
	ofLongIntegers: {3, "tally_integers", []string{"add_long"}, "vec4u", "sums_long_integers"},
	ofFloats:       {3, "tally_floats", []string{"note_size", "add_term"}, "f32", "sums_floats"},
	ofDoubles:      {4, "tally_doubles", []string{"note_size", "add_term"}, "f64", "sums_doubles"},
	ofGreatest:     {1, "tally_greatest", []string{"raise_word"}, "", ""},
	ofStates:       {1, "tally_states", []string{"add_state"}, "", ""}, // and the words of the state
}

func tallyKindOf(k *fuse.Kernel) tallyKind {
	switch sink := &k.Sinks[0]; {
	case sink.Kind == fuse.Combine:
		return ofStates
	case sink.Greatest:
		return ofGreatest
	case len(sink.Values) == 1:
		return ofCounts
	case len(sink.Values) == 3:
		return ofLongIntegers
	case outputCell(k, 0) == ir.Double:
		return ofDoubles
	case sink.Words == 2:
		return ofIntegers
	}
	return ofFloats
}

// cell is that of the output.
func (k tallyKind) cell() ir.Type {
	if k == ofDoubles {
		return ir.Double
	}
	return ir.Word
}

// entryWords is the size of a group's entry in a table.
func entryWords(k *fuse.Kernel) int {
	words := tallyKinds[tallyKindOf(k)].entryWords
	if acc := k.Sinks[0].Acc; acc != nil {
		words += len(acc.Identity)
	}
	return words
}

// busyThreads keep a large GPU busy.
const busyThreads = 1 << 16

// planTally keeps the tables in workgroup memory if it can. A table that is too large is cut into slices, each
// with a workgroup that reads the whole leaf. If those would be many, the points are dealt out first.
func (p *planner) planTally() {
	const mostSlices, leastGroups = 3, 24
	room := min(p.WorkgroupBytes, 48<<10) / 4
	slices := ceilDiv(p.w.Items, room/entryWords(p.Kernel))
	switch {
	case p.suitsSections(slices == 1):
		p.planSections()
	case slices == 1, slices <= mostSlices && isLight(p.Kernel) && slices*p.leaves*p.w.Rows >= leastGroups:
		p.planLocalTally(slices, room)
	case p.planDealing(room):
	default:
		p.planGlobalTally()
	}
}

func (p *planner) planLocalTally(slices, room int) {
	span := ceilDiv(p.w.Items, slices)
	size := span * entryWords(p.Kernel)
	t := p.teamFor(max(p.w.Leaf/threads*8, fuse.MaxChain))
	busy := min(busyThreads/(p.w.Rows*p.leaves), min(p.w.Leaf, p.w.Cols)/p.run, threads)
	t.size = max(t.size, threads/floorPow2(room/size), floorPow2(busy))
	l := t.launch(p, tallyingLocally)
	l.groups, l.args.piecesAcross, l.args.span = l.groups*slices, slices, span
	l.variant.isLarge = p.isLarge()
	l.variant.tableWords = min(max(ceilPow2(size*threads/t.size), 1024), room)
	// Few workgroups with tables fit a processor, so each needs more threads to keep it busy.
	p.widen(&l, t, fuse.MaxChain)
	p.launchKernel(l, p.w.Outputs...)
}

func (p *planner) planGlobalTally() {
	entries := p.w.Rows * p.leaves * p.w.Items
	tables := p.scratch(entries * entryWords(p.Kernel))
	own := []Binding{writing(tables)}
	p.clear(tables)
	for phase := range tallyKinds[tallyKindOf(p.Kernel)].phases {
		l := p.spread(tallyingGlobally)
		l.variant.tallyPhase, l.own = phase, own
		p.launchKernel(l)
	}
	unpack := launch{schedule: unpacking, groups: ceilDiv(entries, threads), args: args{count: entries}, own: own}
	d := p.launchKernel(unpack, p.w.Outputs...)
	d.Work, d.IsGuess = float64(entries), false
}

// tallyPoint calls a phase if the point has one of `span` groups from `first_group` on. Their entries start at `base`.
func (w *writer) tallyPoint(phase string) {
	values := w.Sinks[0].Values
	w.line("let key = %s - first_group;", member("values", values[0]))
	w.line("if key < span { %s(base + key%s); }", phase, w.arguments(values[1:], members("values")))
}

func (w *writer) declareTally() (phases []string) {
	kind := tallyKindOf(w.Kernel)
	w.line("const ENTRY_WORDS = %du;\nconst IS_SIGNED = %t;", entryWords(w.Kernel), w.Sinks[0].Signed)
	w.include("tally", tallyKinds[kind].file)
	if kind == ofStates {
		w.declareStateEntries()
	}
	return tallyKinds[kind].phases
}

// writeEntry writes the item of a group.
func (w *writer) writeEntry(row, leaf, group, entry string) {
	w.line("let item = %s;", w.itemAt(0, row, leaf+" * u.items + "+group))
	for c := range w.Sinks[0].Words / outputCell(w.Kernel, 0).Words() {
		cell := fmt.Sprintf("cell_of(%s, %du)", entry, c)
		if w.Kind() == fuse.Combine {
			cell = w.stateCellOf(group, entry, c)
		}
		w.line("write0(item + %du, %s);", c, cell)
	}
}

func (w *writer) declareLocalTally() (phases []string) {
	w.line("var<workgroup> tables: array<atomic<u32>, %d>;", w.tableWords)
	return w.declareTally()
}

func (w *writer) clearLocalTables() {
	w.line("for (var k = thread; k < %du; k += THREADS) { atomicStore(&tables[k], 0u); }", w.tableWords)
	w.line("workgroupBarrier();")
}

func (w *writer) tallyLocally() {
	w.declare(1)
	w.include("team")
	phases := w.declareLocalTally()
	w.main(func() {
		w.clearLocalTables()
		w.line("let place = place_of(group / u.pieces_across, thread);\nlet row = place.row;\nlet end = place.end;")
		w.line("let first_group = group %% u.pieces_across * u.span;\nlet span = min(u.span, u.items - first_group);")
		w.line("let base = place.team * u.span;")
		for _, phase := range phases {
			w.block("", func() {
				w.line("var col = place.start + place.member * %du;", w.run)
				w.line("let stride = team_size() * %du;", w.run)
				w.tallyShare(func(spot) { w.tallyPoint(phase) })
			})
			w.line("workgroupBarrier();")
		}
		w.block("for (var key = place.member; key < span && place.start < end; key += team_size())", func() {
			w.writeEntry("row", "place.leaf", "first_group + key", "base + key")
		})
	})
}

// tallyShare takes all of a thread's runs.
func (w *writer) tallyShare(use func(spot)) {
	inOrder := func(column func(n int)) {
		for n := range bulkRuns * w.run {
			column(n)
		}
	}
	if w.hasBulk() {
		w.block("while "+w.areWhole(), func() { w.bulk(use, inOrder) })
	}
	w.block("for (; col < end; col += stride)", func() { w.columns(use) })
}

func (w *writer) tallyGlobally() {
	w.declare(0)
	w.storage("tables", "atomic<u32>", true)
	phase := w.declareTally()[w.tallyPhase]
	w.main(func() {
		w.eachSpread(func() {
			w.line("let first_group = 0u;\nlet span = u.items;\nlet base = (row * u.leaves + col / u.leaf) * u.items;")
			w.columns(func(spot) { w.tallyPoint(phase) })
		})
	})
}

// unpackTables writes u.count entries as items.
func (w *writer) unpackTables() {
	w.declare(1)
	w.storage("tables", "atomic<u32>", true)
	w.declareTally()
	w.main(func() {
		w.line("let entry = group * THREADS + thread;\nif entry >= u.count { return; }\nlet table = entry / u.items;")
		w.writeEntry("table / u.leaves", "table % u.leaves", "entry % u.items", "entry")
	})
}
