package workload

import (
	"bytes"
	"math"
	"unsafe"

	"github.com/millrace-go/millrace/wgsl"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// Expression returns the workload that sums a user's expression over n values from 0 to 1. It has no
// Go loop. Its answer is checked against the language's one-at-a-time interpreter, which is slow.
func Expression(text string) (*Workload, error) {
	names := []wgsl.Name{{Name: "x", Type: wgsl.F32}, {Name: "i", Type: wgsl.U32}}
	expr, err := wgsl.Compile(text, wgsl.Env{Names: names, Result: wgsl.F32})
	if err != nil {
		return nil, err
	}
	return &Workload{
		Name: "expr", About: "the sum of " + text + " over n values from 0 to 1", Size: 1e6,
		Inputs: vector(0, 1),
		Flow:   func(r *Run) error { return get(r, r.in(0).Map(text).Sum()) },
		Want: func(d Data) Reference {
			return summedBy(d.N, within(1e-4), func() func(i int) float64 {
				evaluator, params := ir.NewEvaluator(expr.Func), make([]uint64, len(expr.Params))
				return func(i int) float64 {
					for k, p := range expr.Params {
						x := uint64(math.Float32bits(d.Values[0][i]))
						params[k] = [...]uint64{ir.True, x, uint64(i)}[p.Name-wgsl.Wanted]
					}
					return ir.Float.Value(evaluator.Eval(params...)[0])
				}
			})
		},
	}, nil
}

// read measures memory bandwidth. On the host that is done without millrace, by a vectorised search for a byte that is
// not there.
var read = &Workload{
	Name: "read", About: "one pass over n equal values", Size: 3e7,
	Inputs:    vector(0.3, 0.3),
	Flow:      func(r *Run) error { return get(r, r.in(0).Max()) },
	Loop:      func(d Data, _ int) func() Answer { return searchBytes(d, 1) },
	Libraries: map[string]Native{"search": searchBytes},
	Want:      func(d Data) Reference { return listed(exactly, float64(d.Values[0][0])) },
}

func searchBytes(d Data, threads int) func() Answer {
	memory := unsafe.Slice((*byte)(unsafe.Pointer(&d.Values[0][0])), 4*d.N)
	return func() Answer {
		found := sumRanges(len(memory), threads, func(lo, hi int) float64 {
			return float64(1 + bytes.IndexByte(memory[lo:hi], 0xff))
		})
		return List[float64]{float64(d.Values[0][0]) + found}
	}
}
