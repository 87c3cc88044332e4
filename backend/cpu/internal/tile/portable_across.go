package tile

import (
	"math"
	"unsafe"

	"github.com/millrace-go/millrace/backend/cpu/internal/handler"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// The handlers of the machine in plain Go that move values from lane to lane.

// portableState is that of a Fold or a Prefix. A vector is a pair here.
type portableState = [handler.StateVectors]Pair

func (c *call) acrossLanes(h handler.Handler, in *instruction, acc *words) {
	a := c.address(in.a)
	switch h.Kind {
	case handler.Gather:
		gather(h, acc, a)
	case handler.Count:
		counter := (*[2]uint32)(a)
		Fill(acc[:], counter[0]+counter[1]*uint32(c.tile))
	case handler.Compress:
		compress(h, c.entry(in.b), (*words)(a), acc)
	case handler.Prefix:
		prefix(h, (*portableState)(a), acc)
	case handler.Fold:
		fold(h, (*portableState)(a), acc)
	case handler.Pick:
		s := (*handler.Shuffle)(c.address(in.b))
		shuffle(acc, a, s, 0)
	case handler.PickHalves:
		shuffle(acc, a, (*handler.Shuffle)(c.address(in.b)), 0)
		evaluate(ir.FromHalf.Primitive(), acc, acc, acc)
	case handler.Pack:
		pack(a, (*handler.Shuffle)(c.address(in.b)), acc)
	case handler.StoreBytes:
		storeNarrow((*[portableWords]uint8)(a)[:], acc)
	case handler.StoreHalves:
		storeNarrow((*[portableWords]uint16)(a)[:], acc)
	case handler.RoundHalves:
		var halves words
		evaluate(ir.ToHalf.Primitive(), &halves, acc, acc)
		storeNarrow((*[portableWords]uint16)(a)[:], &halves)
	}
}

func storeNarrow[T uint8 | uint16](dst []T, acc *words) {
	for k, word := range acc {
		dst[k] = T(word)
	}
}

// valueWords is the size of a value in memory.
func valueWords(h handler.Handler) int {
	if h.Format == handler.Double {
		return 2
	}
	return 1
}

func gather(h handler.Handler, acc *words, table unsafe.Pointer) {
	size := valueWords(h)
	for k, index := range acc {
		acc[k] = *(*uint32)(unsafe.Add(table, 4*(int(index)*size+k&(size-1))))
	}
}

func compress(h handler.Handler, out *operand, values, mask *words) {
	at, stride := out.step, h.Format.Words()/valueWords(h)
	for k := 0; k < len(values); k += stride {
		*(*uint32)(unsafe.Add(out.at, at)) = values[k]
		at += int(mask[k] & 4)
	}
	out.step = at
}

func prefix(h handler.Handler, state *portableState, acc *words) {
	eval, size, laneWords := h.Primitive().Eval, valueWords(h), h.Format.Words()
	carry, total := state[handler.Total].Bits(size), state[handler.Identity].Bits(size)
	if h.Compensates() {
		total = state[handler.Lost].Bits(size)
	}
	var running Pair
	for k := 0; k < len(acc); k += laneWords {
		last := k + laneWords - 1
		total = eval(total, Pair{acc[k], acc[last]}.Bits(size))
		running = PairOf(eval(carry, total), size)
		acc[k], acc[last] = running[0], running[1]
	}
	state[handler.Total] = running
	if h.Compensates() {
		sum := Sum{total: math.Float64frombits(carry)}
		if sum.Add(math.Float64frombits(total)); math.IsNaN(sum.lost) {
			sum.lost = 0
		}
		As[float64](state[:])[handler.Lost] = sum.lost
	}
}

func fold(h handler.Handler, state *portableState, acc *words) {
	eval, total, sums := h.Primitive().Eval, &state[handler.Total], As[float64](state[:])
	switch {
	case h.Compensates():
		sum := Sum{sums[handler.Total], sums[handler.Lost]}
		for _, x := range As[float64](acc[:]) {
			sum.Add(x)
		}
		sums[handler.Total], sums[handler.Lost] = sum.total, sum.lost
	case h.Op == ir.FAdd:
		for _, x := range As[float32](acc[:]) {
			sums[handler.Total] += float64(x)
		}
	case h.Format == handler.Double:
		for _, x := range As[Pair](acc[:]) {
			*total = PairOf(eval(total.Bits(2), x.Bits(2)), 2)
		}
	default:
		for k, x := range acc {
			total[k%2] = uint32(eval(uint64(total[k%2]), uint64(x)))
		}
	}
}

// shuffle fills the accumulator by the moves of s from the first on, and returns the number of the last.
func shuffle(acc *words, source unsafe.Pointer, s *handler.Shuffle, first int) (last int) {
	clear(acc[:])
	for last = first; ; last++ {
		move := moveAt(s, last)
		if move.KeepsWords != 0 {
			moveUnits(acc[:], source, move, s.FromStep)
		} else {
			moveUnits(As[byte](acc[:]), source, move, s.FromStep)
		}
		if move.IsLast != 0 {
			return last
		}
	}
}

// moveUnits does a move a word or a byte at a time.
func moveUnits[Unit uint32 | byte](acc []Unit, source unsafe.Pointer, move *handler.Move, step int64) {
	size := int(unsafe.Sizeof(acc[0]))
	perVector := 4 * portableVector / size
	for unit := range perVector {
		position := move.Bytes[unit*size]
		if position == handler.Skip {
			continue
		}
		from := move.From + int64(4*move.Words[unit*size/4]) + int64(position%4)
		for at := unit; at < len(acc); at, from = at+perVector, from+step {
			acc[at] = *(*Unit)(unsafe.Add(source, from))
		}
	}
}

func moveAt(s *handler.Shuffle, k int) *handler.Move { return &unsafe.Slice(s.Moves, k+1)[k] }

func pack(dst unsafe.Pointer, s *handler.Shuffle, acc *words) {
	last := -1
	for range s.Parts {
		last = shuffle(acc, s.Fields, s, last+1)
		for v, vector := range As[[4 * portableVector]byte](acc[:]) {
			*(*[len(vector)]byte)(unsafe.Add(s.Items, moveAt(s, last).To+int64(v)*s.ToStep)) = vector
		}
	}
	copy(unsafe.Slice((*byte)(dst), s.ItemBytes), unsafe.Slice((*byte)(s.Items), s.ItemBytes))
}
