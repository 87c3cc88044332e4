package flow_test

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/millrace-go/millrace/backend/cpu"
	"github.com/millrace-go/millrace/flow"
	"github.com/millrace-go/millrace/wgsl"
)

func TestBadInputNamesItsCause(t *testing.T) {
	x, keys := flow.From([]float32{1, 2, 3, 4}), flow.From([]uint32{0, 1})
	with := func(vars ...flow.Arg) error { return x.Map("x", vars...).Err() }
	negative, _ := x.Largest(-1)
	long := x
	for range flow.MaxSteps + 1 {
		long = long.Skip(0)
	}
	tall := flow.Range(1 << 24).Rows(1)
	for want, err := range map[string]error{
		"the lengths 4 and 2":          x.Map("x + f32(y)", flow.Vars{"y": keys}).Sum().Err(),
		"have the lengths 4 and 2":     x.SumBy(keys, 2).Err(),
		"step defines itself":          with(flow.Vars{"i": 1}),
		"given twice in Vars":          with(flow.Vars{"a": 1}, flow.Vars{"a": 1}),
		"in Vars and by a library":     with(flow.Vars{"a": 1}, flow.MustDefine("const a = 2;")),
		"not a WGSL name":              with(flow.Vars{"a b": 1}),
		"cannot use this string":       with(flow.Vars{"a": "1"}),
		"cannot use this <nil>":        with(flow.Vars{"a": nil}),
		"cannot use this *flow.Kept":   with(flow.Vars{"a": (*flow.Kept[float32])(nil)}),
		"string cannot be an element":  with(flow.Vars{"a": []string{"1"}}),
		"1e+39, which f32 cannot hold": x.Map("x * a", flow.Vars{"a": 1e39}).Err(),
		"only Rows.Map":                with(flow.Vars{"a": x.Rows(2)}),
		"an expression is nil":         with(nil),
		"a Lib is nil":                 with((*flow.Lib)(nil)),
		"two backends":                 x.On(cpu.New(cpu.Options{})).Concat(x.On(cpu.New(cpu.Options{}))).Err(),
		"On is nil":                    x.On((*cpu.Backend)(nil)).Err(),
		"a zero Flow":                  flow.Flow[int32]{}.Map("x").Rows(2).Transpose().Sum().Max().Err(),
		"Range of -1":                  flow.Range(-1).Err(),
		"a u32 index cannot count":     flow.Range(math.MaxInt).Err(),
		"Take or Skip of -2":           x.Take(-2).Err(),
		"rows of 3 leave 1":            x.Rows(3).Err(),
		"elements, not 0":              x.Windows(0).Err(),
		"columns 1 to 3 of 2":          x.Rows(2).Cols(1, 3).Err(),
		"at least one flow":            flow.Columns[int32]().Err(),
		"at least 0, not -1":           negative.Err(),
		"groups or bins, not 0":        x.Histogram(0, 0, 1).Err(),
		"groups or bins, not 1000000":  flow.Bincount(keys, 1e9).Err(),
		"lo below hi":                  x.Rows(2).Histogram(2, 1, math.NaN()).Err(),
		"quantile lies from 0 to 1":    x.Quantile(1.5).Err(),
		"a chain can have":             long.Err(),
		"a matrix can have":            flow.Pairs(flow.Range(1<<30).Rows(1), flow.Range(1<<30).Rows(1), "x").Err(),
		"a Stream is nil":              flow.Stream[int32](nil).Err(),
		"a Read is nil":                flow.Read[int32](nil).Err(),
		"KeepTo is nil":                flow.Run(t.Context(), x.To(nil)),
		"has no data":                  flow.Run(t.Context(), flow.Output{}),
		"can hold":                     flow.Run(t.Context(), flow.Pairs(tall, tall, "x").To(new([]uint32))),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want one with %q", err, want)
		}
	}
}

func TestTheFirstErrorIsCarried(t *testing.T) {
	_, err := flow.From([]int32{1}).Map("x * 2.0").Filter("nonsense(").Sort().Take(-1).Sum().Get(t.Context())
	var fault *wgsl.Error
	if !errors.As(err, &fault) || fault.Column != 3 {
		t.Error(err)
	}
	own := errors.New("own")
	failed := flow.From([]float32{1}).Map("x + y", flow.Vars{"y": flow.Fail[float32](own)})
	if _, err := failed.Collect(t.Context()); !errors.Is(err, own) {
		t.Error(err)
	}
}

func TestNamedTypesAndCopiedVars(t *testing.T) {
	type celsius float32
	vars := flow.Vars{"offset": celsius(1), "table": []celsius{10, 20}}
	warmer := flow.From([]celsius{1, 2}).Map("x + offset + table", vars)
	vars["offset"] = 100
	if got, err := warmer.Max().Get(t.Context()); got != 23 || err != nil {
		t.Errorf("got %v and the error %v", got, err)
	}
}

func TestAPanicInAStreamReachesTheCaller(t *testing.T) {
	defer func() {
		if caught := recover(); caught != "mine" {
			t.Errorf("recovered %v", caught)
		}
	}()
	_, _ = flow.Stream(func(func([]int32, error) bool) { panic("mine") }).Sum().Get(t.Context())
}
