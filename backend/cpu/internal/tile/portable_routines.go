package tile

import (
	"unsafe"

	"github.com/millrace-go/millrace/backend/cpu/internal/handler"
)

const portablePanel = portableWords / PanelsPerTile

var portableRoutines = routines{
	floats:  PairKernels{sumProducts[float32], sumDifferences[float32]},
	doubles: PairKernels{sumProducts[float64], sumDifferences[float64]},
	scores:  PairKernels{scoring(sumProducts[float32]), scoring(sumDifferences[float32])},
	transpose: [2]func(*handler.Transposition){
		func(t *handler.Transposition) { transposeValues[uint32](t) },
		func(t *handler.Transposition) { transposeValues[Pair](t) },
	},
	centre: centreLines,
	sift:   siftScores,
}

// after returns the place some bytes after a pointer.
func after[T, From any](p *From, bytes int) *T { return (*T)(unsafe.Add(unsafe.Pointer(p), bytes)) }

// eachFour sets the sums of a block, four lanes at a time, so that they stay in registers.
func eachFour[F float](p *Pairs, sum func(p *Pairs, lanes, row *F) [4]F) {
	step := 4 * int(unsafe.Sizeof(F(0)))
	for row := range PairRows {
		for at := 0; at < 4*portablePanel; at += step {
			*after[[4]F](p.Sums, row*p.SumStep+at) = sum(p, after[F](p.Panel, at), after[F](p.Rows, row*p.RowStep))
		}
	}
}

func sumProducts[F float](p *Pairs) {
	eachFour(p, func(p *Pairs, lanes, row *F) [4]F {
		var a, b, c, d F
		for k := range p.Depth {
			x, y := after[[4]F](lanes, 4*portablePanel*k), *after[F](row, k*p.DepthStep)
			a, b, c, d = x[0]*y+a, x[1]*y+b, x[2]*y+c, x[3]*y+d
		}
		return [4]F{a, b, c, d}
	})
}

func sumDifferences[F float](p *Pairs) {
	eachFour(p, func(p *Pairs, lanes, row *F) [4]F {
		var a, b, c, d F
		for k := range p.Depth {
			x, y := after[[4]F](lanes, 4*portablePanel*k), *after[F](row, k*p.DepthStep)
			a, b = (x[0]-y)*(x[0]-y)+a, (x[1]-y)*(x[1]-y)+b
			c, d = (x[2]-y)*(x[2]-y)+c, (x[3]-y)*(x[3]-y)+d
		}
		return [4]F{a, b, c, d}
	})
}

func scoring(sum func(*Pairs)) func(*Pairs) {
	return func(p *Pairs) {
		sum(p)
		lowest := unsafe.Slice(p.Lowest, portablePanel)
		for row, offset := range unsafe.Slice(p.Offsets, PairRows) {
			scores := after[[portablePanel]float32](p.Sums, row*p.SumStep)
			for lane := range scores {
				if scores[lane] = scores[lane]*p.Sign + offset; scores[lane] < lowest[lane] {
					lowest[lane] = scores[lane]
				}
			}
		}
	}
}

func transposeValues[V uint32 | Pair](t *handler.Transposition) {
	var value V
	size := int(unsafe.Sizeof(value))
	for line, start := range unsafe.Slice(t.Starts, 4*portableVector/size) {
		for k := range t.Quads * 4 * handler.QuadWords / size {
			*after[V](t.To, k*t.ToStep+line*size) = *after[V](t.From, 4*start+k*size)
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
