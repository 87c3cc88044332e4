// Package native holds every call into the WebGPU binding, so that the binding can be swapped.
//
// The binding reports errors on one stack for each device, so a Device and all that
// it makes must be used by one goroutine at a time. No call here waits for the GPU.
package native

import (
	"fmt"
	"sync"

	"github.com/cogentcore/webgpu/wgpu"
)

// Kind is a kind of adapter. The better come first.
type Kind int

// The kinds.
const (
	Discrete Kind = iota
	Integrated
	Other
	Software
)

// Limits are those of an adapter or a device.
type Limits struct {
	BufferBytes, BindingBytes, AlignBytes, StorageBuffers, WorkgroupBytes, Threads int
	// WritesToHost says that a Download buffer can be bound as storage, which goes beyond WebGPU.
	WritesToHost bool
}

// mappablePrimaryBuffers is the feature behind WritesToHost. The binding has no name for it.
const mappablePrimaryBuffers wgpu.FeatureName = 0x0003000e

// Adapter is a GPU or its stand-in.
type Adapter struct {
	Name, API string
	Kind      Kind
	Limits    Limits
	adapter   *wgpu.Adapter
}

// opening keeps two goroutines from opening devices at once.
var opening sync.Mutex

// Adapters returns those of the machine. They are found once, and live as long as the process.
var Adapters = sync.OnceValue(func() (all []*Adapter) {
	wgpu.SetLogLevel(wgpu.LogLevelOff)
	kinds := map[wgpu.AdapterType]Kind{
		wgpu.AdapterTypeDiscreteGPU: Discrete, wgpu.AdapterTypeIntegratedGPU: Integrated,
		wgpu.AdapterTypeUnknown: Other, wgpu.AdapterTypeCPU: Software,
	}
	for _, a := range newInstance().EnumerateAdapters(nil) {
		info := a.GetInfo()
		// The binding's Name is a number. The name is in the description.
		all = append(all, &Adapter{info.DriverDescription, info.BackendType.String(), kinds[info.AdapterType], limitsOf(a.GetLimits().Limits, a.HasFeature(mappablePrimaryBuffers)), a})
	}
	return all
})

// limitsOf clamps what some drivers report as 2^64-1, which in a request would mean the default.
func limitsOf(l wgpu.Limits, writesToHost bool) Limits {
	return Limits{
		BufferBytes:    int(min(l.MaxBufferSize, 1<<40)),
		BindingBytes:   int(min(l.MaxStorageBufferBindingSize, 1<<31)),
		AlignBytes:     int(max(l.MinStorageBufferOffsetAlignment, 16)),
		StorageBuffers: int(min(l.MaxStorageBuffersPerShaderStage, 30)),
		WorkgroupBytes: int(min(l.MaxComputeWorkgroupStorageSize, 48<<10)),
		Threads:        int(min(l.MaxComputeInvocationsPerWorkgroup, l.MaxComputeWorkgroupSizeX, 1024)),
		WritesToHost:   writesToHost,
	}
}

// Open returns a device with the given limits, which the adapter must have.
func (a *Adapter) Open(want Limits) (*Device, error) {
	limits := wgpu.DefaultLimits()
	limits.MaxPushConstantSize = 0 // the binding reads it from memory that nothing has set
	limits.MaxBufferSize = uint64(want.BufferBytes)
	limits.MaxStorageBufferBindingSize = uint64(want.BindingBytes)
	limits.MinStorageBufferOffsetAlignment = uint32(want.AlignBytes)
	limits.MaxStorageBuffersPerShaderStage = uint32(want.StorageBuffers)
	limits.MaxComputeWorkgroupStorageSize = uint32(want.WorkgroupBytes)
	limits.MaxComputeInvocationsPerWorkgroup = uint32(want.Threads)
	limits.MaxComputeWorkgroupSizeX = uint32(want.Threads)

	request := wgpu.DeviceDescriptor{RequiredLimits: &wgpu.RequiredLimits{Limits: limits}}
	if want.WritesToHost {
		request.RequiredFeatures = []wgpu.FeatureName{mappablePrimaryBuffers}
	}

	opening.Lock()
	defer opening.Unlock()
	device, err := a.adapter.RequestDevice(&request)
	if err != nil {
		return nil, fmt.Errorf("opening %s: %w", a.Name, err)
	}
	return &Device{
		Limits: limitsOf(device.GetLimits().Limits, device.HasFeature(mappablePrimaryBuffers)),
		device: device, queue: device.GetQueue(), done: newSignal(), layouts: map[string]*layout{},
	}, nil
}
