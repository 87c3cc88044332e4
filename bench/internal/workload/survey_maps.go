package workload

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/millrace-go/millrace/flow"
)

type vars = flow.Vars

// mapped is a Map of one input, with any more as y and z.
func mapped[T number](form, expr string, inputs ...Input) sketch {
	var all steps
	for _, in := range inputs {
		all = append(all, in.flat)
	}
	return sketch{form, all, func(r *Run) error {
		others := vars{}
		for k, name := range []string{"y", "z"}[:len(inputs)-1] {
			others[name] = flowOf[T](r, k+1)
		}
		return leave(r, flowOf[T](r, 0).Map(expr, others))
	}}
}

func axpy[T number]() sketch { return mapped[T]("axpy", "3 * x + y", usual[T](), usual[T]()) }

func gelu[T number]() sketch {
	return mapped[T]("gelu", "0.5 * x * (1.0 + erf(x * sqrt(0.5)))", ranged[T](0, 4))
}

func cast[U, T number](form string, more ...step) sketch {
	return sketch{form, append(more, usual[T]().flat), func(r *Run) error {
		return leave(r, flow.As[U](flowOf[T](r, 0)))
	}}
}

var surveyLib = flow.MustDefine(`
	fn cube_root(x: f32) -> f32 {
		var root = 1.0;
		for (var turn = 0; turn < 8; turn++) { root = (2.0 * root + x / (root * root)) / 3.0; }
		return root;
	}`)

const threePointMean = `
	@group(0) @binding(0) var<storage> xs: array<f32>;
	@group(0) @binding(1) var<storage, read_write> out: array<f32>;
	@compute @workgroup_size(256)
	fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
		for (var i = id.x; i < arrayLength(&out); i += 256u * groups.x) {
			out[i] = (xs[i] + xs[i + 1u] + xs[i + 2u]) / 3.0;
		}
	}`

type vector3 = [3]float32

func (r *Run) zipped() flow.Flow[vector3] { return flow.Zip[vector3](r.in(0), r.in(1), r.in(2)) }

var threeColumns = steps{costly(2), unit.flat, unit.flat, unit.flat}

var inChunks = append(slices.Clone(hostValues), size("chunk", 1<<10, 1<<22))

// chunks is the first input as a sequence.
func (r *Run) chunks(yield func([]float32, error) bool) {
	for chunk := range slices.Chunk(r.data.Values[0], r.size("chunk")) {
		if !yield(chunk, nil) {
			return
		}
	}
}

var surveyMaps = []sketch{
	axpy[float32](), axpy[float64](), axpy[flow.Float16](), axpy[int32](), axpy[int64](),
	gelu[float32](), gelu[float64](), gelu[flow.Float16](),
	cast[flow.Float16, float32]("to-half", loosely(1e-3)), cast[flow.BFloat16, float32]("to-bfloat", loosely(1e-2)),
	cast[float64, float32]("to-double"), cast[float32, uint8]("to-single"), cast[float32, flow.Float16]("to-single"),
	mapped[float32]("relu", "max(x, 0.0)", signed),
	mapped[float32]("sigmoid", "1.0 / (1.0 + exp(-x))", logits),
	mapped[float32]("tanh", "tanh(x)", logits),
	mapped[float32]("power", "pow(x, y)", unit, unit),
	mapped[float32]("polynomial", "(((0.2 * x + 0.25) * x + 0.3) * x + 0.5) * x + 1.0", signed),
	mapped[float32]("angle", "atan2(sin(x) * cos(y), z)", signed, signed, unit),
	mapped[float32]("adam", "x - 0.001 * y / (sqrt(z) + 1e-8)", signed, signed, unit),
	mapped[uint8]("brighten", "min(x + 40u, 255u)", usual[uint8]()),
	mapped[int32]("hash", "let h = (x ^ (x >> 15u)) * 73244475; h ^ (h >> 13u)", ranged[int32](0, 1<<31)),
	mapped[int64]("hour", "x / 3600 % 24", ranged[int64](0, 1<<40)),
	{"mask", steps{unit.flat}, func(r *Run) error { return leave(r, flow.MapTo[bool](r.in(0), "x > 0.5")) }},
	{"ramp", nil, func(r *Run) error {
		return leave(r, flow.MapTo[float32](flow.Range(r.size("n")).On(r.backend), "f32(x) * 0.5"))
	}},
	{"gather", steps{size("table", 16, 1<<26), unit.by("table", ""), below("n", "table")}, func(r *Run) error {
		return leave(r, flow.MapTo[float32](r.keys(1), "y[x]", vars{"y": r.in(0)}))
	}},
	{"reverse", steps{unit.flat}, func(r *Run) error {
		return leave(r, r.in(0).Map("y[n - 1 - i]", vars{"y": r.in(0), "n": r.in(0).Len()}))
	}},
	{"diff", steps{unit.flat}, func(r *Run) error {
		return leave(r, r.in(0).Skip(1).Map("x - y[i]", vars{"y": r.in(0)}))
	}},
	{"concat", threeColumns, func(r *Run) error { return leave(r, r.in(0).Concat(r.in(1), r.in(2))) }},
	{"concat-map", threeColumns, func(r *Run) error { return leave(r, r.in(0).Concat(r.in(1), r.in(2)).Map("x * x")) }},
	{"concat-sum", threeColumns, func(r *Run) error { return get(r, r.in(0).Concat(r.in(1), r.in(2)).Sum()) }},
	{"stack", threeColumns, func(r *Run) error { return leaveRows(r, flow.Columns(r.in(0), r.in(1), r.in(2))) }},
	{"zip-length", threeColumns, func(r *Run) error { return leave(r, flow.MapTo[float32](r.zipped(), "length(x)")) }},
	{"newton", steps{costly(4), ranged[float32](0.5, 8).flat}, func(r *Run) error {
		return leave(r, r.in(0).Map("cube_root(x)", surveyLib))
	}},
	// Each side has a generator of its own, so these answers agree only as two samples do.
	{"monte-carlo", steps{costly(2), loosely(0.1)}, func(r *Run) error {
		x, y := flow.Uniform(r.size("n"), 1).On(r.backend), flow.Uniform(r.size("n"), 2)
		return get(r, x.Map("f32(x * x + y * y < 1.0)", vars{"y": y}).Mean())
	}},
	{"noise-power", steps{loosely(0.1)}, func(r *Run) error {
		return get(r, flow.Normal(r.size("n"), 1).On(r.backend).Map("x * x").Mean())
	}},
	{"iterate", steps{costly(16), size("turns", 4, 32), unit.flat}, func(r *Run) error {
		return leave(r, flow.Iterate(r.in(0), r.size("turns"), func(x flow.Flow[float32]) flow.Flow[float32] {
			return x.Map("0.9 * x + 0.05 * mean", vars{"mean": x.Mean()})
		}))
	}},
	{"oscillate", steps{costly(16), size("turns", 4, 32), unit.flat, unit.flat}, func(r *Run) error {
		place, speed := r.in(0), r.in(1)
		flow.Repeat(r.size("turns"), func() {
			speed = speed.Map("x - 0.1 * y", vars{"y": place})
			place = place.Map("x + 0.1 * y", vars{"y": speed})
		}, &place, &speed)
		return leave(r, place)
	}},
	{"converge", steps{costly(16), ranged[float32](1, 1000).flat}, func(r *Run) error {
		root, squares := r.in(0), vars{"y": r.in(0)}
		flow.RepeatUntil(100, func() flow.Value[bool] {
			root = root.Map("0.5 * (x + y / x)", squares)
			return root.All("x * x < 1.00001 * y", squares)
		}, &root)
		return leave(r, root)
	}},
	{"shader", steps{unit.flat}, func(r *Run) (err error) {
		shader := *stateOf(r, func() (shader **flow.Shader) {
			shader = new(*flow.Shader)
			*shader, err = flow.DefineShader(threePointMean)
			return shader
		})
		if err != nil {
			return err
		}
		n := r.size("n") - 2
		return leave(r, flow.Dispatch[float32](shader, [3]int{min(n/1024+1, 1<<15), 1, 1}, n, vars{"xs": r.in(0)}))
	}},
}

var hostValues = steps{fromHost, costly(4), unit.flat}

// visiting is for steps that call Go for each element. Python has nothing like them, so their peer is a Go loop.
var visiting = steps{fromHost, costly(16), unit.flat, besideLoop(sumLoop(expLogSum[float32]))}

func sumOfShards(x singles, sum *float32) []flow.Output { return []flow.Output{x.Sum().To(sum)} }

// sumInShards takes the halves of its input apart, and merges them.
func sumInShards(r *Run) error {
	sharded, err := flow.Shard(sumOfShards)
	if err != nil {
		return err
	}
	half := r.size("n") / 2
	first, firstErr := sharded.Partial(r.ctx, 0, r.in(0).Take(half))
	second, secondErr := sharded.Partial(r.ctx, int64(half), r.in(0).Skip(half))
	if err := errors.Join(firstErr, secondErr); err != nil {
		return err
	}
	both, err := sharded.Merge(r.ctx, first, second)
	if err != nil {
		return err
	}
	sum, err := sharded.Finish(r.ctx, both)
	deliver(r, []float32{sum})
	return err
}

var surveyHost = []sketch{
	{"host-sum", hostValues, func(r *Run) error { return get(r, r.in(0).Sum()) }},
	{"shards", hostValues, sumInShards},
	{"host-map", hostValues, func(r *Run) error {
		values, err := r.in(0).Map(expLogExpr).Collect(r.ctx)
		deliver(r, values)
		return err
	}},
	{"host-rows", steps{fromHost, costly(4), anyColumns, logits.table}, func(r *Run) error {
		values, err := r.matrix(0).Softmax().Collect(r.ctx)
		deliver(r, values)
		return err
	}},
	{"keep-rows", steps{fromHost, costly(4), anyColumns, unit.table}, func(r *Run) error {
		kept, err := flow.From(r.data.Values[0]).Rows(r.size("cols")).On(r.backend).Map("x * x").Keep(r.ctx)
		if err != nil {
			return err
		}
		defer kept.Close() //nolint:errcheck // it is always nil
		return get(r, kept.Flat().Sum())
	}},
	{"convert", steps{fromHost, costly(4), usual[float64]().flat, loosely(1e-4)}, func(r *Run) error {
		return get(r, flow.Convert[float32](valuesOf[float64](r.data, 0)).On(r.backend).Sum())
	}},
	{"stream", inChunks, func(r *Run) error {
		return get(r, flow.Stream(r.chunks).On(r.backend).Map(expLogExpr).Sum())
	}},
	{"replay", inChunks, func(r *Run) error {
		x := flow.Replay(r.chunks).On(r.backend)
		return get(r, x.Map("abs(x - mean)", vars{"mean": x.Mean()}).Sum())
	}},
	{"read", hostValues, func(r *Run) error {
		file := stateOf(r, func() *[]byte {
			raw, _ := binary.Append(nil, binary.LittleEndian, r.data.Values[0]) // floats always encode
			return &raw
		})
		return get(r, flow.Read[float32](bytes.NewReader(*file)).On(r.backend).Map(expLogExpr).Sum())
	}},
	{"chunks", visiting, func(r *Run) error {
		sum := 0.0
		for chunk, err := range r.in(0).Map(expLogExpr).Chunks(r.ctx) {
			if err != nil {
				return err
			}
			for _, x := range chunk {
				sum += float64(x)
			}
		}
		deliver(r, []float64{sum})
		return nil
	}},
	{"fold", visiting, func(r *Run) error {
		add := func(sum float64, x float32) float64 { return sum + float64(x) }
		sum, err := flow.Fold(r.ctx, r.in(0).Map(expLogExpr), 0, add)
		deliver(r, []float64{sum})
		return err
	}},
	{"for-each", visiting, func(r *Run) error {
		sum := []float64{0}
		deliver(r, sum)
		return r.in(0).Map(expLogExpr).ForEach(r.ctx, func(x float32) error { sum[0] += float64(x); return nil })
	}},
}
