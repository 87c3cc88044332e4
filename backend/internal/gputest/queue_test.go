package gputest

import (
	"slices"
	"testing"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// adding is a kernel that adds a number to each word.
var adding = func() *fuse.Kernel {
	var b ir.Builder
	return &fuse.Kernel{
		Key:     "adding",
		Buffers: 1,
		Units:   []int{4},
		Inputs:  []fuse.Input{{Kind: fuse.Load, Type: ir.Word, Col: fuse.Unit}, {Kind: fuse.Uniform, Type: ir.Word}},
		Body:    b.Func(b.Op(ir.Add, b.Input(ir.Word, 0), b.Input(ir.Word, 1))),
		Sinks:   []fuse.Sink{{Kind: fuse.Store, Values: []int{0}, Words: 1}},
		Cost:    1,
	}
}()

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// loop drives a queue as an iteration does: each turn makes a new state and frees the old.
type loop struct {
	queue  backend.Queue
	window backend.Window
}

func startLoop(t testing.TB, b *Backend, start []uint32) *loop {
	q, err := b.Begin(t.Context())
	must(t, err)
	state, err := q.Borrow(start)
	must(t, err)
	n := len(start)
	l := &loop{q, backend.Window{
		Rows: 1, Cols: n, AllRows: 1, RowCols: n, Leaf: n,
		Views:    []backend.View{{Buffer: state, Len: n}},
		Accesses: []backend.Access{{Col: 1}, {}},
		Outputs:  []backend.Output{{View: backend.View{Len: n}}},
	}}
	t.Cleanup(func() {
		q.Free(l.window.Views[0].Buffer)
		q.End()
	})
	return l
}

func (l *loop) turn(addend uint32) error {
	w := &l.window
	next, err := l.queue.Alloc(w.Cols)
	if err != nil {
		return err
	}
	w.Accesses[1].Offset, w.Outputs[0].Buffer = addend, next
	err = l.queue.Run(adding, w)
	l.queue.Free(w.Views[0].Buffer)
	w.Views[0].Buffer = next
	return err
}

func (l *loop) state(t testing.TB) []uint32 {
	words := make([]uint32, l.window.Cols)
	must(t, l.queue.Fetch(words, l.window.Views[0]))
	_, err := l.queue.Wait()
	must(t, err)
	return words
}

func TestTurnsReuseWhatTheyHaveMade(t *testing.T) { onEachDriver(t, testTurnsReuseWhatTheyHaveMade) }

func testTurnsReuseWhatTheyHaveMade(t *testing.T, open opener) {
	b := open(Options{})
	l := startLoop(t, b, []uint32{1, 2, 3, 4, 5})
	const turns = 3000 // whose uniforms fill their buffer more than twice
	for k := range uint32(turns) {
		must(t, l.turn(k))
	}
	const sum = turns * (turns - 1) / 2
	if got := l.state(t); !slices.Equal(got, []uint32{sum + 1, sum + 2, sum + 3, sum + 4, sum + 5}) {
		t.Errorf("the state is %v", got)
	}
	if objects, words := b.driver().Monitor().Objects.Load(), b.Storage(); objects > 24 || words > 3*64 {
		t.Errorf("the turns have taken %d objects and %d words", objects, words)
	}
}

func TestRecordingATurnAllocatesNothing(t *testing.T) {
	onEachDriver(t, testRecordingATurnAllocatesNothing)
}

func testRecordingATurnAllocatesNothing(t *testing.T, open opener) {
	l := startLoop(t, open(Options{}), make([]uint32, 100))
	const firstCommands, maxCommands = 16, 64 // in the first submission after a wait, and in any
	for range 2 * maxCommands {
		must(t, l.turn(1))
	}
	l.state(t)
	if allocations := testing.AllocsPerRun(firstCommands/2, func() { _ = l.turn(1) }); allocations > 0 {
		t.Errorf("a turn makes %v allocations", allocations)
	}
}

func BenchmarkTurn(b *testing.B) {
	for driverName, find := range drivers {
		for name, step := range map[string]uint32{"same uniforms": 0, "new uniforms": 1} {
			b.Run(driverName+"/"+name, func(b *testing.B) {
				l := startLoop(b, openerOf(b, find)(Options{}), make([]uint32, 16))
				b.ReportAllocs()
				for addend := uint32(0); b.Loop(); addend += step {
					if err := l.turn(addend); err != nil {
						b.Fatal(err)
					}
				}
				l.state(b)
			})
		}
	}
}
