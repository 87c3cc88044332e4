package tile

import (
	"unsafe"

	"github.com/millrace-go/millrace/backend/cpu/internal/handler"
)

const portablePanel = portableWords / PanelsPerTile

var portableRoutines = routines{
	floats:   PairKernels{summing(addProducts[float32]), summing(addDifferences[float32])},
	doubles:  PairKernels{summing(addProducts[float64]), summing(addDifferences[float64])},
	scores:   PairKernels{scoring(addProducts[float32]), scoring(addDifferences[float32])},
	integers: sumIntegers,
	transpose: [2]func(*handler.Transposition){
		func(t *handler.Transposition) { transposeValues[uint32](t) },
		func(t *handler.Transposition) { transposeValues[Pair](t) },
	},
	centre: centreLines,
	sift:   siftScores,
}

// after returns the place some bytes after a pointer.
func after[T, From any](p *From, bytes int) *T { return (*T)(unsafe.Add(unsafe.Pointer(p), bytes)) }

func transposeValues[V uint32 | Pair](t *handler.Transposition) {
	var value V
	size := int(unsafe.Sizeof(value))
	for line, start := range unsafe.Slice(t.Starts, 4*portableVector/size) {
		for group := range t.Groups {
			to, from := after[V](t.To, line*size+4*portableVector*group), after[V](t.From, 4*start+group*t.GroupStep)
			for k := range t.Quads * 4 * handler.QuadWords / size {
				*after[V](to, k*t.ToStep) = *after[V](from, k*size)
			}
		}
	}
}

func centreLines(c *handler.Centring) {
	width, length := c.Vectors*portableVector, (c.Vectors-1)*portableVector
	for _, counts := range unsafe.Slice(c.LastMask, portableVector) {
		length += int(counts & 1)
	}
	centre := unsafe.Slice(c.Centre, length)
	to, norms := unsafe.Slice(c.To, c.Lines*width), unsafe.Slice(c.Norms, c.Lines)
	for line := range norms {
		var norm float32
		for k, x := range unsafe.Slice(after[float32](c.From, line*c.FromStep), len(centre)) {
			x -= centre[k]
			to[line*width+k] = x
			norm += x * x
		}
		norms[line] = norm
	}
}

func siftScores(s *handler.Sifting) {
	scores, limits := unsafe.Slice(s.Scores, s.Runs*portablePanel), unsafe.Slice(s.Limits, portablePanel)
	marks := unsafe.Slice(s.Marks, (len(scores)+63)/64)
	clear(marks)
	for at, score := range scores {
		if !(score > limits[at%portablePanel]) {
			marks[at/64] |= 1 << (at % 64)
		}
	}
}
