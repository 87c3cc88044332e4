package fuse_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/millrace-go/millrace/flow"
)

func into(flows ...flow.Flow[float32]) (outs []flow.Output) {
	for _, f := range flows {
		outs = append(outs, f.To(new([]float32)))
	}
	return outs
}

func values(all ...flow.Value[float32]) (outs []flow.Output) {
	for _, v := range all {
		outs = append(outs, v.To(new(float32)))
	}
	return outs
}

func TestKernelCounts(t *testing.T) {
	const n = 1 << 20
	x, y, keys := flow.From(make([]float32, n)), flow.From(make([]float32, n)), flow.From(make([]uint32, n))
	r, doubled, positive := x.Rows(64), x.Map("x * 2.0"), flow.Vars{"y": y}
	gaps := flow.Pairs(r, y.Rows(64).Take(500), "(x - y) * (x - y)")
	nearest, _ := gaps.Map("sqrt(x)").Smallest(5)
	largest, _ := doubled.Largest(10)
	long := x
	for range 5000 {
		long = long.Map("x + 1.0")
	}
	for name, c := range map[string]struct {
		outs    []flow.Output
		kernels int
		says    string
	}{
		"chain":               {values(x.Map("x * g", flow.Vars{"g": 0.5}).Map("sqrt(abs(x))").Sum()), 1, "fold over"},
		"diamond":             {into(doubled.Map("x + y", flow.Vars{"y": doubled.Map("exp(x)")})), 1, "from 1 buffer"},
		"statistics":          {values(x.Min(), x.Max(), x.Mean(), x.StdDev()), 1, "fold + fold + fold + fold"},
		"store and sum":       {append(into(doubled), values(doubled.Sum())...), 1, "store + fold"},
		"same sum twice":      {values(doubled.Sum(), x.Map("x*2.0").Sum()), 1, "pass 1: fold over"},
		"histogram":           {[]flow.Output{doubled.Histogram(9, 0, 1).To(new([]uint32))}, 1, "tally"},
		"dead input":          {into(x.Sort().Map("7.0")), 1, "from 0 buffer"},
		"filter and sum":      {values(x.Filter("x > 0.0").Map("x * x").Filter("x < 9.0").Sum()), 1, "fold over"},
		"filtered columns":    {into(x.Filter("y > 0.0", positive), doubled.Filter("y > 0.0", positive)), 1, "compact + compact"},
		"filtered and zipped": {values(x.Filter("y > 0.0", positive).Map("x * z", flow.Vars{"z": y.Filter("y > 0.0", positive)}).Sum()), 1, ""},
		"views":               {values(doubled.Skip(3).Take(n / 2).Max()), 1, ""},
		"gather":              {into(flow.MapTo[float32](keys, "t[x]", flow.Vars{"t": x.Skip(1)})), 1, ""},
		"windows":             {into(x.Windows(5).Mean()), 1, ""},
		"row map":             {into(r.Map("x * v[j] + u[i]", flow.Vars{"v": y, "u": y}).Max()), 1, ""},
		"columns":             {into(flow.Columns(x, doubled).MapRows("x[0] + x[1]")), 1, ""},
		"column sums":         {into(r.Map("x * x").Transpose().Sum()), 1, ""},
		"sum by":              {into(doubled.SumBy(keys, 7)), 1, "tally"},
		"best k":              {into(largest), 1, "best"},
		"pairs and min":       {into(gaps.Map("-x").Min()), 1, "16384 × 500 × 64"},
		"pairs and best k":    {into(nearest.Flat()), 1, "best over 16384 × 500 × 64"},
		"no input":            {[]flow.Output{flow.Range(1 << 30).Filter("x * x < 9u").Count().To(new(int))}, 1, "from 0 buffer"},

		"lazy scalar":       {into(x.Map("x - mean", flow.Vars{"mean": x.Mean()})), 2, ""},
		"index of a filter": {values(x.Filter("x > 0.0").Map("f32(i)").Sum()), 2, "compact"},
		"other conditions":  {into(x.Filter("x > a", flow.Vars{"a": 1}), x.Filter("x > a", flow.Vars{"a": 2})), 2, ""},
		"computed table":    {into(flow.MapTo[float32](keys, "t[x]", flow.Vars{"t": doubled})), 2, "read as a table"},
		"computed windows":  {into(doubled.Windows(5).Max()), 2, "read many times"},
		"scan":              {into(doubled.Scan("a + b")), 2, "scan"},
		"sort":              {values(doubled.Sort().Take(5).Sum()), 2, "sort"},
		"long chain":        {into(long), 3, "node budget"},
	} {
		text := flow.Explain(c.outs...)
		if !strings.HasPrefix(text, fmt.Sprint(c.kernels, " kernel")) || !strings.Contains(text, c.says) {
			t.Errorf("%s: want %d kernel(s) and %q, got\n%s", name, c.kernels, c.says, strings.Split(text, "\n\n")[0])
		}
	}
}

func TestFunctionsAndRepeatsCostNothing(t *testing.T) {
	x, lib := flow.From(make([]float32, 1000)), flow.MustDefine("fn ease(t: f32) -> f32 { let s = t * t; return s * (3.0 - 2.0 * t); }")
	inline := x.Map("x * x * (3.0 - 2.0 * x)").Explain()
	if called := x.Map("ease(x)", lib).Explain(); called != inline {
		t.Errorf("a call gives\n%s\nand its body\n%s", called, inline)
	}
	for range 60 {
		x = x.Map("x * x * (2.0 - 1.0)")
	}
	if got := strings.Count(x.Explain(), " * "); got != 60 {
		t.Errorf("60 squarings take %d products", got)
	}
}
