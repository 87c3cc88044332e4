package tile

import (
	"slices"

	"github.com/millrace-go/millrace/backend/cpu/internal/handler"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// routines are the loops that the machine cannot run, since they keep more than a tile in registers or cross lanes.
type routines struct {
	floats, scores, doubles PairKernels
	integers                PairKernel
	transpose               [2]func(*handler.Transposition) // for values of one word, and of two
	centre                  func(*handler.Centring)
	sift                    func(*handler.Sifting)
	addLines                func(*handler.Adding)      // nil in plain Go
	addWords                func(*handler.WordAdding)  // nil in plain Go
	lines                   lineRoutines               // nil in plain Go
	weighAcross             [2]func(*handler.Weighing) // for Floats and Doubles; nil in plain Go
	sorting                 sortingRoutines
}

// Routines calls those of an instruction set, within checked bounds. It holds their arguments, which would
// otherwise be allocated, and so is for one goroutine.
type Routines struct {
	ISA *ISA

	pairs         handler.Pairs
	centring      handler.Centring
	adding        handler.Adding
	wordAdding    handler.WordAdding
	weighing      handler.Weighing
	liner         liner
	partition     handler.Partition
	network       handler.Network
	sifting       handler.Sifting
	transposition handler.Transposition
	starts        [mostVectorWords]int
	sumStarts     []int
}

const mostVectorWords = 16

// Lines is some runs of values in memory.
type Lines struct {
	Words []uint32
	// Starts holds the word at which each line starts.
	Starts []int
	// Each line has Length values of one or two words.
	Length, ValueWords int
}

// Transpose writes the first value of each line to dst, the second value of each line step words later, and so on.
// After the last line, it may write anything up to a whole vector or the end of the step.
func (r *Routines) Transpose(dst []uint32, step int, src Lines) {
	vector, words := r.ISA.VectorWords, src.Length*src.ValueWords
	group := vector / src.ValueWords
	lines := min(len(src.Starts), step/vector*group) // whose vectors fit
	if words < handler.QuadWords {
		lines = 0
	}
	if lines < len(src.Starts) {
		rest := Lines{src.Words, src.Starts[lines:], src.Length, src.ValueWords}
		transposeLines(dst[lines*src.ValueWords:], step, rest)
	}
	if lines == 0 {
		return
	}
	room := src.Words[words-1:]
	for _, start := range src.Starts[:lines] {
		_ = room[start]
	}
	_ = dst[(src.Length-1)*step+(lines+group-1)/group*vector-1]

	t, run := &r.transposition, r.ISA.transpose[src.ValueWords-1]
	for first := 0; first < lines; first += group {
		t.Starts, t.ToStep, t.Groups = &src.Starts[first], 4*step, 1
		if first+group > lines {
			clear(r.starts[copy(r.starts[:], src.Starts[first:lines]):])
			t.Starts = &r.starts[0]
		}
		t.From, t.To, t.Quads = &src.Words[0], &dst[first*src.ValueWords], words/handler.QuadWords
		run(t)
		if end := words - handler.QuadWords; words%handler.QuadWords > 0 { // the last quad overlaps
			t.From, t.To, t.Quads = &src.Words[end], &dst[first*src.ValueWords+end/src.ValueWords*step], 1
			run(t)
		}
	}
	t.From = nil
}

func transposeLines(dst []uint32, step int, src Lines) {
	for line, start := range src.Starts {
		for k, word := range src.Words[start:][:src.Length*src.ValueWords] {
			dst[k>>(src.ValueWords-1)*step+line*src.ValueWords+k&(src.ValueWords-1)] = word
		}
	}
}

// firstLanes is true in its first half.
var firstLanes = append(slices.Repeat([]uint32{ir.True}, mostVectorWords), make([]uint32, mostVectorWords)...)

// Centre fills dst with lines less a centre, each padded with anything to whole vectors. They lie step words apart
// in src, which may be dst. It reads whole vectors. It sets squared lengths in norms, which has a vector to spare.
func (r *Routines) Centre(dst, norms, src []float32, step int, centre []float32) {
	vector := r.ISA.VectorWords
	width := (len(centre) + vector - 1) / vector * vector
	lines := len(dst) / width
	_, _, _ = centre[:width], src[(lines-1)*step+width-1], norms[lines+vector-1]
	r.centring = handler.Centring{
		From: &src[0], To: &dst[0], Centre: &centre[0], Norms: &norms[0],
		FromStep: 4 * step, Lines: lines, Vectors: width / vector,
		LastMask: &firstLanes[mostVectorWords-vector+width-len(centre)],
	}
	r.ISA.centre(&r.centring)
	r.centring.From = nil
}

// Sift sets a bit of marks for each score that is not above its limit. The limits are those of one
// panel, and the scores are some runs of as many. The rest of the last word is cleared.
func (r *Routines) Sift(marks []uint64, scores, limits []float32) {
	marks[(len(scores)-1)/64] = 0
	width := r.ISA.TileWords / PanelsPerTile
	_ = limits[width-1]
	r.sifting = handler.Sifting{Scores: &scores[0], Limits: &limits[0], Runs: len(scores) / width, Marks: &marks[0]}
	r.ISA.sift(&r.sifting)
}

// AddLines adds lines of some width, which lie step apart in src, each to the sums that its key picks. Those
// lie without gaps. A key past the last picks that.
func (r *Routines) AddLines(sums []float64, width int, keys []uint32, src []float32, step int) {
	last, perVector, done := uint32(len(sums)/width-1), r.ISA.VectorWords/2, 0
	if r.ISA.addLines != nil && width >= perVector {
		starts := r.sumStarts[:0]
		for _, key := range keys {
			starts = append(starts, 8*width*int(min(key, last)))
		}
		r.sumStarts, done = starts, width-width%perVector
		_ = src[(len(keys)-1)*step+width-1]
		r.adding = handler.Adding{
			From: &src[0], FromStep: 4 * step, Sums: &sums[0], Starts: &starts[0],
			Lines: len(keys), Vectors: width / perVector,
		}
		r.ISA.addLines(&r.adding)
		r.adding = handler.Adding{}
	}
	for line := 0; line < len(keys) && done < width; line++ {
		addFloats(sums[width*int(min(keys[line], last)):][done:width], src[line*step:][done:width])
	}
}

func addFloats(sums []float64, values []float32) {
	lane := 0
	for ; lane+4 <= len(values); lane += 4 {
		to, from := (*[4]float64)(sums[lane:lane+4]), (*[4]float32)(values[lane:lane+4])
		to[0] += float64(from[0])
		to[1] += float64(from[1])
		to[2] += float64(from[2])
		to[3] += float64(from[3])
	}
	for ; lane < len(values); lane++ {
		sums[lane] += float64(values[lane])
	}
}
