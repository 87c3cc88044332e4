// Package vulkan runs flows on a GPU through Vulkan 1.2 or later, on Linux and Windows for amd64 and arm64.
// It needs no cgo. On other systems, and with the build tag nogpu, it finds no adapter.
package vulkan

import (
	"github.com/millrace-go/millrace/backend/internal/gpu"
	"github.com/millrace-go/millrace/backend/internal/gpu/driver"
	"github.com/millrace-go/millrace/backend/internal/gpu/driver/vulkan"
)

// The errors are the same values as those of package wgpu.
var (
	// ErrNoAdapter means that the machine has no Vulkan loader, or no adapter that the options allow.
	ErrNoAdapter = gpu.ErrNoAdapter
	// ErrLost means that the device has failed for good. Close the backend and Open a new one.
	ErrLost = driver.ErrLost
)

// Options configures a backend. The zero value takes the best real GPU.
type Options struct {
	// AllowSoftware accepts an adapter that runs on the CPU, such as lavapipe. Those
	// give right results, and are far slower than the cpu backend.
	AllowSoftware bool
	// Adapter, if not empty, takes only an adapter whose name contains it, in any case.
	Adapter string
	// MemoryBudget, if not 0, is the most bytes of device memory to use, and at least [MinMemoryBudget].
	// The driver's own budget always holds. Work that needs more runs in windows. Keeping more is ErrMemory.
	MemoryBudget int64
	// BaselineLimits uses no more of the device than WebGPU guarantees of all: no float64, subgroups or
	// unified memory. Setting the environment variable MILLRACE_BASELINE_LIMITS does the same.
	BaselineLimits bool
}

// MinMemoryBudget is the smallest memory budget, 4 MiB.
const MinMemoryBudget = gpu.MinMemoryBudget

// Adapter describes a GPU or its stand-in: its Name, its API, and whether it is Integrated or Software.
type Adapter = gpu.Adapter

// Backend runs kernels on one device. It is safe for concurrent use. Beside the methods of
// every backend it has Adapter, and Close, which waits for the runs in flight and frees the device.
// It is the same type as that of package wgpu.
type Backend = gpu.Backend

// Adapters lists those of the machine, in the order in which Open prefers them.
func Adapters() []Adapter { return gpu.Adapters(vulkan.Adapters) }

// Open returns a backend on the best adapter that the options allow, or [ErrNoAdapter].
func Open(o Options) (*Backend, error) { return gpu.Open(vulkan.Adapters, gpu.Options(o)) }
