package tile

import (
	"math"
	"slices"

	"github.com/millrace-go/millrace/backend/cpu/internal/handler"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// lineRoutines copy, fill and fold lines that are too short to repay a call of the machine each.
type lineRoutines struct {
	copy   func(*handler.Copying)
	spread [2]func(*handler.Copying) // for values of one word, and of two
	run    func(*handler.Folding)
	code   *lineCode
}

// lineCode holds the addresses of the routines that fold. The generator knows its layout.
type lineCode struct {
	weigh [2]foldCode // for Floats and Doubles
	folds [32]foldCode
}

type foldCode struct{ along, within uintptr }

// foldNumbers holds the place of each primitive in [handler.Folds], for values of one word and of two.
var foldNumbers = func() (numbers [ir.NumOps][2]int) {
	for k, h := range handler.Folds() {
		numbers[h.Op][h.Format.Words()-1] = k
	}
	return numbers
}()

// liner holds the arguments of those routines.
type liner struct {
	copying        handler.Copying
	folding        handler.Folding
	identity, mask [mostVectorWords]uint32
	// vectors and weights have one for each of some lines.
	vectors, weights []uint32
}

// linesWithin returns how many of some lines, which start step apart and reach so far, end within size.
func linesWithin(size, lines, step, reach int) int {
	switch {
	case (lines-1)*step+reach <= size:
		return lines
	case reach > size:
		return 0
	}
	return (size-reach)/step + 1
}

// CopyLines copies lines of some length, which start step bytes apart in src, to dst, where they start dstStep
// apart. It may fill the gaps between them, and a vector after the last. It never reads past the last word of src.
func (r *Routines) CopyLines(dst []byte, dstStep int, src []byte, step, lines, length int) {
	const lastWord = 4 // bytes, which may not all exist
	vector, done := 4*r.ISA.VectorWords, 0
	if vectors := (length-1)/vector + 1; r.ISA.lines.copy != nil {
		done = linesWithin(len(src)-lastWord, lines, step, vectors*vector)
		done = min(done, linesWithin(len(dst), lines, dstStep, vectors*vector))
		r.runCopying(r.ISA.lines.copy, dst, src, handler.Copying{
			FromStep: step, ToStep: dstStep, Lines: done, Vectors: vectors,
		})
	}
	for line := done; line < lines; line++ {
		copy(dst[line*dstStep:], src[line*step:][:length])
	}
}

// SpreadLines fills each of some lines of so many words with a value of one or two. Those lie step words apart in
// src. It may fill a vector after the last line.
func (r *Routines) SpreadLines(dst, src []uint32, step, valueWords, lines, words int) {
	_ = src[(lines-1)*step+valueWords-1]
	if run := r.ISA.lines.spread[valueWords-1]; run != nil {
		r.runCopying(run, As[byte](dst), As[byte](src), handler.Copying{
			FromStep: 4 * step, ToStep: 4 * words, Lines: lines, Vectors: (words-1)/r.ISA.VectorWords + 1,
		})
		return
	}
	for line := range lines {
		FillPairs(dst[line*words:][:words], PairAt(src[line*step:][:valueWords]))
	}
}

func (r *Routines) runCopying(run func(*handler.Copying), dst, src []byte, c handler.Copying) {
	if c.Lines > 0 {
		_ = dst[(c.Lines-1)*c.ToStep+4*c.Vectors*r.ISA.VectorWords-1]
		a := &r.liner.copying
		*a = c
		a.From, a.To = &src[0], &dst[0]
		run(a)
		a.From, a.To = nil, nil
	}
}

// Identity returns the bits of the value that a primitive of a Fold leaves any other as it is with.
func Identity(op ir.Op, t ir.Type) uint64 {
	switch op {
	case ir.FMul:
		return t.Bits(1)
	case ir.FMin:
		return t.Bits(math.Inf(1))
	case ir.FMax:
		return t.Bits(math.Inf(-1))
	case ir.Mul:
		return 1
	case ir.And, ir.UMin:
		return math.MaxUint32
	case ir.SMin:
		return math.MaxInt32
	case ir.SMax:
		return 1 << 31
	}
	return 0
}

// Folded is some lines of lanes, each of which is folded by a primitive. Lengths and steps count lanes.
type Folded struct {
	Op        ir.Op
	Type      ir.Type
	LaneWords int

	Words                   []uint32
	Lines, Length, LineStep int

	weights        []uint32
	weightLineStep int
}

// LongestFolded is the most words of a line whose sum is a chain of chains.
func (isa *ISA) LongestFolded() int { return WeighingChain * WeighingChain * isa.VectorWords }

// linesAtOnce is how many lines are given a vector each, before those are folded.
const linesAtOnce = 64

// FoldLines writes the values of the lines to totals, which has a vector to spare. Each depends on its line alone.
func (r *Routines) FoldLines(totals []uint32, f *Folded) {
	if r.ISA.lines.run == nil {
		foldEach(totals, f)
		return
	}
	l, vector, size := &r.liner, r.ISA.VectorWords, f.Type.Words()
	words, step := f.Length*f.LaneWords, f.LineStep*f.LaneWords
	_, _ = f.Words[(f.Lines-1)*step+words-1], totals[f.Lines*size+vector-1]
	if l.vectors == nil {
		l.vectors, l.weights = Aligned(linesAtOnce*vector), Aligned(linesAtOnce*vector)
	}
	FillPairs(l.identity[:vector], PairOf(Identity(f.Op, f.Type), size))
	copy(l.mask[:], firstLanes[mostVectorWords-min(words, vector):])
	for k := 1; size < f.LaneWords && k < vector; k += 2 { // each value is there twice
		l.mask[k] = 0
	}
	if words <= vector {
		r.foldShort(totals, f)
	} else {
		for done := 0; done < f.Lines; done += linesAtOnce {
			lines := min(linesAtOnce, f.Lines-done)
			r.foldAlong(f, done, lines)
			r.foldWithin(totals[done*size:], f, Matrix{l.vectors, vector}, Matrix{}, lines)
		}
	}
	l.folding.From, l.folding.To, l.folding.Weights = nil, nil, nil
}

// foldShort reads lines of at most a vector where they lie. The last are copied, since it reads whole vectors.
func (r *Routines) foldShort(totals []uint32, f *Folded) {
	l, vector, size, words := &r.liner, r.ISA.VectorWords, f.Type.Words(), f.Length*f.LaneWords
	values, weights := Matrix{f.Words, f.LineStep * f.LaneWords}, Matrix{f.weights, f.weightLineStep * size}
	copied := func(room []uint32, m Matrix, first, lines int) Matrix {
		r.CopyLines(As[byte](room), 4*vector, As[byte](m.Words[first*m.Stride:]), 4*m.Stride, lines, 4*words)
		return Matrix{room, vector}
	}
	done := linesWithin(len(values.Words), f.Lines, values.Stride, vector)
	switch {
	case weights.Stride > 0:
		done = min(done, linesWithin(len(weights.Words), f.Lines, weights.Stride, vector))
	case f.weights != nil:
		weights.Words = copied(l.weights, weights, 0, 1).Words
	}
	done &^= vector/size - 1
	r.foldWithin(totals, f, values, weights, done)
	for ; done < f.Lines; done += linesAtOnce {
		lines, own := min(linesAtOnce, f.Lines-done), weights
		if weights.Stride > 0 {
			own = copied(l.weights, weights, done, lines)
		}
		r.foldWithin(totals[done*size:], f, copied(l.vectors, values, done, lines), own, lines)
	}
}

// lastLanes is true in its second half.
var lastLanes = slices.Concat(firstLanes[mostVectorWords:], firstLanes[:mostVectorWords])

// foldAlong makes a vector of each of some lines, which have at least one.
func (r *Routines) foldAlong(f *Folded, first, lines int) {
	l, vector, size := &r.liner, r.ISA.VectorWords, f.Type.Words()
	a, words, step := &l.folding, f.Length*f.LaneWords, f.LineStep*f.LaneWords
	a.Code, a.Identity = r.ISA.lines.code.folds[foldNumbers[f.Op][size-1]].along, &l.identity[0]
	a.From, a.To, a.LineStep, a.Lines = firstByte(f.Words[first*step:]), firstByte(l.vectors), 4*step, lines
	terms := words / vector
	a.Chains, a.FirstChain, a.Chain = (terms-1)/WeighingChain+1, (terms-1)%WeighingChain+1, WeighingChain
	a.Last, a.Mask = 4*(words-vector), &lastLanes[mostVectorWords-vector+words%vector]
	if step = f.weightLineStep * size; f.weights != nil {
		_ = f.weights[(first+lines-1)*step+words-1]
		a.Code = r.ISA.lines.code.weigh[size-1].along
		a.Weights, a.WeightLineStep = firstByte(f.weights[first*step:]), 4*step
	}
	r.ISA.lines.run(a)
}

// foldWithin folds the first vector of some rows, with their weights if there are any. It reads a whole number of
// groups.
func (r *Routines) foldWithin(totals []uint32, f *Folded, vectors, weights Matrix, count int) {
	if count == 0 {
		return
	}
	l, size := &r.liner, f.Type.Words()
	a := &l.folding
	a.Code, a.Identity, a.Mask = r.ISA.lines.code.folds[foldNumbers[f.Op][size-1]].within, &l.identity[0], &l.mask[0]
	a.From, a.To, a.LineStep = firstByte(vectors.Words), firstByte(totals), 4*vectors.Stride
	if weights.Words != nil {
		a.Code = r.ISA.lines.code.weigh[size-1].within
		a.Weights, a.WeightLineStep = firstByte(weights.Words), 4*weights.Stride
	}
	a.Lines = (count*size-1)/r.ISA.VectorWords + 1
	r.ISA.lines.run(a)
}

func firstByte(words []uint32) *byte { return &As[byte](words[:1])[0] }

// foldEach is FoldLines in plain Go.
func foldEach(totals []uint32, f *Folded) {
	eval, size := f.Op.On(f.Type).Eval, f.Type.Words()
	var tree func(lanes []uint32) uint64
	tree = func(lanes []uint32) uint64 {
		if len(lanes) == f.LaneWords {
			return PairAt(lanes).Bits(size)
		}
		half := len(lanes) / 2 &^ (f.LaneWords - 1)
		return eval(tree(lanes[:half]), tree(lanes[half:]))
	}
	for line := range f.Lines {
		total := PairOf(tree(f.Words[line*f.LineStep*f.LaneWords:][:f.Length*f.LaneWords]), size)
		copy(totals[line*size:], total[:size])
	}
}
