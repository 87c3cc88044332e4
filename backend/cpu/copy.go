package cpu

import (
	"unsafe"

	"github.com/millrace-go/millrace/backend/cpu/internal/tile"
)

// This file moves, one at a time, the values that the tile machine cannot reach.

// scatter copies items of some size, which are adjacent in src, to dst, where they lie stride bytes apart.
func scatter(dst []byte, stride int, src []byte, size int) {
	switch {
	case stride == size:
		copy(dst, src)
	case size == 4 || size == 8:
		copyValues(tile.As[uint32](dst), stride/4, tile.As[uint32](src), size/4, size/4)
	default:
		for k := range len(src) / size {
			copy(dst[k*stride:], src[k*size:][:size])
		}
	}
}

// copyValues copies the values of one or two words that start each lane of src to dst, stride words apart.
func copyValues(dst []uint32, stride int, src []uint32, laneWords, words int) {
	switch {
	case stride == words && laneWords == words:
		copy(dst, src)
	case words == 2:
		for k, value := range tile.As[tile.Pair](src) {
			*(*tile.Pair)(dst[k*stride:]) = value
		}
	case laneWords == 2:
		for k, lane := range tile.As[tile.Pair](src) {
			dst[k*stride] = lane[0]
		}
	default:
		for k, word := range src {
			dst[k*stride] = word
		}
	}
}

// grid is some lanes of some tiles, each of which has room for width lanes. In memory, lane l
// of tile t is the unit at l*laneStride + t*tileStride.
type grid struct{ lanes, tiles, width, laneStride, tileStride int }

type unsigned interface {
	uint8 | uint16 | uint32 | uint64
}

// gather copies units of some size to lanes of one or two words.
func (g *grid) gather(dst []uint32, laneWords int, src []byte, unit int) {
	switch {
	case unit == 8:
		gatherUnits(g, tile.As[uint64](dst), tile.As[uint64](src), 1)
	case laneWords == 2:
		gatherWords(g, tile.As[uint64](dst), src, unit, 1<<32+1)
	default:
		gatherWords(g, dst, src, unit, 1)
	}
}

func gatherWords[Lane unsigned](g *grid, dst []Lane, src []byte, unit int, repeat Lane) {
	switch unit {
	case 1:
		gatherUnits(g, dst, src, repeat)
	case 2:
		gatherUnits(g, dst, tile.As[uint16](src), repeat)
	default:
		gatherUnits(g, dst, tile.As[uint32](src), repeat)
	}
}

// gatherUnits multiplies each unit by repeat, which can put it in both words of a lane.
func gatherUnits[Lane, Unit unsigned](g *grid, dst []Lane, src []Unit, repeat Lane) {
	isPlain := unsafe.Sizeof(dst[0]) == unsafe.Sizeof(src[0])
	done, stride := 0, g.laneStride
	if g.tiles > 1 && g.tileStride < stride && g.tileStride > 0 {
		done = g.lanes &^ 3
		for l := 0; l < done; l += 4 {
			transposeFour(g, dst[l:], src[l*stride:], repeat)
		}
	}
	for t := 0; t < g.tiles && done < g.lanes; t++ {
		to, from := dst[t*g.width:][:g.lanes], src[t*g.tileStride:]
		if isPlain && stride == 1 {
			copy(to, tile.As[Lane](from))
			continue
		}
		for l := done; l < len(to); l++ {
			to[l] = Lane(from[l*stride]) * repeat
		}
	}
}

// transposeFour reads four lanes at once, each in the order of memory.
func transposeFour[Lane, Unit unsigned](g *grid, dst []Lane, src []Unit, repeat Lane) {
	if unsafe.Sizeof(dst[0]) == unsafe.Sizeof(src[0]) {
		repeat = 1 // which the compiler then knows
	}
	width, stride, step, span := g.width, g.laneStride, uint(g.tileStride), (g.tiles-1)*g.tileStride+1
	a, b, c, d := src[:span], src[stride:][:span], src[2*stride:][:span], src[3*stride:][:span]
	for at, t := uint(0), 0; at < uint(len(a)); at, t = at+step, t+width {
		to := (*[4]Lane)(dst[t:])
		to[0], to[1], to[2], to[3] = Lane(a[at])*repeat, Lane(b[at])*repeat, Lane(c[at])*repeat, Lane(d[at])*repeat
	}
}

// spread is gather for values that fill a lane and are the same in all.
func (g *grid) spread(dst []uint32, laneWords int, src []uint32) {
	for t := range g.tiles {
		value := tile.PairAt(src[t*g.tileStride*laneWords:][:laneWords])
		tile.FillPairs(dst[t*g.width*laneWords:][:g.lanes*laneWords], value)
	}
}

// count sets lanes of one or two words to their own addresses, from a start on.
func (g *grid) count(dst []uint32, laneWords, start int) {
	for t := range g.tiles {
		words := dst[t*g.width*laneWords:][:g.lanes*laneWords]
		for k := range words {
			words[k] = uint32(start + t*g.tileStride + k>>(laneWords-1)*g.laneStride)
		}
	}
}

// pad repeats the last lane through the rest of each tile.
func (g *grid) pad(block []uint32, laneWords int) {
	used, size := g.lanes*laneWords, g.width*laneWords
	for t := 0; t < g.tiles && used < size; t++ {
		words := block[t*size:][:size]
		tile.FillPairs(words[used:], tile.PairAt(words[used-laneWords:used]))
	}
}
