package exec_test

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/flow"
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/internal/fake"
	"github.com/millrace-go/millrace/internal/lower"
	"github.com/millrace-go/millrace/internal/typical"
)

// sweeps holds, for each typical flow, the launches that go over about all of the input,
// each by its sinks and the number of buffers that it reads.
var sweeps = map[string]string{
	"map":                 "store from 2",
	"chain-and-sum":       "fold from 1",
	"diamond":             "store from 1",
	"statistics":          "fold + fold + fold + fold from 1",
	"store-and-sum":       "store + fold from 1",
	"same-sum-twice":      "fold from 1",
	"lazy-scalar":         "fold from 1, store from 2",
	"dead-input":          "store from 0",
	"no-input":            "fold from 0",
	"filter-and-sum":      "fold from 1",
	"filtered-columns":    "compact + compact from 2",
	"filtered-and-zipped": "fold from 2",
	"two-filters":         "compact from 1, compact from 1",
	"index-of-a-filter":   "compact from 1, fold from 1",
	"views":               "fold from 1",
	"concat":              "store from 1, store from 1",
	"gather":              "store from 2",
	"computed-table":      "store from 2",
	"moving-mean":         "store from 1",
	"rolling-deviation":   "roll from 1",
	"stencil":             "store from 1",
	"computed-windows":    "store from 1",
	"row-map":             "fold from 2",
	"columns":             "store from 1",
	"column-sums":         "fold from 1",
	"softmax":             "store from 1",
	"gradient":            "fold from 2",
	"transpose":           "store from 1",
	"product":             "store from 2",
	"nearest-centre":      "fold from 2",
	"nearest-five":        "best from 2",
	"histogram":           "tally from 2",
	"sum-by":              "tally from 2",
	"largest":             "best from 1",
	"scan":                "fold from 1, scan from 1",
	"scatter":             "tally from 1, store from 1",
	"noise":               "fold from 1",
	"sort":                "sort from 1",
	"bytes":               "store from 1",
	"sum-of-bytes":        "fold from 1",
	"float64-sum":         "fold from 1",
	"int64-sort":          "sort from 1, store from 1",
	"two-fields":          "fold from 2",
	"records":             "store from 2",
	"cross":               "fold + fold from 2, store from 2",
	"search":              "fold from 1",
	"search-and-sum":      "fold + fold from 1",
	"stream-sum":          "fold from 2",
	"stream-scan":         "compact from 1, fold from 1, scan from 1",
	"stream-groups":       "tally from 2",
	"iterate":             "store from 2, store from 2",
	"iterate-and-sum":     "fold from 1, store from 2, fold from 1, store from 2, fold from 1, store from 2",
}

// countSweeps runs what build makes of n elements, and describes its launches as [sweeps] does.
func countSweeps(t *testing.T, n int, build func(backend.Backend) []flow.Output) string {
	t.Helper()
	var launches []string
	device := fake.New(t, fake.Options{OnLaunch: func(k *fuse.Kernel, w *backend.Window) {
		var sinks []string
		for _, sink := range k.Sinks {
			sinks = append(sinks, sink.Kind.String())
		}
		if w.Rows*w.Cols >= n/4 {
			launches = append(launches, fmt.Sprint(strings.Join(sinks, " + "), " from ", len(w.Views)))
		}
	}})
	run(t, build(device)...)
	return strings.Join(launches, ", ")
}

func TestFlowsAreFused(t *testing.T) {
	const n = 1 << 16
	data := typical.NewData(n)
	for _, f := range typical.Flows {
		got := countSweeps(t, n, func(b backend.Backend) []flow.Output { return f.Build(data.Inputs(b, n, 3)).Outputs })
		if got != sweeps[f.Name] {
			t.Errorf("%s launches %q, want %q", f.Name, got, sweeps[f.Name])
		}
	}
}

func TestALongChainIsSplitAtTheNodeBudget(t *testing.T) {
	const n, kernels = 100, 3
	got := countSweeps(t, n, func(b backend.Backend) []flow.Output {
		x := flow.From(make([]float32, n)).On(b)
		for range kernels*fake.Planner.Nodes - fake.Planner.Nodes/2 {
			x = x.Map("x + 1.0")
		}
		if text := x.Explain(); !strings.Contains(text, "node budget") {
			t.Errorf("Explain gives no reason: %.500s", text)
		}
		return []flow.Output{x.To(new([]float32))}
	})
	if strings.Count(got, "store from 1") != kernels {
		t.Errorf("the launches are %q, want %d", got, kernels)
	}
}

// stated returns the number in front of some words of an explanation.
func stated(t *testing.T, text, words string) int {
	t.Helper()
	match := regexp.MustCompile(`(\d+) ` + words).FindStringSubmatch(text)
	if match == nil {
		t.Fatalf("Explain has no %q: %.300s", words, text)
	}
	n, _ := strconv.Atoi(match[1])
	return n
}

// overstated holds the flows that move less than Explain allows. It counts the whole of an input
// of which they read a part, and twice a result that is asked for twice.
var overstated = []string{
	"views", "concat", "computed-table", "moving-mean", "row-map", "stream-scan", "same-sum-twice", "cross",
	"int64-sort", "gradient",
}

func TestExplainAgreesWithTheCounts(t *testing.T) {
	data, device := typical.NewData(lower.ChunkWords), fake.New(t, fake.Options{})
	for _, f := range typical.Flows {
		lengths := []int{700, 70_001, lower.ChunkWords}
		if strings.HasPrefix(f.Name, "stream") { // Explain takes it to be one chunk
			lengths = []int{lower.ChunkWords}
		}
		for _, n := range lengths {
			t.Run(fmt.Sprint(f.Name, "/", n), func(t *testing.T) {
				outs := f.Build(data.Inputs(device, n, 3)).Outputs
				device.TakeCounts()
				text := flow.Explain(outs...)
				if calls := device.TakeCounts().Calls; calls > 0 {
					t.Errorf("Explain makes %d calls", calls)
				}
				run(t, outs...)
				compare(t, text, device.TakeCounts(), slices.Contains(overstated, f.Name))
			})
		}
	}
}

func TestExplainCountsEveryTurn(t *testing.T) {
	device := fake.New(t, fake.Options{})
	x := flow.From(scrambled(3000)).On(device)
	light := func(x words) words { return x.Map("x + m", flow.Vars{"m": x.Max()}) }
	nested := func(x words) words { return flow.Iterate(x, 11, light).Sort() }
	for _, step := range []func(words) words{light, nested} {
		for _, turns := range []int{1, 8, 21, 300} {
			out := flow.Iterate(x, turns, step).To(new([]uint32))
			run(t, out)
			compare(t, flow.Explain(out), device.TakeCounts(), false)
		}
	}
}

func TestExplainFollowsAStateThatGrows(t *testing.T) {
	start := flow.From([]uint32{1, 2, 3, 4}).Filter("x > 0u")
	doubling := func(turns int) string {
		return flow.Iterate(start, turns, func(x words) words { return x.Concat(x) }).Explain()
	}
	const resultBytes = 4 * 4 << 10
	if bytes := stated(t, doubling(10), "bytes in"); bytes < resultBytes {
		t.Errorf("Explain counts %d bytes, and the result alone has %d", bytes, resultBytes)
	}
	if text := doubling(1000); !strings.Contains(text, "for 1000 turns") {
		t.Errorf("for a state that outgrows any memory, Explain gives\n%s", text)
	}
}

func compare(t *testing.T, text string, counts fake.Counts, isOverstated bool) {
	t.Helper()
	if launches := stated(t, text, "launch"); launches != counts.Launches {
		t.Errorf("Explain has %d launches, and the run %d", launches, counts.Launches)
	}
	uploads := stated(t, text, "bytes from the host") / 4
	if uploads < counts.Uploads.Words || uploads > counts.Uploads.Words && !isOverstated {
		t.Errorf("Explain has uploads of %d words, and the run %d", uploads, counts.Uploads.Words)
	}
	// Each wait but the last can be for one word: how much a filter has kept, or whether a search is over.
	results := stated(t, text, "bytes of results") / 4
	if beyond := counts.Downloads.Words - results; beyond < 0 && !isOverstated || beyond >= counts.Waits {
		t.Errorf("Explain has results of %d words, and the run has %+v", results, counts)
	}
}

func TestFunctionsAndRepeatsCostNothing(t *testing.T) {
	x := flow.From(make([]float32, 1000))
	lib := flow.MustDefine("fn ease(t: f32) -> f32 { let s = t * t; return s * (3.0 - 2.0 * t); }")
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

// The loops of a nest share one budget, so the guess at their work must not grow as a power of their depth.
func TestNestedLoopsKeepWindowsLarge(t *testing.T) {
	const n, mostLaunches = 1 << 14, 4
	lib := flow.MustDefine(`fn count(n: u32) -> u32 {
		var turns = 0u;
		for (var a = 0u; a < n; a++) { for (var b = a; b < n; b++) { for (var c = b; c < n; c++) { turns++; } } }
		return turns;
	}`)
	device := fake.New(t, fake.Options{Work: 1e9})
	want := generate(n, func(i uint32) uint32 { return i % 4 * (i%4 + 1) * (i%4 + 2) / 6 })
	gives(t, flow.Range(n).On(device).Map("count(x % 4u)", lib), want)
	if got := device.TakeCounts().Launches; got > mostLaunches {
		t.Errorf("%d launches, want at most %d", got, mostLaunches)
	}
}

func TestAClampedIndexHasNoCheck(t *testing.T) {
	for index, want := range map[string]bool{"min(x * x, arrayLength(&t) - 1u)": false, "min(x * x, 2u)": true} {
		mayFail := false
		device := fake.New(t, fake.Options{OnLaunch: func(k *fuse.Kernel, _ *backend.Window) { mayFail = k.Faults }})
		gives(t, flow.Range(3).On(device).Map("t["+index+"]", flow.Vars{"t": []uint32{5, 6, 7}}), []uint32{5, 6, 7})
		if mayFail != want {
			t.Errorf("the index %s is checked: %v, want %v", index, mayFail, want)
		}
	}
}

func TestTurnsOfSeveralVariablesAreFused(t *testing.T) {
	device := fake.New(t, fake.Options{})
	a, b := flow.From(scrambled(5000)).On(device), flow.From(scrambled(5000)).On(device)
	flow.Repeat(8, func() {
		a = a.Map("x + y", flow.Vars{"y": b})
		b = b.Map("x + y", flow.Vars{"y": a})
	}, &a, &b)
	const fibonacci = 2584 // the 18th
	gives(t, b, generate(5000, func(i uint32) uint32 { return fibonacci * i * 2654435761 }))
	if launches := device.TakeCounts().Launches; launches > 2 {
		t.Errorf("eight turns take %d launches", launches)
	}
}

func TestAFilterOfKeptDataIsOneWindow(t *testing.T) {
	const n = 1 << 16
	windows := 0
	b := fake.New(t, fake.Options{StagedWords: n / 8, OnLaunch: func(k *fuse.Kernel, _ *backend.Window) {
		if k.Kind() == fuse.Compact {
			windows++
		}
	}})
	kept, err := flow.As[uint8](flow.Range(n).Map("x % 4u")).On(b).Keep(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer kept.Close() //nolint:errcheck // it is always nil
	last, err := kept.Filter("x > 0u").Map("u32(i == 49151u)").ArgMax().Get(t.Context())
	if last != n/4*3-1 || err != nil || windows != 1 {
		t.Errorf("got %d and %v in %d windows", last, err, windows)
	}
}
