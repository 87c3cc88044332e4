package typical

import "github.com/millrace-go/millrace/flow"

// Flow is a computation for inputs of any length.
type Flow struct {
	Name  string
	Build func(Inputs) Run
}

// Flows is the list. Every filter in it keeps everything, and no search finds anything, as Explain assumes.
var Flows = []Flow{
	{"map", func(in Inputs) Run { return arrays(in.x.Map("2.0 * x + y", flow.Vars{"y": in.y})) }},
	{"chain-and-sum", func(in Inputs) Run {
		return values(in.x.Map("x * gain", flow.Vars{"gain": 0.5}).Map("sqrt(abs(x))").Sum())
	}},
	{"diamond", func(in Inputs) Run {
		return arrays(in.doubled().Map("x + y", flow.Vars{"y": in.doubled().Map("x * x")}))
	}},
	{"statistics", func(in Inputs) Run { return values(in.x.Min(), in.x.Max(), in.x.Mean(), in.x.StdDev()) }},
	{"store-and-sum", func(in Inputs) Run { return arrays(in.doubled()).and(values(in.doubled().Sum())) }},
	{"same-sum-twice", func(in Inputs) Run { return values(in.doubled().Sum(), in.x.Map("x*2.0").Sum()) }},
	{"lazy-scalar", func(in Inputs) Run { return arrays(in.x.Map("x - mean", flow.Vars{"mean": in.x.Mean()})) }},
	{"dead-input", func(in Inputs) Run { return arrays(in.x.Sort().Map("7.0")) }},
	{"no-input", func(in Inputs) Run {
		return runOf[int](flow.Range(in.x.Len()).On(in.x.Backend()).Filter("x + 1u > 0u").Count())
	}},

	{"filter-and-sum", func(in Inputs) Run {
		return values(in.x.Filter("x > 0.0").Map("x * x").Filter("x < 9.0").Sum())
	}},
	{"filtered-columns", func(in Inputs) Run { return arrays(in.whereY(in.x), in.whereY(in.doubled())) }},
	{"filtered-and-zipped", func(in Inputs) Run {
		return values(in.whereY(in.x).Map("x * z", flow.Vars{"z": in.whereY(in.y)}).Sum())
	}},
	{"two-filters", func(in Inputs) Run { return arrays(in.x.Filter("x > 0.0"), in.x.Filter("x < 1.0")) }},
	{"index-of-a-filter", func(in Inputs) Run { return values(in.x.Filter("x > 0.0").Map("x * f32(i)").Sum()) }},

	{"views", func(in Inputs) Run { return values(in.doubled().Skip(in.offset).Take(in.x.Len() / 2).Max()) }},
	{"concat", func(in Inputs) Run { return arrays(in.x.Skip(in.offset).Concat(in.y).Map("-x")) }},
	{"gather", func(in Inputs) Run { return arrays(in.lookUp(in.x.Skip(in.offset).Take(groups))) }},
	{"computed-table", func(in Inputs) Run { return arrays(in.lookUp(in.doubled().Take(groups))) }},
	{"moving-mean", func(in Inputs) Run { return arrays(in.x.Skip(in.offset).Windows(5).Mean()) }},
	{"rolling-deviation", func(in Inputs) Run { return arrays(in.x.Windows(20).StdDev()) }},
	{"computed-windows", func(in Inputs) Run { return arrays(in.doubled().Windows(5).Max()) }},

	{"row-map", func(in Inputs) Run {
		return arrays(in.matrix.Map("x * v[j]", flow.Vars{"v": in.y.Take(width)}).Max())
	}},
	{"columns", func(in Inputs) Run { return arrays(flow.Columns(in.x, in.doubled()).MapRows("x[0] + x[1]")) }},
	{"column-sums", func(in Inputs) Run { return arrays(in.matrix.Map("x * x").Transpose().Sum()) }},
	{"softmax", func(in Inputs) Run { return arrays(in.matrix.Softmax()) }},
	{"gradient", func(in Inputs) Run {
		dots := in.matrix.Map("x * w[j]", flow.Vars{"w": in.y.Take(width)}).Sum()
		return arrays(in.matrix.Map("x * r[i]", flow.Vars{"r": dots.Map("x - 1.0")}).Transpose().Sum())
	}},
	{"transpose", func(in Inputs) Run { return arrays(in.matrix.Transpose()) }},
	{"stencil", func(in Inputs) Run {
		return arrays(in.matrix.Stencil("at(-1, 0) + at(0, 1) - x", flow.Clamp).Map("abs(x)"))
	}},
	{"product", func(in Inputs) Run { return arrays(flow.Pairs(in.matrix, in.centres, "x * y")) }},
	{"nearest-centre", func(in Inputs) Run { return runOf[[]uint32](in.gaps().ArgMin()) }},
	{"nearest-five", func(in Inputs) Run {
		nearest, _ := in.gaps().Map("sqrt(x)").Smallest(5)
		return arrays(nearest)
	}},

	{"histogram", func(in Inputs) Run { return runOf[[]uint32](in.doubled().Histogram(9, 0, 1)) }},
	{"sum-by", func(in Inputs) Run { return arrays(in.doubled().SumBy(in.keys, groups)) }},
	{"largest", func(in Inputs) Run {
		largest, where := in.doubled().Largest(10)
		return arrays(largest).and(runOf[[]uint32](where))
	}},
	{"scan", func(in Inputs) Run { return arrays(in.doubled().Scan("a + b")) }},
	{"scatter", func(in Inputs) Run { // into a fixed number of places, since a plan has a table for about that many
		return arrays(in.x.Take(groups).Scatter(in.keys, in.doubled()))
	}},
	{"noise", func(in Inputs) Run {
		return values(in.x.Map("x + z", flow.Vars{"z": flow.Normal(in.x.Len(), uint64(in.offset))}).Max())
	}},
	{"sort", func(in Inputs) Run { return values(in.doubled().Sort().Take(5).Sum()) }},

	{"bytes", func(in Inputs) Run { return runOf[[]uint8](in.bytes().Map("255 - x")) }},
	{"sum-of-bytes", func(in Inputs) Run { return runOf[int64](flow.Sum64(in.bytes())) }},
	{"float64-sum", func(in Inputs) Run { return runOf[float64](flow.As[float64](in.x).Map("0.1 * x").Sum()) }},
	{"int64-sort", func(in Inputs) Run {
		return runOf[[]int64](flow.MapTo[int64](in.sales.Take(in.x.Len()/2), "x.Time").Sort())
	}},
	{"two-fields", func(in Inputs) Run {
		return values(flow.MapTo[float32](in.sales.Filter("x.Count < 9"), "x.Price * f32(x.Count)").Sum())
	}},
	{"records", func(in Inputs) Run { return runOf[[]Sale](in.sales.Map("Sale(x.Time + 1, -x.Price, x.Count)")) }},
	{"cross", func(in Inputs) Run {
		return runOf[[][2]float32](flow.Cross[[2]float32](in.x, in.y.Take(width), "vec2(x - y, x * y)").Sum())
	}},

	{"search", func(in Inputs) Run { return runOf[int](in.x.Find("x > 1.0")) }},
	{"search-and-sum", func(in Inputs) Run { return runOf[bool](in.x.Any("x > 1.0")).and(values(in.x.Sum())) }},
	{"stream-sum", func(in Inputs) Run { return values(in.stream.Map("x * y", flow.Vars{"y": in.y}).Sum()) }},
	{"stream-scan", func(in Inputs) Run {
		return arrays(in.stream.Skip(in.offset).Filter("x > 0.0").Scan("max(a, b)"))
	}},
	{"stream-groups", func(in Inputs) Run { return arrays(in.stream.SumBy(in.keys, groups)) }},
	{"iterate", func(in Inputs) Run {
		halfway := func(x floats) floats { return x.Map("0.5 * (x + y)", flow.Vars{"y": in.y}) }
		return arrays(flow.Iterate(in.x, 9, halfway))
	}},
	{"iterate-and-sum", func(in Inputs) Run {
		return arrays(flow.Iterate(in.x, 3, func(x floats) floats { return x.Map("x / s", flow.Vars{"s": x.Sum()}) }))
	}},
}

func (in Inputs) doubled() floats { return in.x.Map("x * 2.0") }

func (in Inputs) bytes() flow.Flow[uint8] { return flow.MapTo[uint8](in.sales, "x.Count") }

func (in Inputs) whereY(f floats) floats { return f.Filter("y > 0.0", flow.Vars{"y": in.y}) }

func (in Inputs) lookUp(table floats) floats {
	return flow.MapTo[float32](in.keys, "t[x]", flow.Vars{"t": table})
}

func (in Inputs) gaps() flow.Rows[float32] {
	return flow.Pairs(in.matrix, in.centres, "(x - y) * (x - y)")
}
