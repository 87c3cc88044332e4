package lower_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/flow"
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/internal/fake"
	"github.com/millrace-go/millrace/ml"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// These tests say what the planner recognises. The fake device checks that it is true of the data.

const pointDepth = 5

// observer notes the contraction of each kernel with a term.
type observer struct {
	*testing.T
	device *fake.Device
	found  []string
	last   *fuse.Kernel
}

func newObserver(t *testing.T) *observer {
	o := &observer{T: t}
	o.device = fake.New(t, fake.Options{OnLaunch: func(k *fuse.Kernel, w *backend.Window) {
		if k.Term != nil {
			o.found, o.last = append(o.found, describeContraction(k.Contraction, w)), k
		}
	}})
	return o
}

func describeContraction(c *fuse.Contraction, w *backend.Window) string {
	if c == nil {
		return "none"
	}
	value := func(f *ir.Func) float64 {
		e := ir.NewEvaluator(f)
		for _, a := range w.Accesses {
			e.Inputs = append(e.Inputs, uint64(a.Offset))
		}
		return f.ResultTypes()[0].Value(e.Eval()[0])
	}
	text := fmt.Sprintf("%.4g × %v", value(c.Factor), c.Kind)
	if c.Left.IsNarrow {
		text += ", narrow left"
	}
	if c.Right.IsNarrow {
		text += ", narrow right"
	}
	if c.Direction != nil && value(c.Direction) != 0 {
		text += fmt.Sprintf(", direction %g", value(c.Direction))
	}
	return text
}

// expect runs some outputs, all of whose contractions must be as wanted.
func (o *observer) expect(name, want string, outs ...flow.Output) {
	o.Helper()
	o.found = nil
	if err := flow.Run(o.Context(), outs...); err != nil {
		o.Fatalf("%s: %v", name, err)
	}
	if got := strings.Join(slices.Compact(o.found), "; "); got != want {
		o.Errorf("%s: found %q, want %q", name, got, want)
	}
}

func waves(n int) []float32 {
	values := make([]float32, n)
	for i := range values {
		values[i] = float32(50 + 40*math.Sin(float64(i*n)))
	}
	return values
}

func (o *observer) points(rows int) flow.Rows[float32] {
	return flow.From(waves(rows * pointDepth)).On(o.device).Rows(pointDepth)
}

func all(r flow.Rows[float32]) flow.Output   { return r.To(new([]float32)) }
func each[T any](f flow.Flow[T]) flow.Output { return f.To(new([]T)) }

var helpers = flow.MustDefine(`
	fn sq(d: f32) -> f32 { return d * d; }
	fn grown(x: f32) -> f32 { var p = x; while p < 1e3 { p *= 2.0; } return p; }`)

// argsFor returns those of some names that an expression mentions.
func argsFor(expr string) []flow.Arg {
	known := flow.Vars{"scale": -3.0, "huge": 1e12, "zero": 0.0, "table": waves(pointDepth), "norms": waves(40)}
	vars := flow.Vars{}
	for name, value := range known {
		if strings.Contains(expr, name) {
			vars[name] = value
		}
	}
	return []flow.Arg{vars, helpers}
}

func TestSpellingsOfAContraction(t *testing.T) {
	o := newObserver(t)
	for want, terms := range map[string][]string{
		"1 × dot product": {
			"x * y", "y * x", "fma(x, y, 0.0)", "x * y * table[k]", "(x - table[k]) * (y - table[k])", "-x * -y",
			"x * x * sqrt(y)", "rounded(2.0 * x) * y", "(x + f32(i)) * y * f32(j + k)",
		},
		"2 × dot product":       {"2.0 * x * y", "x * (y * 2.0)"},
		"0.125 × dot product":   {"x * y / 8.0"},
		"-1 × dot product":      {"-x * y", "0.0 - x * y"},
		"-3 × dot product":      {"scale * x * y"},
		"-0.3333 × dot product": {"x * y / scale"},
		"0 × dot product":       {"huge * x * y", "zero * x * y"},
		"1 × squared difference": {
			"(x - y) * (x - y)", "let d = x - y; d * d", "(y - x) * (y - x)", "pow(x - y, 2.0)", "sq(x - y)",
			"abs(x - y) * abs(y - x)", "sq(abs(x - y))", "(x + y) * (y + x)", "sq(-x + y)",
			"sq(x * table[k] - y * 3.0)",
			"x * x - 2.0 * x * y + y * y", "x * x + y * y + y * x * 2.0", "x * (x - y) - y * (x - y)",
			"sq(sqrt(x)) + sq(sqrt(y)) - 2.0 * sqrt(x) * sqrt(y)",
		},
		"-1 × squared difference":      {"(x - y) * (y - x)", "-sq(x - y)", "2.0 * x * y - x * x - y * y"},
		"0.5 × squared difference":     {"0.5 * (x - y) * (x - y)", "0.5 * x * x - x * y + 0.5 * y * y"},
		"-0.3333 × squared difference": {"sq(x - y) / scale", "(x * x - 2.0 * x * y + y * y) / scale"},
		"none": {
			"x + y", "x * x", "abs(x - y)", "x / y", "x * y + 1.0", "(x - y) * (x + y)", "(x - y) * abs(x - y)",
			"sq(x - y) * table[k]", "sq(x - y - table[k])", "sq(sq(x - y))", "x * x - x * y + y * y", "1e12 * x * y",
			"rounded(x * y)", "rounded(x * x) - 2.0 * x * y + y * y", "x * y * 3.0 * 5.0 * 7.0 * 9.0",
			"x * y * table[k + i / 100u]", "grown(x) * y",
		},
	} {
		for _, term := range terms {
			o.expect(term, want, all(flow.Pairs(o.points(20), o.points(30), term, argsFor(term)...)))
		}
	}
}

func TestASideOfADifferenceIsPinned(t *testing.T) {
	o := newObserver(t)
	o.expect("scaled", "1 × squared difference", all(flow.Pairs(o.points(20), o.points(30), "pow(x * 3.0 - y, 2.0)")))
	if !o.last.Term.Has(ir.Pin) {
		t.Errorf("the product can be fused into the difference:\n%v", o.last.Term)
	}
	o.expect("plain", "1 × squared difference", all(ml.SqDist(o.points(20), o.points(30))))
	if o.last.Term.Has(ir.Pin) {
		t.Errorf("a load is pinned:\n%v", o.last.Term)
	}
}

func TestContractionsOfViews(t *testing.T) {
	o := newObserver(t)
	a, b := o.points(20), o.points(30)
	o.expect("transposed", "1 × dot product", all(ml.MatMul(a.Transpose(), a)))
	o.expect("strided", "1 × dot product", all(flow.Pairs(a.Cols(1, 4), b.Cols(2, 5), "x * y")))
	o.expect("by columns", "1 × squared difference, direction 1", each(ml.SqDist(a, b).Transpose().ArgMin()))
}

func pointsOf[T flow.Scalar](o *observer) flow.Rows[T] {
	o.Helper()
	values, err := flow.As[T](o.points(20).Map("floor(x)").Flat()).Collect(o.Context())
	if err != nil {
		o.Fatal(err)
	}
	return flow.From(values).On(o.device).Rows(pointDepth)
}

func narrowSides[T flow.Scalar](o *observer, left, right string) {
	o.Helper()
	a, name := pointsOf[T](o), fmt.Sprintf("%T", *new(T))
	kept, err := a.Keep(o.Context())
	if err != nil {
		o.Fatal(err)
	}
	o.Cleanup(func() { _ = kept.Close() })
	o.expect(name, "2 × dot product"+left+right, all(flow.PairsTo[float32](a, a.Skip(1), "2.0 * f32(x) * f32(y)")))
	o.expect(name+" kept", "1 × dot product"+left+right, all(flow.PairsTo[float32](kept.Rows, a, "f32(x) * f32(y)")))
	o.expect(name+" beside floats", "1 × squared difference"+left,
		all(flow.PairsTo[float32](a, o.points(9), "pow(f32(x) - y, 2.0)")))
	o.expect(name+" moved", "1 × dot product"+right, all(flow.PairsTo[float32](a, a, "(f32(x) - 0.1) * f32(y)")))
}

func TestContractionsOfDoubles(t *testing.T) {
	o := newObserver(t)
	x := pointsOf[float64](o)
	o.expect("a product", "-0.3333 × dot product", each(flow.Pairs(x, x, "x * y / scale", argsFor("scale")...).Min()))
	o.expect("a square", "1 × squared difference", each(flow.Pairs(x, x, "x * x - 2.0 * x * y + y * y").ArgMin()))
}

func TestNarrowSides(t *testing.T) {
	const left, right = ", narrow left", ", narrow right"
	o := newObserver(t)
	narrowSides[uint8](o, left, right)
	narrowSides[int8](o, left, right)
	narrowSides[flow.Float16](o, left, right)
	narrowSides[flow.BFloat16](o, left, right)
	narrowSides[uint16](o, "", "")
	narrowSides[int16](o, "", "")
	signed := pointsOf[int8](o)
	o.expect("wrapped", "1 × dot product"+right, all(flow.PairsTo[float32](signed, signed, "f32(u32(x)) * f32(y)")))
}

func TestDirectionsThroughMaps(t *testing.T) {
	o := newObserver(t)
	gaps := ml.SqDist(o.points(20), o.points(40))
	for want, maps := range map[string][]string{
		"1 × squared difference, direction 1": {
			"x", "3.0 * x", "x / 7.0", "sqrt(x)", "sqrt(max(x, 0.0))", "0.5 * sqrt(4.0 * x)",
			"abs(x * scale)", "-x * scale",
		},
		"1 × squared difference, direction -1": {"-x", "x * scale", "x / scale", "-sqrt(x)", "rounded(x * 3.0) * -5.0"},
		"1 × squared difference": {
			"x + 1.0", "exp(x)", "x * x", "1.0 / x", "x * f32(j)", "x * norms[j]", "x / norms[i]", "sqrt(-x)",
			"min(x, 9.0)", "sqrt(x * scale)", "sqrt(sqrt(x))", "3.0 * sqrt(x)", "x / 3.0 / 5.0 / 7.0",
			"x * 2.0 + 0.0 * norms[i + j / 2u]",
		},
		"0 × squared difference": {"x * huge", "x * zero", "x * huge / huge"},
	} {
		for _, expr := range maps {
			o.expect(expr, want, each(gaps.Map(expr, argsFor(expr)...).ArgMin()))
		}
	}
	products := flow.Pairs(o.points(20), o.points(40), "-2.0 * (x * y)")
	o.expect("a negative term", "-2 × dot product, direction -1", each(products.Min()))
	o.expect("the root of a product", "-2 × dot product", each(products.Map("sqrt(-x)").Min()))
	ofOneSide := flow.Pairs(o.points(20), o.points(40), "-2.0 * x * y")
	o.expect("a factor of one side", "1 × dot product, direction 1", each(ofOneSide.Min()))
	const weighted = "x * y * table[k]"
	regrouped := flow.Pairs(o.points(20), o.points(40), weighted, argsFor(weighted)...)
	o.expect(weighted, "1 × dot product", each(regrouped.Max()))
}

func TestDirectionsOfSinks(t *testing.T) {
	const neither, least, greatest = "1 × squared difference", ", direction 1", ", direction -1"
	o := newObserver(t)
	gaps := ml.SqDist(o.points(20), o.points(40))
	for _, k := range []int{1, 3} {
		smallest, _ := gaps.Smallest(k)
		largest, _ := gaps.Largest(k)
		_, lowest := gaps.Map("-sqrt(x)").Largest(k)
		shifted, _ := gaps.Map("x + 1.0").Smallest(k)
		o.expect("Smallest", neither+least, all(smallest))
		o.expect("Largest", neither+greatest, all(largest))
		o.expect("Largest of negatives", neither+least, each(lowest.Flat()))
		o.expect("Smallest with an offset", neither, all(shifted))
	}
	o.expect("Max and ArgMax", neither+greatest, each(gaps.Max()), each(gaps.ArgMax()))
	o.expect("two that agree", neither+least, each(gaps.Min()), each(gaps.Map("-x").ArgMax()))
	o.expect("two that disagree", neither, each(gaps.Min()), each(gaps.Max()))
	o.expect("beside a sum", neither, each(gaps.Min()), each(gaps.Sum()))
	o.expect("beside a store", neither, each(gaps.Min()), all(gaps))
	o.expect("as integers", neither, each(flow.As[int32](gaps.Map("floor(x)").Flat()).Rows(40).Min()))

	if text := gaps.ArgMin().Explain(); !strings.Contains(text, "a squared difference that selects") {
		t.Errorf("Explain says:\n%s", text)
	}
}

func TestLearningSelects(t *testing.T) {
	const selects = "1 × squared difference, direction 1"
	o := newObserver(t)
	x := o.points(200)
	model, err := ml.KMeans(t.Context(), x, ml.KMeansOptions{K: 12})
	if err != nil {
		t.Fatal(err)
	}
	if last := o.found[len(o.found)-2:]; last[0] != selects || last[1] != selects {
		t.Errorf("the last step of k-means and its labels are %q", last)
	}
	o.expect("Assign", selects, each(model.Assign(x)))
	stream := flow.Stream(func(yield func([]float32, error) bool) { yield(waves(100*pointDepth), nil) })
	o.expect("Assign of a stream", selects, each(model.Assign(stream.On(o.device).Rows(pointDepth))))
	squares, _ := ml.Nearest(x, o.points(50), 3)
	o.expect("Nearest", selects, all(squares))
}
