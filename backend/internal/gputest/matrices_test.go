package gputest

import (
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/millrace-go/millrace/backend/internal/gpu/driver"
	"github.com/millrace-go/millrace/backend/internal/gpu/shader"
	"github.com/millrace-go/millrace/conformance"
	"github.com/millrace-go/millrace/flow"
)

// matrixBackend uses its matrix units for work of any size, and notes the schedules that it compiles.
type matrixBackend struct {
	*Backend
	compiled sync.Map
}

// rewriting is a device that changes the text of each program, as a driver with a fault might.
type rewriting struct {
	driver.Device
	rewrite func(source string) string
}

type rewritingLayout struct {
	driver.Layout
	rewrite func(source string) string
}

func (r rewriting) LayoutOf(uniformWords int, writes []bool) (driver.Layout, error) {
	layout, err := r.Device.LayoutOf(uniformWords, writes)
	return rewritingLayout{Layout: layout, rewrite: r.rewrite}, err
}

func (l rewritingLayout) NewPipeline(source string) (driver.Pipeline, error) {
	return l.Layout.NewPipeline(l.rewrite(source))
}

func openWithMatrixUnits(t *testing.T, o Options) *matrixBackend {
	t.Helper()
	b := &matrixBackend{Backend: openerOf(t, drivers["vulkan"])(o)}
	if b.Granted().Shaders.MatrixSize == 0 {
		if os.Getenv("MILLRACE_MATRIX_UNITS") != "" {
			t.Fatal(b.Name(), "has no matrix units, or they have failed their trial")
		}
		t.Skip(b.Name(), "has no matrix units")
	}
	b.Granted().Shaders.ForcesMatrices = true
	b.Inspect(func(source string) { b.compiled.Store(scheduleOf(source), true) })
	return b
}

// openWithoutExactRoute leaves unwritten all that the matrix units leave open.
func openWithoutExactRoute(t *testing.T) *matrixBackend {
	t.Helper()
	b := openWithMatrixUnits(t, Options{})
	*b.Driver() = rewriting{Device: b.driver(), rewrite: func(source string) string {
		const start = "if !take_open(thread, top, piece) { return; }"
		if strings.HasSuffix(scheduleOf(source), "leave open") && !strings.Contains(source, start) {
			t.Error("the exact route does not start as this test expects")
		}
		return strings.Replace(source, start, "return;", 1)
	}}
	return b
}

func scheduleOf(source string) string {
	comment, _, _ := strings.Cut(source, "\n")
	return strings.TrimPrefix(comment, "// ")
}

func needsMatrixUnits(schedule string) bool { return strings.Contains(schedule, "matrix units") }

// mustHaveRun fails the test unless a schedule has been compiled since it was last called.
func (b *matrixBackend) mustHaveRun(t *testing.T, schedule string) {
	t.Helper()
	if _, ok := b.compiled.LoadAndDelete(schedule); !ok {
		t.Errorf("nothing was run by %s", schedule)
	}
}

func normals(seed uint64, n int) []float32 {
	random, xs := rand.New(rand.NewPCG(seed, 0)), make([]float32, n)
	for k := range xs {
		xs[k] = float32(random.NormFloat64())
	}
	return xs
}

// pairing is two matrices of one depth.
type pairing struct {
	a, b  []float32
	depth int
}

func normalPairing(rows, cols, depth int) pairing {
	return pairing{a: normals(1, rows*depth), b: normals(2, cols*depth), depth: depth}
}

func (p pairing) on(b *Backend, term string) flow.Rows[float32] {
	return flow.Pairs(flow.From(p.a).On(b).Rows(p.depth), flow.From(p.b).Rows(p.depth), term)
}

// checkProducts holds each element to a share of the sum of its magnitudes.
func (p pairing) checkProducts(t *testing.T, got []float32, share float64) {
	t.Helper()
	cols := len(p.b) / p.depth
	if len(got) != len(p.a)/p.depth*cols {
		t.Fatalf("there are %d products", len(got))
	}
	for point, product := range got {
		sum, magnitudes := 0.0, 0.0
		for k := range p.depth {
			term := float64(p.a[point/cols*p.depth+k]) * float64(p.b[point%cols*p.depth+k])
			sum, magnitudes = sum+term, magnitudes+math.Abs(term)
		}
		if !(math.Abs(float64(product)-sum) <= share*magnitudes) {
			t.Fatalf("element (%d, %d) is %g, not %g", point/cols, point%cols, product, sum)
		}
	}
}

func TestMatrixUnitsMultiplyOrdinaryDataAlone(t *testing.T) {
	b, p := openWithoutExactRoute(t), normalPairing(150, 133, 101)
	got, err := p.on(b.Backend, "x * y").Collect(t.Context())
	must(t, err)
	p.checkProducts(t, got, 0x1p-21)
	b.mustHaveRun(t, "multiplying on matrix units")
}

func TestMatrixUnitsScreenOrdinaryDataAlone(t *testing.T) {
	b, exact := openWithoutExactRoute(t), openWithMatrixUnits(t, Options{})
	exact.Granted().Shaders.MatrixSize = 0
	searches := map[string]func(flow.Rows[float32]) (flow.Flow[float32], flow.Flow[uint32]){
		"least": func(r flow.Rows[float32]) (flow.Flow[float32], flow.Flow[uint32]) { return r.Min(), r.ArgMin() },
		"five least": func(r flow.Rows[float32]) (flow.Flow[float32], flow.Flow[uint32]) {
			values, indices := r.Smallest(5)
			return values.Flat(), indices.Flat()
		},
	}
	for name, search := range searches {
		for _, term := range []string{"(x - y) * (x - y)", "x * y"} {
			for _, p := range []pairing{normalPairing(70, 1500, 36), normalPairing(270, 333, 131)} {
				run := func(b *Backend) (values []float32, indices []uint32) {
					v, i := search(p.on(b, term))
					must(t, flow.Run(t.Context(), v.To(&values), i.To(&indices)))
					return values, indices
				}
				values, indices := run(b.Backend)
				wantValues, wantIndices := run(exact.Backend)
				if !slices.Equal(values, wantValues) || !slices.Equal(indices, wantIndices) {
					t.Errorf("the %s of %s over a depth of %d differ from the exact route's", name, term, p.depth)
				}
				b.mustHaveRun(t, "scoring on matrix units")
			}
		}
	}
}

func TestMatrixUnitsChangeNoBitOfASearchThatIsNotScreened(t *testing.T) {
	b, exact := openWithMatrixUnits(t, Options{}), openWithMatrixUnits(t, Options{})
	exact.Granted().Shaders.MatrixSize = 0
	fewColumns := normalPairing(40, 50, 101)
	got, err := fewColumns.on(b.Backend, "x * y").Max().Collect(t.Context())
	must(t, err)
	want, err := fewColumns.on(exact.Backend, "x * y").Max().Collect(t.Context())
	must(t, err)
	if !slices.Equal(got, want) {
		t.Error("the largest products differ from the exact route's")
	}
}

func TestMatrixUnitsKeepThePromises(t *testing.T) {
	b := openWithMatrixUnits(t, Options{})
	conformance.RunContractions(t, b.Backend)
	for _, name := range shader.Schedules() {
		if needsMatrixUnits(name) && !strings.HasSuffix(name, "on trial") {
			b.mustHaveRun(t, name)
		}
	}
}

func TestMatrixUnitsThatFailTheirTrialAreNotUsed(t *testing.T) {
	openWithMatrixUnits(t, Options{})
	for name, fault := range map[string]*strings.Replacer{
		"orders a fragment anew": strings.NewReplacer("return words.xzyw;", "return words;"),
		"drops subnormals": strings.NewReplacer(
			"f16(values[k])", "f16(values[k] * step(0x1p-14f, abs(values[k])))"),
	} {
		b := openerOf(t, func() ([]driver.Adapter, error) {
			adapters, err := drivers["vulkan"]()
			faulty := adapters[0]
			faulty.Open = func(want driver.Limits) (driver.Device, error) {
				opened, err := adapters[0].Open(want)
				return rewriting{Device: opened, rewrite: fault.Replace}, err
			}
			return []driver.Adapter{faulty}, err
		})(Options{})
		if size := b.Granted().Shaders.MatrixSize; size != 0 {
			t.Errorf("a device that %s has matrices of size %d", name, size)
		}
	}
}

func TestMatrixScreenGivesWayWhereMemoryIsShort(t *testing.T) {
	const budget, depth = 4 << 20, 32
	b, p := openWithMatrixUnits(t, Options{MemoryBudget: budget}), normalPairing(32, 1024, depth)
	copy(p.a, p.b[500*depth:])
	queries, err := flow.From(p.a).On(b).Rows(depth).Keep(t.Context())
	must(t, err)
	points, err := flow.From(p.b).On(b).Rows(depth).Keep(t.Context())
	must(t, err)
	const left = 32 << 10 // half of what the packed points would take
	filler, err := flow.Range((budget-left)/4 - b.InUse()).On(b).Keep(t.Context())
	must(t, err)
	defer func() { must(t, filler.Close()) }()
	got, err := flow.Pairs(queries.Rows, points.Rows, "(x - y) * (x - y)").ArgMin().Collect(t.Context())
	must(t, err)
	for row, nearest := range got {
		if int(nearest) != 500+row {
			t.Fatalf("the nearest of query %d is point %d", row, nearest)
		}
	}
}

func TestMatrixUnitsTakeHalvesAndBytesAsTheyAre(t *testing.T) {
	const lines, depth = 300, 128
	b := openWithMatrixUnits(t, Options{})
	halves := flow.From(make([]flow.Float16, lines*depth)).On(b).Rows(depth)
	bytes := flow.From(make([]int8, lines*depth)).On(b).Rows(depth)
	for _, text := range []string{
		flow.PairsTo[float32](halves, halves, "x * y").Explain(),
		flow.PairsTo[float32](halves, halves, "(x - y) * (x - y)").ArgMin().Explain(),
		flow.Pairs(flow.RowsAs[float32](halves), flow.RowsAs[float32](bytes), "x * y").Explain(),
		flow.PairsTo[int32](bytes, bytes, "x * y").Explain(),
	} {
		if !strings.HasPrefix(text, "1 kernel") {
			t.Error(text)
		}
	}
}

func TestMatrixProductsFitASmallBudget(t *testing.T) {
	const lines, depth = 256, 8192
	b := openWithMatrixUnits(t, Options{MemoryBudget: 6 << 20})
	ones := flow.From(slices.Repeat([]float32{1}, lines*depth)).On(b).Rows(depth)
	got, err := flow.Pairs(ones, ones, "x * y").Sum().Collect(t.Context())
	if err != nil || !slices.Equal(got, slices.Repeat([]float32{lines * depth}, lines)) {
		t.Errorf("got %.4v and the error %v", got, err)
	}
}
