// Package gpu is the engine of the GPU backends. It pools buffers, moves data, compiles in the background
// and paces submissions, above any [driver.Driver].
package gpu

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/backend/internal/gpu/driver"
	"github.com/millrace-go/millrace/backend/internal/gpu/shader"
)

// ErrNoAdapter means that the machine has no adapter that the options allow.
var ErrNoAdapter = errors.New("no GPU adapter")

// Options are those of the backends, which explain them.
type Options struct {
	AllowSoftware  bool
	Adapter        string
	MemoryBudget   int64
	BaselineLimits bool
}

// MinMemoryBudget is the smallest memory budget.
const MinMemoryBudget = 4 << 20

// Adapter describes a GPU or its stand-in.
type Adapter struct {
	Name string
	// API is Vulkan, Metal or the like.
	API string
	// Integrated says that it shares the host's memory, and Software that it runs on the CPU.
	Integrated, Software bool
}

func describe(a driver.Adapter) Adapter {
	return Adapter{
		Name: a.Name, API: a.API, Integrated: a.Kind == driver.Integrated, Software: a.Kind == driver.Software,
	}
}

func bestFirst(find driver.Driver) ([]driver.Adapter, error) {
	all, err := find()
	byKind := func(a, b driver.Adapter) int { return cmp.Compare(a.Kind, b.Kind) }
	return slices.SortedStableFunc(slices.Values(all), byKind), err
}

// Adapters lists those that a driver finds, in the order in which Open prefers them.
func Adapters(find driver.Driver) (described []Adapter) {
	all, _ := bestFirst(find) // Open tells why there are none
	for _, a := range all {
		described = append(described, describe(a))
	}
	return described
}

func choose(find driver.Driver, o Options) (driver.Adapter, error) {
	all, reason := bestFirst(find)
	if reason == nil {
		reason = fmt.Errorf("none is named like %.40q; the first is %s", o.Adapter, all[0].Name)
	}
	for _, a := range all {
		switch {
		case !strings.Contains(strings.ToLower(a.Name), strings.ToLower(o.Adapter)):
		case a.Kind == driver.Software && !o.AllowSoftware:
			reason = fmt.Errorf("%s runs in software, and AllowSoftware is not set", a.Name)
		default:
			return a, nil
		}
	}
	return driver.Adapter{}, fmt.Errorf("%w: %w", ErrNoAdapter, reason)
}

// Open returns a backend on the best adapter that the options allow, or [ErrNoAdapter].
func Open(find driver.Driver, o Options) (*Backend, error) {
	if o.MemoryBudget != 0 && o.MemoryBudget < MinMemoryBudget {
		return nil, fmt.Errorf("the memory budget is %d bytes, and the least is %d", o.MemoryBudget, MinMemoryBudget)
	}
	adapter, err := choose(find, o)
	if err != nil {
		return nil, err
	}
	want := adapter.Limits
	if o.BaselineLimits || os.Getenv("MILLRACE_BASELINE_LIMITS") != "" {
		want = baseline(want)
	}
	opened, err := adapter.Open(want)
	if err != nil {
		return nil, fmt.Errorf("opening %s: %w", adapter.Name, err)
	}
	got := opened.Limits()
	if got.Shaders.MatrixSize != 0 && !hasSoundMatrixUnits(adapter, opened) {
		got.Shaders.MatrixSize = 0
	}
	return newBackend(adapter, opened, got, o.MemoryBudget), nil
}

// baseline lowers limits to what WebGPU guarantees.
func baseline(l driver.Limits) driver.Limits {
	return driver.Limits{
		Shaders: shader.Guaranteed, BufferBytes: min(l.BufferBytes, 2*shader.Guaranteed.BindingBytes),
		FailsSilently: l.FailsSilently, Spin: l.Spin,
	}
}

func newBackend(adapter driver.Adapter, opened driver.Device, got driver.Limits, budgetBytes int64) *Backend {
	budget := math.MaxInt
	if budgetBytes != 0 {
		budget = int(budgetBytes / 4)
	} else if got.FailsSilently {
		budget = got.BufferBytes / 4
	}
	got.Shaders.Software = adapter.Kind == driver.Software
	if budgetBytes != 0 {
		got.Shaders.PackingWords = budget / 8
	}
	b := &Backend{adapter: describe(adapter), granted: got, device: newDevice(opened, budget)}
	b.limits = backend.Limits{
		Limits: got.Shaders.Limits(), ViewWords: got.Shaders.ViewWords(), StagedWords: min(stagingWords, budget/8),
		Work: workPerWindow[adapter.Kind].most, Turnstile: new(backend.Turnstile), Float64: got.Float64,
		Shaders: true,
	}
	const wordsPerRow = 32 // of the budget: a table, and what a sort of it needs
	b.limits.TableRows = min(b.limits.ViewWords/4, budget/wordsPerRow)
	b.device.pace.start(workPerWindow[adapter.Kind])
	return b
}
