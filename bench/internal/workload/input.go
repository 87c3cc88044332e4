package workload

import (
	"math"
	"reflect"
	"runtime"
	"strings"

	"github.com/millrace-go/millrace/flow"
)

// Input describes a matrix of evenly spread values in [Low, High). Each is a hash
// of its index, so that the Python peers can make the very same numbers.
type Input struct {
	// Type names the elements as NumPy does. It is empty for float32.
	Type string  `json:"type"`
	Seed uint32  `json:"seed"`
	Rows int     `json:"rows"`
	Cols int     `json:"cols"` // 0 for a vector
	Low  float64 `json:"low"`
	High float64 `json:"high"`
	// Whole rounds float32 values down.
	Whole bool `json:"whole"`
	// Skew crowds integers and float64 towards Low: their share of the width is squared so many times.
	Skew int `json:"skew"`
	// Ascends puts integers and float64 in order: each lies in its own stretch of the width.
	Ascends bool `json:"ascends"`
	// Distinct, if not 0, makes each value one of the first so many that there would be, picked at random.
	Distinct int `json:"distinct"`
	// Blobs, if not 0, is the number of rows of float32 that are spread so. They are the same for any seed.
	// Each row then lies around one of them, picked at random, with a standard deviation of Deviation.
	Blobs     int     `json:"blobs"`
	Deviation float64 `json:"deviation"`
}

// typeOf returns the Type of an Input of T.
func typeOf[T number]() string {
	if name := reflect.TypeFor[T]().Name(); name != "float32" {
		return strings.ToLower(name)
	}
	return ""
}

// nameFor returns the name of a workload's form for elements of T.
func nameFor[T number](name string) string {
	return strings.TrimSuffix(name+"-"+typeOf[T](), "-")
}

// makers holds what makes the matrix of each Type, row by row. They have twins in peers/inputs.py.
var makers = map[string]func(*Input) array{
	typeOf[float32]():      filledBy((*Input).single),
	typeOf[float64]():      filledBy((*Input).double),
	typeOf[flow.Float16](): filledBy(func(in *Input, i int) flow.Float16 { return nearestHalf(in.single(i)) }),
	typeOf[uint8]():        filledBy(integer[uint8]),
	typeOf[uint32]():       filledBy(integer[uint32]),
	typeOf[int32]():        filledBy(integer[int32]),
	typeOf[int64]():        filledBy(integer[int64]),
}

func filledBy[T number](at func(in *Input, i int) T) func(*Input) array {
	return func(in *Input) array {
		values := make(arrayOf[T], in.Len())
		split(len(values), runtime.NumCPU(), func(lo, hi int) struct{} {
			for i := lo; i < hi; i++ {
				values[i] = at(in, in.picked(i))
			}
			return struct{}{}
		})
		return values
	}
}

// Len returns the number of values.
func (in *Input) Len() int { return in.Rows * max(in.Cols, 1) }

const goldenRatio = 0x9e3779b9

func (in *Input) hash(i int) uint32 { return mix(uint32(i) + in.Seed*goldenRatio) }

// picked returns the index from which a value is made.
func (in *Input) picked(i int) int {
	if in.Distinct == 0 {
		return i
	}
	return int(in.hash(i) % uint32(in.Distinct))
}

// wideHash has high words that now and then are equal, as random ones are, so that a sort needs the low ones.
func (in *Input) wideHash(i int) uint64 {
	low := in.hash(i)
	return uint64(low^mix(low+goldenRatio))<<32 | uint64(low)
}

func (in *Input) width() float64 { return in.High - in.Low }

func (in *Input) single(i int) float32 {
	if in.Blobs > 0 {
		return in.inBlob(i)
	}
	value := in.evenly(in.hash(i))
	if in.Whole {
		return float32(math.Floor(float64(value)))
	}
	return value
}

func (in *Input) evenly(hash uint32) float32 {
	low, high := float32(in.Low), float32(in.High)
	unit := float32(hash>>8) / (1 << 24)
	return float32(unit*(high-low)) + low // the conversion forbids a fused multiply-add
}

// inBlob adds up four uniform numbers, which is close to a Gaussian and gives the same bits in any language.
func (in *Input) inBlob(i int) float32 {
	const mean, deviation = 2 * 0xffff, 37837
	cols := uint32(in.Cols)
	row, col := uint32(i)/cols, uint32(i)%cols
	blob := mix(in.hash(int(row))+1) % uint32(in.Blobs)
	first := in.hash(i)
	second := mix(first + goldenRatio)
	noise := float32(first>>16+first&0xffff+second>>16+second&0xffff) - mean
	return in.evenly(mix(blob*cols+col)) + float32(noise*float32(in.Deviation/deviation))
}

// row makes one row of float32.
func (in *Input) row(i int) []float32 {
	values := make([]float32, in.Cols)
	for j := range values {
		values[j] = in.single(i*in.Cols + j)
	}
	return values
}

func (in *Input) double(i int) float64 {
	unit := float64(int64(in.wideHash(i)>>11)) / (1 << 53)
	for range in.Skew {
		unit *= unit
	}
	if in.Ascends {
		unit = (float64(i) + float64(unit)) / float64(in.Len())
	}
	return float64(unit*in.width()) + in.Low
}

func integer[T uint8 | uint32 | int32 | int64](in *Input, i int) T {
	if in.width() == 1<<64 { // all of int64, for which a double has too few bits
		return T(in.wideHash(i) - 1<<63)
	}
	return T(math.Floor(in.double(i)))
}

// nearestHalf rounds a number from 0 to 65504.
func nearestHalf(x float32) flow.Float16 {
	const leastExponent, fractionBits = -14, 10
	exponent := max(math.Ilogb(float64(x)), leastExponent)
	steps := math.RoundToEven(math.Ldexp(float64(x), fractionBits-exponent))
	return flow.Float16((exponent-leastExponent)<<fractionBits + int(steps))
}

// mix is the 32-bit finaliser of MurmurHash3.
func mix(h uint32) uint32 {
	h = (h ^ h>>16) * 0x85ebca6b
	h = (h ^ h>>13) * 0xc2b2ae35
	return h ^ h>>16
}

// vectorOf is the inputs of a workload over n values in [low, high).
func vectorOf[T number](low, high float64) func(n int) []Input {
	return func(n int) []Input { return []Input{{Type: typeOf[T](), Seed: 1, Rows: n, Low: low, High: high}} }
}

func vector(low, high float64) func(n int) []Input { return vectorOf[float32](low, high) }

func noInputs(int) []Input { return nil }
