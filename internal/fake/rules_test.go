package fake

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl/ir"
)

const words = 8

// bench is a queue with two buffers, and a window that copies one to the other.
type bench struct {
	backend.Queue
	in, out backend.View
	kernel  *fuse.Kernel
	window  *backend.Window
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newBench(t *testing.T, d *Device) *bench {
	b := &bench{Queue: must(d.Begin(t.Context()))}
	b.in = backend.View{Buffer: must(b.Borrow([]uint32{1, 2, 3, 4, 5, 6, 7, 8})), Len: words}
	b.out = backend.View{Buffer: must(b.Alloc(words)), Len: words}
	var body ir.Builder
	b.kernel = &fuse.Kernel{
		Key: "copy", Buffers: 1, Units: []int{4}, Cost: 1, Body: body.Func(body.Input(ir.Word, 0)),
		Inputs: []fuse.Input{{Kind: fuse.Load, Type: ir.Word, Col: fuse.Unit}},
		Sinks:  []fuse.Sink{{Kind: fuse.Store, Values: []int{0}, Words: 1}},
	}
	b.window = &backend.Window{
		Rows: 1, Cols: words, AllRows: 1, RowCols: words, Leaf: words,
		Views: []backend.View{b.in}, Accesses: []backend.Access{{Col: 1}}, Outputs: []backend.Output{{View: b.out}},
	}
	return b
}

func (b *bench) run() error { return b.Run(b.kernel, b.window) }

func (b *bench) end() {
	b.Free(b.in.Buffer)
	b.Free(b.out.Buffer)
	b.End()
}

// aimToFetch replaces the output with one from AllocToFetch.
func (b *bench) aimToFetch() {
	b.Free(b.out.Buffer)
	b.out.Buffer = must(b.AllocToFetch(words))
	b.window.Outputs[0].View = b.out
}

func TestResultsArriveOnlyAtAWait(t *testing.T) {
	d := New(t, Options{})
	b, before, after := newBench(t, d), make([]uint32, words), make([]uint32, words)
	defer b.end()
	if err := errors.Join(b.Fetch(before, b.out), b.run(), b.Fetch(after, b.out)); err != nil || after[0] != garbage {
		t.Errorf("before the wait there is %v, and the error is %v", after, err)
	}
	must(b.Wait())
	if before[0] != garbage || !slices.Equal(after, []uint32{1, 2, 3, 4, 5, 6, 7, 8}) {
		t.Errorf("a new buffer holds %v, and the copy %v", before, after)
	}
	want := Counts{
		Calls: 7, Launches: 1, Waits: 1, PeakWords: 2 * words,
		Uploads: Transfers{1, words, words}, Downloads: Transfers{2, 2 * words, words},
	}
	if got := d.TakeCounts(); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestOnlyALackOfMemoryLeavesTheQueueWorking(t *testing.T) {
	d, broken := New(t, Options{MemoryWords: 2 * words}), errors.New("broken")
	b := newBench(t, d)
	defer b.end()
	if _, err := b.Alloc(1); !errors.Is(err, backend.ErrMemory) {
		t.Errorf("passing the budget gives %v", err)
	}
	d.FailCall(2, broken)
	for call, want := range []error{nil, broken, broken} {
		if err := b.run(); !errors.Is(err, want) {
			t.Errorf("call %d gives %v, want %v", call+1, err, want)
		}
	}
}

func TestBreachesAreCaught(t *testing.T) {
	dst := make([]uint32, words)
	for says, breach := range map[string]func(b *bench){
		"freed before":      func(b *bench) { b.Free(b.in.Buffer) },
		"after it was free": func(b *bench) { b.Free(b.in.Buffer); _ = b.run() },
		"have leaked":       func(b *bench) { t.Cleanup(must(b.Alloc(1)).Release) },
		"has ended":         func(b *bench) { b.End() },
		"in one buffer":     func(b *bench) { _ = b.Copy(b.in, b.in) },
		"a place for 7":     func(b *bench) { _ = b.Fetch(dst[1:], b.in) },
		"its buffer has 8":  func(b *bench) { b.window.Views[0].Offset++; _ = b.run() },
		"shares a buffer":   func(b *bench) { b.window.Outputs[0].View = b.in; _ = b.run() },
		"reaches unit 8":    func(b *bench) { b.window.Accesses[0].Offset++; _ = b.run() },
		"was made for":      func(b *bench) { b.window.Accesses[0].Col = 0; _ = b.run() },
		"writes 8 words":    func(b *bench) { b.window.Outputs[0].Len--; _ = b.run() },
		"the window is":     func(b *bench) { b.window.Cols = 0; _ = b.run() },
		"the limit is 7":    func(b *bench) { b.Queue.(*queue).device.limits.ViewWords = 7; _ = b.run() },
		"the limit is 1":    func(b *bench) { b.Queue.(*queue).device.limits.Buffers = 1; _ = b.run() },
		"Copy breaks":       func(b *bench) { b.aimToFetch(); _ = b.Copy(b.out, b.in) },
		"Run breaks":        func(b *bench) { b.aimToFetch(); _, _ = b.run(), b.run() },
		"Fetch breaks": func(b *bench) {
			b.aimToFetch()
			_, _, _ = b.run(), b.Fetch(dst, b.out), b.Fetch(dst, b.out)
		},
	} {
		d := New(t, Options{})
		b := newBench(t, d)
		breach(b)
		b.end()
		if err := d.Check(); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want %q", err, says)
		}
	}
}
