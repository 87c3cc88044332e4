package tile

import (
	"slices"
	"unsafe"

	"github.com/millrace-go/millrace/backend/cpu/internal/handler"
)

// WeighingChain is the most terms that the routines for weighted sums add one after another.
const WeighingChain = 16

// Weighted is some lines of Floats or Doubles, each with its weights. Steps count values.
type Weighted struct {
	Values, Weights []byte
	ValueBytes      int
	// Each line has at least a vector of values.
	Lines, Length, LineStep int
	// WeightLineStep is how far the weights move from line to line. Without Weights, all are 1.
	WeightLineStep int
}

var (
	floatOnes  = As[byte](slices.Repeat([]float32{1}, mostVectorWords))
	doubleOnes = As[byte](slices.Repeat([]float64{1}, mostVectorWords/2))
	// lastLanes is true in its second half.
	lastLanes = slices.Concat(firstLanes[mostVectorWords:], firstLanes[:mostVectorWords])
)

// CanWeigh reports whether there are routines for weighted sums. Plain Go has none.
func (isa *ISA) CanWeigh() bool { return isa.weighAlong[0] != nil }

// aim sets the arguments that both routines have. Each line has so many weights.
func (r *Routines) aim(w *Weighted, weights int) *handler.Weighing {
	a, size := &r.weighing, w.ValueBytes
	_ = w.Values[((w.Lines-1)*w.LineStep+w.Length)*size-1]
	*a = handler.Weighing{From: &w.Values[0], LineStep: w.LineStep * size, Lines: w.Lines, Chain: WeighingChain}
	switch {
	case w.Weights != nil:
		_ = w.Weights[((w.Lines-1)*w.WeightLineStep+weights)*size-1]
		a.Weights, a.WeightLineStep, a.WeightStep = &w.Weights[0], w.WeightLineStep*size, 4*r.ISA.VectorWords
	case size == 8:
		a.Weights = &doubleOnes[0]
	default:
		a.Weights = &floatOnes[0]
	}
	return a
}

// WeighAlong sets a sum for each line, which has a weight for each value. The sums have a vector to spare.
func (r *Routines) WeighAlong(sums []byte, w *Weighted) {
	a, vector, length := r.aim(w, w.Length), 4*r.ISA.VectorWords, w.Length*w.ValueBytes
	_ = sums[w.Lines*w.ValueBytes+vector-1]
	terms := length / vector
	a.Sums, a.Chains, a.FirstChain = &sums[0], (terms-1)/WeighingChain+1, (terms-1)%WeighingChain+1
	a.Last, a.LastMask = length-vector, &lastLanes[mostVectorWords-r.ISA.VectorWords+length%vector/4]
	if w.Weights != nil {
		a.LastWeight = a.Last
	}
	r.ISA.weighAlong[w.ValueBytes/8](a)
	a.From, a.Weights = nil, nil
}

// WeighAcross adds to sums the lines, which have one weight each and are at most a chain. If their length is not
// whole vectors, the last vector of the sums is for the last values. It can fetch the lines that follow.
func (r *Routines) WeighAcross(sums []byte, w *Weighted, fetches bool) {
	a, run := r.aim(w, 1), r.ISA.weighAcross[w.ValueBytes/8]
	vector, length := 4*r.ISA.VectorWords, w.Length*w.ValueBytes
	_ = sums[(length+vector-1)/vector*vector-1]
	a.Sums, a.Vectors, a.Ahead = &sums[0], length/vector, uintptr(unsafe.Pointer(a.From))
	if fetches && w.LineStep == w.Length {
		const leastAhead = 4096
		a.Ahead, a.AheadStep = a.Ahead+uintptr(max(w.Lines*length, leastAhead)), uintptr(vector)
	}
	run(a)
	if length%vector > 0 {
		a.Ahead += a.AheadStep * uintptr(a.Vectors*a.Lines)
		a.From, a.Sums, a.Vectors = &w.Values[length-vector], &sums[a.Vectors*vector], 1
		run(a)
	}
	a.From, a.Weights = nil, nil
}
