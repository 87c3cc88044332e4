package workload

import (
	"math"
	"runtime"
	"sync"
)

// Input describes a matrix of evenly spread float32 values in [Low, High). Each is
// a hash of its index, so that the Python peers can make the very same numbers.
type Input struct {
	Seed uint32  `json:"seed"`
	Rows int     `json:"rows"`
	Cols int     `json:"cols"` // 0 for a vector
	Low  float32 `json:"low"`
	High float32 `json:"high"`
	// Whole rounds the values down.
	Whole bool `json:"whole"`
	// Corners, if not 0, moves row r to corner r mod Corners of a cube of side 4 in ten dimensions, repeated along the row.
	Corners int `json:"corners"`
}

// Len returns the number of values.
func (in Input) Len() int { return in.Rows * max(in.Cols, 1) }

// Values makes the matrix, row by row. It has a twin in peers/inputs.py.
func (in Input) Values() []float32 {
	values := make([]float32, in.Len())
	split(len(values), runtime.NumCPU(), func(lo, hi int) struct{} {
		for i := lo; i < hi; i++ {
			values[i] = in.at(i)
		}
		return struct{}{}
	})
	return values
}

func (in Input) at(i int) float32 {
	unit := float32(mix(uint32(i)+in.Seed*0x9e3779b9)>>8) / (1 << 24)
	value := float32(unit*(in.High-in.Low)) + in.Low // the conversion forbids a fused multiply-add
	if in.Corners > 0 {
		value += float32(4 * (i / in.Cols % in.Corners >> (i % in.Cols % 10) & 1))
	}
	if in.Whole {
		return float32(math.Floor(float64(value)))
	}
	return value
}

// mix is the 32-bit finaliser of MurmurHash3.
func mix(h uint32) uint32 {
	h = (h ^ h>>16) * 0x85ebca6b
	h = (h ^ h>>13) * 0xc2b2ae35
	return h ^ h>>16
}

// Data is a workload's inputs at one size.
type Data struct {
	N      int
	Inputs []Input
	Values [][]float32
}

// Data makes the inputs for size n. It shares those that previous has too.
func (w *Workload) Data(n int, previous Data) Data {
	made := map[Input][]float32{}
	for i, in := range previous.Inputs {
		made[in] = previous.Values[i]
	}
	d := Data{N: n, Inputs: w.Inputs(n)}
	for _, in := range d.Inputs {
		values, ok := made[in]
		if !ok {
			values = in.Values()
		}
		d.Values = append(d.Values, values)
	}
	return d
}

// Bytes returns the size of all inputs.
func (d Data) Bytes() int {
	total := 0
	for _, values := range d.Values {
		total += 4 * len(values)
	}
	return total
}

func (d Data) row(input, i int) []float32 {
	cols := d.Inputs[input].Cols
	return d.Values[input][i*cols : (i+1)*cols]
}

// vector is the inputs of a workload over n values in [low, high).
func vector(low, high float32) func(n int) []Input {
	return func(n int) []Input { return []Input{{Seed: 1, Rows: n, Low: low, High: high}} }
}

func noInputs(int) []Input { return nil }

// split cuts 0..n into one range for each thread, and returns their results in order.
func split[R any](n, threads int, work func(lo, hi int) R) []R {
	results := make([]R, threads)
	var group sync.WaitGroup
	for t := 1; t < threads; t++ {
		group.Go(func() { results[t] = work(t*n/threads, (t+1)*n/threads) })
	}
	results[0] = work(0, n/threads)
	group.Wait()
	return results
}
