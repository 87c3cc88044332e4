package cpu

import "github.com/millrace-go/millrace/backend/cpu/internal/tile"

func scatter(dst []uint32, stride int, src []uint32) {
	if stride == 1 {
		copy(dst, src)
		return
	}
	for k, word := range src {
		dst[k*stride] = word
	}
}

// gatherTiles copies src[l*laneStride + t*tileStride] to lane l of tile t in dst, whose
// tiles have width lanes.
func gatherTiles(dst []uint32, width int, src []uint32, laneStride, tileStride, lanes, tiles int) {
	done := 0
	if tileStride == 1 && laneStride > 1 {
		done = lanes &^ 3
		for l := 0; l < done; l += 4 {
			transposeFour(dst[l:], width, src[l*laneStride:], laneStride, tiles)
		}
	}
	for t := 0; t < tiles && done < lanes; t++ {
		to, from := dst[t*width:][:width], src[t*tileStride:]
		if laneStride == 1 {
			copy(to[:lanes], from)
		} else {
			for l := done; l < lanes; l++ {
				to[l] = from[l*laneStride]
			}
		}
	}
}

// padTiles repeats the last of the given lanes through the rest of each tile.
func padTiles(block []uint32, width, lanes, tiles int) {
	for t := 0; t < tiles && lanes < width; t++ {
		words := block[t*width:][:width]
		tile.Fill(words[lanes:], words[lanes-1])
	}
}

// transposeFour reads four lanes at once, each in the order of memory.
func transposeFour(dst []uint32, width int, src []uint32, stride, tiles int) {
	a, b, c, d := src[:tiles], src[stride:][:tiles], src[2*stride:][:tiles], src[3*stride:][:tiles]
	for t := range a {
		to := (*[4]uint32)(dst[t*width:])
		to[0], to[1], to[2], to[3] = a[t], b[t], c[t], d[t]
	}
}
