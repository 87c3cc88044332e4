package shader

import (
	"math"
	"math/rand/v2"

	"github.com/millrace-go/millrace/backend"
)

// MatrixTrial is a small product that tries what the schedules assume of matrix units, and no standard promises:
// that two pipelines order a fragment's elements alike, that subnormal halves count, and how well sums are rounded.
type MatrixTrial struct {
	device Device
	// Values holds the bits of float32s: a square of rows, and one of columns.
	Values []uint32
}

// NewMatrixTrial is for a device with a MatrixSize.
func (d Device) NewMatrixTrial() MatrixTrial {
	t := MatrixTrial{device: d, Values: make([]uint32, 2*d.MatrixSize*d.MatrixSize)}
	random := rand.New(rand.NewPCG(1, 1))
	for k := range t.Values {
		exponent := -random.IntN(10)
		if line := k / d.MatrixSize; line%d.MatrixSize == 0 {
			exponent = -24
		}
		t.Values[k] = math.Float32bits(float32(math.Ldexp(float64(random.IntN(2047)-1023), exponent)))
	}
	return t
}

// Plan sets job to the dispatches that write the products of the values. Each view is a whole buffer of their length.
func (t MatrixTrial) Plan(job *Job, values, products backend.View) {
	job.reset()
	p := &planner{Device: t.device, w: new(backend.Window), job: job}
	in, _ := p.bind(values)
	out, _ := p.bind(products)
	packed := p.scratch(len(t.Values) / 2)
	p.launchFixed(launch{schedule: packingTrial, groups: 1, own: []Binding{in, writing(packed)}})
	p.launchFixed(launch{schedule: multiplyingTrial, groups: 1, own: []Binding{in, packed, writing(out)}})
}

// Passes reports whether the products are as the bounds assume: each addition is off by less than a last place.
func (t MatrixTrial) Passes(products []uint32) bool {
	n := t.device.MatrixSize
	value := func(line, k int) float64 { return float64(math.Float32frombits(t.Values[line*n+k])) }
	for point, bits := range products[:n*n] {
		row, col := point/n, point%n
		sum := value(0, col)
		magnitudes := math.Abs(sum)
		for k := range n {
			term := value(row, k) * value(n+col, k)
			sum, magnitudes = sum+term, magnitudes+math.Abs(term)
		}
		if gap := math.Abs(float64(math.Float32frombits(bits)) - sum); !(gap <= float64(n+1)*0x1p-23*magnitudes) {
			return false
		}
	}
	return true
}

func trial(file string) func(*writer) {
	return func(w *writer) {
		w.usesLanes, w.usesMatrices = true, true
		w.uniforms(nil)
		w.include("fragments", file)
		w.main(func() { w.line("run(thread);") })
	}
}
