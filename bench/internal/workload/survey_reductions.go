package workload

import "github.com/millrace-go/millrace/flow"

// reduced is one value of the usual input.
func reduced[T number, V any](form string, reduce func(flow.Flow[T]) flow.Value[V]) sketch {
	return sketch{form, steps{usual[T]().flat}, func(r *Run) error { return fetch(r, reduce(flowOf[T](r, 0))) }}
}

func dot[T number]() sketch {
	return sketch{"dot", steps{usual[T]().flat, usual[T]().flat}, func(r *Run) error {
		return get(r, flowOf[T](r, 0).Map("x * y", vars{"y": flowOf[T](r, 1)}).Sum())
	}}
}

func filtered[T number]() sketch {
	return sketch{"filter", steps{size("percent", 1, 99), ranged[T](0, 100).flat}, func(r *Run) error {
		return leave(r, flowOf[T](r, 0).Filter("x < limit", vars{"limit": r.size("percent")}))
	}}
}

type (
	singles = flow.Flow[float32]
	doubles = flow.Flow[float64]
)

// largerSize is an op that the library does not know.
const largerSize = "max(abs(a), abs(b))"

var surveyReductions = []sketch{
	reduced("sum", singles.Sum), reduced("sum", doubles.Sum),
	reduced("sum", flow.Flow[int32].Sum), reduced("sum", flow.Flow[int64].Sum), reduced("sum", flow.Sum64[uint8]),
	reduced("max", singles.Max), reduced("min", doubles.Min), reduced("max", flow.Flow[int64].Max),
	reduced("max", flow.Flow[uint8].Max),
	reduced("argmax", singles.ArgMax), reduced("argmin", doubles.ArgMin), reduced("argmax", flow.Flow[int32].ArgMax),
	reduced("mean", singles.Mean), reduced("mean", flow.Flow[flow.Float16].Mean), reduced("mean", doubles.Mean64),
	reduced("variance", singles.Variance), reduced("variance", doubles.Variance64),
	reduced("deviation", singles.StdDev), reduced("deviation", doubles.StdDev64),
	reduced("any", func(x singles) flow.Value[bool] { return x.Any("x > 2.0") }),
	reduced("all", func(x singles) flow.Value[bool] { return x.All("x < 2.0") }),
	reduced("find", func(x singles) flow.Value[int] { return x.Find("x > 2.0") }),
	reduced("count", func(x singles) flow.Value[int] { return x.Filter("x > 0.5").Count() }),
	reduced("filtered-mean", func(x singles) flow.Value[float32] { return x.Filter("x > 0.5").Mean() }),
	reduced("slice-sum", func(x singles) flow.Value[float32] { return x.Take(x.Len() - 5).Skip(3).Sum() }),
	reduced("own-reduce", func(x singles) flow.Value[float32] { return x.Reduce(largerSize) }),
	dot[float32](), dot[float64](),
	filtered[float32](), filtered[float64](), filtered[uint8](),
	{"product", steps{ranged[float32](0.9999, 1.0001).flat}, func(r *Run) error { return get(r, r.in(0).Product()) }},
	{"summary", steps{unit.flat}, func(r *Run) error {
		x := r.in(0)
		return get(r, x.Min(), x.Max(), x.Mean(), x.StdDev())
	}},
	{"bounds", threeColumns, func(r *Run) error { return fetch(r, r.zipped().Max()) }},
	{"best-record", threeColumns, func(r *Run) error { return fetch(r, r.zipped().Reduce("select(a, b, b.x > a.x)")) }},
	{"standardise", steps{unit.flat}, func(r *Run) error {
		x := r.in(0)
		return leave(r, x.Map("(x - mean) / deviation", vars{"mean": x.Mean(), "deviation": x.StdDev()}))
	}},
	{"nonzero", steps{size("percent", 1, 99), ranged[float32](0, 100).flat}, func(r *Run) error {
		return leave(r, flow.Range(r.size("n")).Filter("y < limit", vars{"y": r.in(0), "limit": r.size("percent")}))
	}},
}

func scanned[T number](form, op string) sketch {
	return sketch{form, steps{costly(2), usual[T]().flat}, func(r *Run) error {
		return leave(r, flowOf[T](r, 0).Scan(op))
	}}
}

func scannedRows[T number](form, op string) sketch {
	return reshaped(form, usual[T](), func(m flow.Rows[T]) flow.Rows[T] { return m.Scan(op) })
}

var surveyScans = []sketch{
	scanned[float32]("running-sum", "a + b"), scanned[float64]("running-sum", "a + b"),
	scanned[int32]("running-sum", "a + b"), scanned[int64]("running-sum", "a + b"),
	scanned[float32]("running-max", "max(a, b)"), scanned[int64]("running-max", "max(a, b)"),
	scanned[float32]("own-scan", largerSize),
	scannedRows[float32]("row-running-sum", "a + b"), scannedRows[float64]("row-running-sum", "a + b"),
	scannedRows[float32]("row-running-max", "max(a, b)"),
	reshaped("column-running-sum", unit, func(m matrix) matrix { return m.Transpose().Scan("a + b").Transpose() }),
	{"drawdown", steps{costly(2), unit.flat}, func(r *Run) error {
		return get(r, r.in(0).Scan("max(a, b)").Map("x - y", vars{"y": r.in(0)}).Max())
	}},
	{"running-records", append(steps{costly(2)}, threeColumns...), func(r *Run) error {
		return leave(r, r.zipped().Scan("a + b"))
	}},
	{"smoothing", steps{costly(4), unit.flat}, func(r *Run) error {
		lines := flow.MapTo[[2]float32](r.in(0), "vec2f(0.75, 0.25 * x)")
		return leave(r, flow.MapTo[float32](lines.Scan("vec2f(a.x * b.x, a.y * b.x + b.y)"), "x.y"))
	}},
}
