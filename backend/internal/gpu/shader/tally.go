package shader

import (
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// A tally uses integer atomics alone, so that no order of threads changes a bit.
// Floats take two phases: one finds each group's largest magnitude, and one adds them
// up as fixed point on that scale. See tally.wgsl. Rows that share their keys go by sections instead.

type tallyKind int

// The kinds. Each is also the number of words in an entry of its tables.
const (
	ofCounts tallyKind = 1 + iota
	ofIntegers
	ofFloats
	ofDoubles
)

func tallyKindOf(k *fuse.Kernel) tallyKind {
	switch sink := &k.Sinks[0]; {
	case len(sink.Values) == 1:
		return ofCounts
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

// file names the one that has its phases and cell_of, which gives the cells of an item.
func (k tallyKind) file() string {
	switch k {
	case ofFloats:
		return "tally_floats"
	case ofDoubles:
		return "tally_doubles"
	}
	return "tally_integers"
}

// phases returns the functions that each point calls, in order.
func (k tallyKind) phases(signed bool) []string {
	switch {
	case k == ofCounts:
		return []string{"add_count"}
	case k != ofIntegers:
		return []string{"note_size", "add_term"}
	case signed:
		return []string{"add_signed"}
	}
	return []string{"add_unsigned"}
}

// planTally keeps the tables in workgroup memory if they fit.
func (p *planner) planTally() {
	kind, room := tallyKindOf(p.Kernel), min(p.WorkgroupBytes, 48<<10)/4
	size := p.w.Items * int(kind)
	if p.suitsSections(size <= room) {
		p.planSections()
		return
	}
	if size <= room {
		t := p.teamFor(max(p.w.Leaf/threads*8, fuse.MaxChain))
		t.size = max(t.size, threads/floorPow2(room/size))
		l := t.launch(p, tallyingLocally)
		l.variant.tallyKind, l.variant.isLarge = kind, p.isLarge()
		l.variant.tableWords = min(max(ceilPow2(size*threads/t.size), 1024), room)
		// Few workgroups with tables fit a processor, so each needs more threads to keep it busy.
		p.widen(&l, t, fuse.MaxChain)
		p.launchKernel(l, p.w.Outputs...)
		return
	}

	entries := p.w.Rows * p.leaves * p.w.Items
	tables := p.scratch(entries * int(kind))
	own := []Binding{writing(tables)}
	p.clear(tables)
	for phase := range kind.phases(false) {
		l := p.spread(tallyingGlobally)
		l.variant.tallyKind, l.variant.tallyPhase, l.own = kind, phase, own
		p.launchKernel(l)
	}
	out, start := p.bind(p.w.Outputs[0].View)
	words := kind.cell().Words()
	p.launchFixed(launch{
		schedule: unpacking,
		variant:  variant{tallyKind: kind},
		groups:   ceilDiv(entries, threads),
		args:     args{count: entries, start: start / words, rowStride: p.w.Outputs[0].Row / words},
		own:      []Binding{writing(tables), writing(out)},
	})
}

// tallyPoint calls a phase if the point has a group. The table of its leaf starts at entry `base`.
func (w *writer) tallyPoint(phase string) {
	values := w.Sinks[0].Values
	group, last := values[0], values[len(values)-1]
	w.line("if values.m%d < u.items { %s(base + values.m%[1]d, values.m%[3]d); }", group, phase, last)
}

func (w *writer) declareTally() (phases []string) {
	w.include("tally", w.tallyKind.file())
	return w.tallyKind.phases(w.Sinks[0].Signed)
}

func (w *writer) tallyLocally() {
	w.declare(1)
	w.include("team", "write_entry")
	w.line("var<workgroup> tables: array<atomic<u32>, %d>;", w.tableWords)
	phases := w.declareTally()
	w.main(func() {
		w.line("for (var k = thread; k < %du; k += THREADS) { atomicStore(&tables[k], 0u); }", w.tableWords)
		w.line("workgroupBarrier();")
		w.line("let place = place_of(group, thread);\nlet row = place.row;\nlet end = place.end;")
		w.line("let base = place.team * u.items;")
		for _, phase := range phases {
			w.block("", func() {
				w.line("var col = place.start + place.member * %du;", w.run)
				w.line("let stride = team_size() * %du;", w.run)
				w.tallyShare(func(spot) { w.tallyPoint(phase) })
			})
			w.line("workgroupBarrier();")
		}
		w.block("for (var key = place.member; key < u.items && place.start < end; key += team_size())", func() {
			w.line("write_entry(%s, base + key);", w.itemAt(0, "row", "place.leaf * u.items + key"))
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
			w.line("let base = (row * u.leaves + col / u.leaf) * u.items;")
			w.columns(func(spot) { w.tallyPoint(phase) })
		})
	})
}

func (w *writer) unpackTables() {
	if w.tallyKind == ofDoubles {
		w.line("%s\n%s", w.device.features().Support(), w.device.features().DoubleSupport())
	}
	fixed("tally", w.tallyKind.file(), "write_entry", "unpack_tables")(w)
}
