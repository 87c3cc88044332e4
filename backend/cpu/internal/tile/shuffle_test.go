package tile

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/millrace-go/millrace/wgsl/ir"
)

func randomBytes(n int) []byte {
	memory := As[byte](make([]uint32, n/4+1))[:n]
	_, _ = rand.NewChaCha8([32]byte{byte(n)}).Read(memory)
	return memory
}

// copying returns a program that writes its parameters as one item.
func copying(isa *ISA, laneWords int, kind Param, types []ir.Type, itemBytes int) *Program {
	var b ir.Builder
	return Compile(isa, Spec{
		Func: b.Func(b.Params(0, types)...), Params: slices.Repeat([]Param{kind}, len(types)), LaneWords: laneWords,
		Outputs: slices.Repeat([]Output{{Streamed: itemBytes%3 == 0}}, len(types)),
		Items:   []Item{{Outputs: len(types), Bytes: itemBytes}},
	})
}

func eachMachine(test func(isa *ISA, laneWords int)) {
	for _, isa := range ISAs() {
		test(isa, 1)
		test(isa, 2)
	}
}

func TestLayouts(t *testing.T) {
	const tiles = 2
	eachMachine(func(isa *ISA, laneWords int) {
		for size := 1; size <= 4*laneWords; size *= 2 {
			valueType := ir.Word
			if size == 8 {
				valueType = ir.Double
			}
			valueBytes := 4 * valueType.Words()
			m := copying(isa, laneWords, Picked, []ir.Type{valueType}, valueBytes).NewMachine()
			for stride := 0; stride <= 72; stride += size {
				layout, step := Layout{Size: size, Stride: stride}, m.Lanes()*stride
				skew := stride % 7 * size
				in := randomBytes(skew + step + m.Span(layout) + m.Overshoot(layout))[skew:]
				got, want := make([]byte, tiles*m.Lanes()*valueBytes), make([]byte, tiles*m.Lanes()*valueBytes)
				for lane := range tiles * m.Lanes() {
					copy(want[lane*valueBytes:], in[lane*stride:][:size])
				}
				m.SetPicked(0, in, layout, step, tiles, Share{Parts: 1})
				m.SetOutput(0, got, m.Lanes()*valueBytes, tiles)
				if m.Run(tiles, never{}); !bytes.Equal(got, want) {
					t.Errorf("%s, lanes of %d words: %+v is misread", isa.Name, laneWords, layout)
				}
			}
		}
	})
}

func TestHalvesAreConvertedOnTheWay(t *testing.T) {
	var b ir.Builder
	tripled := b.Op(ir.FMul, b.Op(ir.FromHalf, b.Param(ir.Word, 0)), b.Float(3))
	f := b.Func(b.Op(ir.ToHalf, tripled), tripled)
	eachMachine(func(isa *ISA, laneWords int) {
		m := Compile(isa, Spec{
			Func: f, Params: []Param{Picked}, LaneWords: laneWords,
			Outputs: make([]Output, 2), Items: []Item{{Outputs: 1, Bytes: 2}},
		}).NewMachine()
		for _, spacing := range []int{1, 3} {
			halves := As[uint16](randomBytes(2*spacing*m.Lanes() + 4*isa.VectorWords))
			for k := range halves {
				halves[k] &^= 0x4000 // so that it is finite
			}
			rounded, floats := make([]uint16, m.Lanes()), make([]float32, isa.TileWords)
			m.SetPicked(0, As[byte](halves), Layout{Size: 2, Stride: 2 * spacing}, 0, 1, Share{})
			m.SetOutput(0, As[byte](rounded), 0, 1)
			m.SetOutput(1, As[byte](floats), 0, 1)
			m.Refresh()
			m.Run(1, never{})
			for lane, got := range rounded {
				want := 3 * float32(ir.Float.Value(ir.FromHalf.Primitive().Eval(uint64(halves[lane*spacing]), 0)))
				wantHalf := uint16(ir.ToHalf.Primitive().Eval(ir.Float.Bits(float64(want)), 0))
				if float := floats[lane*laneWords]; float != want || got != wantHalf {
					t.Fatalf("%s: lane %d has %v and %#x, want %v and %#x", isa.Name, lane, float, got, want, wantHalf)
				}
			}
		}
	})
}

func TestItems(t *testing.T) {
	const margin = 64
	r := rand.New(rand.NewPCG(1, 2))
	eachMachine(func(isa *ISA, laneWords int) {
		for itemBytes := 1; itemBytes <= 80; itemBytes++ {
			var types []ir.Type
			for 4*ir.Words(types) < itemBytes {
				types = append(types, []ir.Type{ir.Word, ir.Double}[r.IntN(laneWords)])
			}
			m := copying(isa, laneWords, Lanes, types, itemBytes).NewMachine()
			items := make([][]byte, m.Lanes())
			for k, fieldType := range types {
				field := randomBytes(4*isa.TileWords + k)
				for lane := 0; itemBytes < 4 && lane < m.Lanes(); lane++ {
					clear(field[4*laneWords*lane:][itemBytes:4])
				}
				m.SetTiles(k, As[uint32](field), 0, 1)
				for lane := range items {
					items[lane] = append(items[lane], field[4*laneWords*lane:][:4*fieldType.Words()]...)
				}
			}
			var want []byte
			for _, item := range items {
				want = append(want, item[:itemBytes]...)
			}
			got := As[byte](Aligned((len(want) + margin) / 4))
			m.SetOutput(0, got, 0, 1)
			if m.Run(1, never{}); !bytes.Equal(got, append(want, make([]byte, margin)...)) {
				t.Errorf("%s, lanes of %d words: %d bytes of %v are miswritten", isa.Name, laneWords, itemBytes, types)
			}
		}
	})
}
