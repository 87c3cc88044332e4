// Package wgpu runs flows on a GPU through WebGPU: Vulkan on Linux, Metal on macOS,
// and Vulkan or Direct3D 12 on Windows. It needs cgo.
package wgpu

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/backend/internal/gpu/shader"
	"github.com/millrace-go/millrace/backend/wgpu/internal/native"
)

var (
	// ErrNoAdapter means that the machine has no adapter that the options allow.
	ErrNoAdapter = errors.New("no WebGPU adapter")
	// ErrLost means that the device has failed for good. Close the backend and Open a new one.
	ErrLost = native.ErrLost
)

// Options configures a backend. The zero value takes the best real GPU.
type Options struct {
	// AllowSoftware accepts an adapter that runs on the CPU, such as lavapipe. Those
	// give right results, and are far slower than the cpu backend.
	AllowSoftware bool
	// Adapter, if not empty, takes only an adapter whose name contains it, in any case.
	Adapter string
	// MemoryBudget, if not 0, is the most bytes of device memory to use, and at least
	// [MinMemoryBudget]. Work that needs more runs in windows. Keeping more is ErrMemory.
	// On Metal, 0 means the size of the device's largest buffer.
	MemoryBudget int64
	// BaselineLimits uses no more of the device than WebGPU guarantees of all, and so no float64.
	// Setting the environment variable MILLRACE_BASELINE_LIMITS does the same.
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

func describe(a *native.Adapter) Adapter {
	return Adapter{
		Name: a.Name, API: a.API, Integrated: a.Kind == native.Integrated, Software: a.Kind == native.Software,
	}
}

func bestFirst() []*native.Adapter {
	byKind := func(a, b *native.Adapter) int { return cmp.Compare(a.Kind, b.Kind) }
	return slices.SortedStableFunc(slices.Values(native.Adapters()), byKind)
}

// Adapters lists those of the machine, in the order in which Open prefers them.
func Adapters() (all []Adapter) {
	for _, a := range bestFirst() {
		all = append(all, describe(a))
	}
	return all
}

func choose(o Options) (*native.Adapter, error) {
	reason := "no GPU driver was found (on Linux, install the Vulkan loader and your card's Vulkan driver)"
	all := bestFirst()
	if len(all) > 0 {
		reason = fmt.Sprintf("none is named like %.40q; the first is %s", o.Adapter, all[0].Name)
	}
	for _, a := range all {
		switch {
		case !strings.Contains(strings.ToLower(a.Name), strings.ToLower(o.Adapter)):
		case a.Kind == native.Software && !o.AllowSoftware:
			reason = a.Name + " runs in software, and AllowSoftware is not set"
		default:
			return a, nil
		}
	}
	return nil, fmt.Errorf("%w: %s", ErrNoAdapter, reason)
}

// Open returns a backend on the best adapter that the options allow, or [ErrNoAdapter].
func Open(o Options) (*Backend, error) {
	if o.MemoryBudget != 0 && o.MemoryBudget < MinMemoryBudget {
		return nil, fmt.Errorf("wgpu: the memory budget is %d bytes, and the least is %d",
			o.MemoryBudget, MinMemoryBudget)
	}
	adapter, err := choose(o)
	if err != nil {
		return nil, err
	}
	return openOn(adapter, o)
}

func openOn(adapter *native.Adapter, o Options) (*Backend, error) {
	opened, err := adapter.Open(wantedLimits(adapter, o))
	if err != nil {
		return nil, fmt.Errorf("wgpu: %w", err)
	}
	budget := int(cmp.Or(o.MemoryBudget, defaultBudget(adapter)) / 4)
	got := opened.Limits
	b := &Backend{adapter: describe(adapter), device: newDevice(opened, budget)}
	b.dropsSilently = adapter.API == native.Metal
	b.shaders = shader.Device{
		BindingBytes: got.BindingBytes, AlignBytes: got.AlignBytes, StorageBuffers: got.StorageBuffers,
		WorkgroupBytes: got.WorkgroupBytes, Threads: got.Threads, Software: b.adapter.Software,
	}
	b.limits = backend.Limits{
		Limits: b.shaders.Limits(), ViewWords: b.shaders.ViewWords(), StagedWords: min(stagingWords, budget/8),
		Work: workPerWindow[adapter.Kind].most, Turnstile: new(backend.Turnstile), Float64: got.Float64,
	}
	b.device.pace.start(workPerWindow[adapter.Kind])
	return b, nil
}

func wantedLimits(adapter *native.Adapter, o Options) native.Limits {
	want, least := adapter.Limits, shader.Guaranteed
	if o.BaselineLimits || os.Getenv("MILLRACE_BASELINE_LIMITS") != "" {
		return native.Limits{
			BufferBytes: 2 * least.BindingBytes, BindingBytes: least.BindingBytes, AlignBytes: least.AlignBytes,
			StorageBuffers: least.StorageBuffers, WorkgroupBytes: least.WorkgroupBytes, Threads: least.Threads,
		}
	}
	if adapter.API == native.Metal {
		// Of Metal's 31 buffers, one holds the uniforms and one the sizes of the others.
		want.StorageBuffers = min(want.StorageBuffers, 29)
		// A heavy pipeline allows fewer threads than its device, and a dispatch with more is skipped.
		want.Threads = least.Threads
	}
	return want
}

// defaultBudget is in bytes. Metal never says that memory has run out, so there it is the largest buffer.
func defaultBudget(adapter *native.Adapter) int64 {
	if adapter.API == native.Metal {
		return int64(adapter.Limits.BufferBytes)
	}
	return math.MaxInt64
}
