package tile

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/millrace-go/millrace/backend/cpu/internal/handler"
	"github.com/millrace-go/millrace/wgsl/ir"
)

func TestCopyLines(t *testing.T) {
	onEachISA(t, func(t *testing.T, r *Routines) {
		const lines = 9
		for length := 1; length < 140; length += 3 {
			for _, step := range []int{0, length + 5} {
				src, got := randomBytes((lines-1)*step+length), make([]byte, lines*length+4*mostVectorWords)
				r.CopyLines(got, length, src, step, lines, length)
				for line := range lines {
					if !bytes.Equal(got[line*length:][:length], src[line*step:][:length]) {
						t.Fatalf("line %d of %d bytes, in steps of %d, is miscopied", line, length, step)
					}
				}
			}
		}
	})
}

func TestSpreadLines(t *testing.T) {
	onEachISA(t, func(t *testing.T, r *Routines) {
		const lines, step = 5, 3
		src := As[uint32](randomBytes(4 * lines * step))
		for size := 1; size <= 2; size++ {
			for length := 1; length < 40; length++ {
				var want []uint32
				for line := range lines {
					want = append(want, slices.Repeat(src[line*step:][:size], length)...)
				}
				got := make([]uint32, len(want)+mostVectorWords)
				if r.SpreadLines(got, src, step, size, lines, length*size); !slices.Equal(got[:len(want)], want) {
					t.Fatalf("got %x, want %x", got, want)
				}
			}
		}
	})
}

func TestFoldLines(t *testing.T) {
	onEachISA(t, func(t *testing.T, r *Routines) {
		for _, h := range handler.Folds() {
			for laneWords := h.Format.Words(); laneWords <= 2; laneWords++ {
				for _, length := range []int{1, 2, 3, 4, 7, 8, 9, 16, 17, 40, 300} {
					f := Folded{Op: h.Op, Type: h.Primitive().In, LaneWords: laneWords, Length: length}
					f.Lines, f.LineStep = min(83, testLanes/(length+1)), length+1
					checkFoldLines(t, r, &f)
				}
			}
		}
	})
}

func checkFoldLines(t *testing.T, r *Routines, f *Folded) {
	var b ir.Builder
	plain := b.Func(b.Param(f.Type, 0))
	values := trial{t: f.Type, output: Output{Op: f.Op}}.inputs(rand.New(rand.NewPCG(1, 2)), plain)
	f.Words = inMemory(values[:(f.Lines-1)*f.LineStep+f.Length], f.Type, f.LaneWords)
	size := f.Type.Words()
	totals := make([]uint32, f.Lines*size+r.ISA.VectorWords)
	r.FoldLines(totals, f)
	for line := range f.Lines {
		want := values[line*f.LineStep]
		for _, x := range values[line*f.LineStep:][1:f.Length] {
			want = f.Op.On(f.Type).Eval(want, x)
		}
		if got := PairAt(totals[line*size:][:size]).Bits(size); !agree(plain)(got, want) {
			t.Fatalf("%v of %d %vs, in lanes of %d: line %d gives %x, want %x",
				f.Op, f.Length, f.Type, f.LaneWords, line, got, want)
		}
	}
}
