package tile

import (
	"unsafe"

	"github.com/millrace-go/millrace/backend/cpu/internal/handler"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// WeighingChain is the most terms that the routines for weighted sums add one after another.
const WeighingChain = 16

// Weighted is some lines of Floats or Doubles, each with its weights. Steps count values.
type Weighted struct {
	Values, Weights []byte
	ValueBytes      int
	// Lines that are added to each other have at least a vector of values.
	Lines, Length, LineStep int
	// WeightLineStep is how far the weights move from line to line. Without Weights, all are 1.
	WeightLineStep int
}

var (
	floatOne  = As[byte]([]float32{1})
	doubleOne = As[byte]([]float64{1})
)

// CanWeigh reports whether there are routines for weighted sums. Plain Go has none.
func (isa *ISA) CanWeigh() bool { return isa.weighAcross[0] != nil }

// aim sets the arguments for a sum across lines.
func (r *Routines) aim(w *Weighted) *handler.Weighing {
	a, size := &r.weighing, w.ValueBytes
	_ = w.Values[((w.Lines-1)*w.LineStep+w.Length)*size-1]
	*a = handler.Weighing{From: &w.Values[0], LineStep: w.LineStep * size, Lines: w.Lines}
	switch {
	case w.Weights != nil:
		_ = w.Weights[((w.Lines-1)*w.WeightLineStep+1)*size-1]
		a.Weights, a.WeightLineStep = &w.Weights[0], w.WeightLineStep*size
	case size == 8:
		a.Weights = &doubleOne[0]
	default:
		a.Weights = &floatOne[0]
	}
	return a
}

// WeighAlong sets a sum for each line, which has a weight for each value. The sums have a vector to spare.
func (r *Routines) WeighAlong(sums []byte, w *Weighted) {
	lines := Folded{
		Op: ir.FAdd, Type: ir.Float, LaneWords: w.ValueBytes / 4,
		Words: As[uint32](w.Values), Lines: w.Lines, Length: w.Length, LineStep: w.LineStep,
		weights: As[uint32](w.Weights), weightLineStep: w.WeightLineStep,
	}
	if w.ValueBytes == 8 {
		lines.Type = ir.Double
	}
	r.FoldLines(As[uint32](sums), &lines)
}

// WeighAcross adds to sums the lines, which have one weight each and are at most a chain. If their length is not
// whole vectors, the last vector of the sums is for the last values. It can fetch the lines that follow.
func (r *Routines) WeighAcross(sums []byte, w *Weighted, fetches bool) {
	a, run := r.aim(w), r.ISA.weighAcross[w.ValueBytes/8]
	vector, length := 4*r.ISA.VectorWords, w.Length*w.ValueBytes
	_ = sums[(length+vector-1)/vector*vector-1]
	const leastAhead = 4096
	chain, isDense := w.Lines*a.LineStep, w.LineStep == w.Length
	switch a.Ahead = uintptr(unsafe.Pointer(a.From)); {
	case fetches && isDense:
		a.Ahead += uintptr(max(chain, leastAhead))
	case fetches:
		a.Ahead += uintptr(chain)
	}
	weigh := func(from, to, width, strips int) {
		if strips == 0 {
			return
		}
		a.From, a.Sums, a.Width, a.Strips = &w.Values[from], &sums[to], width, strips
		switch {
		case fetches && isDense: // in the order of memory
			a.AheadStep = width * vector
		case fetches:
			a.AheadStep, a.AheadStripStep = a.LineStep, width*vector-chain
		}
		run(a)
		a.Ahead += uintptr(strips * (a.Lines*a.AheadStep + a.AheadStripStep))
	}
	wide := handler.WeighedVectors * vector
	inWide, inWhole := length/wide*wide, length/vector*vector
	weigh(0, 0, handler.WeighedVectors, length/wide)
	weigh(inWide, inWide, 1, (inWhole-inWide)/vector)
	weigh(length-vector, inWhole, 1, min(length-inWhole, 1))
	a.From, a.Weights = nil, nil
}
