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
	// Values holds the bits of float32s: a square of rows, one of columns, and a line that the sums start from.
	Values []uint32
}

// NewMatrixTrial is for a device with a MatrixSize. In each square the first line is subnormal, and odd ones are bytes.
func (d Device) NewMatrixTrial() MatrixTrial {
	n, random := d.MatrixSize, rand.New(rand.NewPCG(1, 1))
	t := MatrixTrial{device: d}
	add := func(x float64) { t.Values = append(t.Values, math.Float32bits(float32(x))) }
	for k := range 2 * n * n {
		switch line, digits := k/n%n, float64(random.IntN(2047)-1023); {
		case line == 0:
			add(math.Ldexp(digits, -24))
		case line%2 == 1:
			add(math.Trunc(digits / 4))
		default:
			add(math.Ldexp(digits, -random.IntN(10)))
		}
	}
	for col := range n {
		add(float64(col%2) * 0x1.8p23) // see integer_runs.wgsl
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

// Passes reports whether the products are as the bounds assume: each addition is off by less than a
// last place, and so exact for bytes.
func (t MatrixTrial) Passes(products []uint32) bool {
	n := t.device.MatrixSize
	value := func(line, k int) float64 { return float64(math.Float32frombits(t.Values[line*n+k])) }
	for point, bits := range products[:n*n] {
		row, col := point/n, point%n
		sum := value(2*n, col)
		magnitudes := math.Abs(sum)
		for k := range n {
			term := value(row, k) * value(n+col, k)
			sum, magnitudes = sum+term, magnitudes+math.Abs(term)
		}
		allowed := float64(n+1) * 0x1p-23 * magnitudes
		if row%2 == 1 && col%2 == 1 {
			allowed = 0
		}
		if gap := math.Abs(float64(math.Float32frombits(bits)) - sum); !(gap <= allowed) {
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
