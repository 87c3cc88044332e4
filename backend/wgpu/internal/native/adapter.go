// Package native holds every call into wgpu-native, so that the library can be swapped. The Go binding
// supplies the library and its constants. Its functions are not used: they leave fields unset, hand C
// pointers that the collector can free, and report errors on one stack for all of a device's threads.
//
// A Device and all that it makes must be used by one goroutine at a time, except where a method says
// otherwise. No call here waits for the GPU.
package native

/*
#include "api.h"

static WGPUInstance create_instance(uint32_t backends) {
	const uint32_t extras_type = 0x00030006, discard_labels = 4;
	WGPUInstanceExtras extras = {.chain.sType = extras_type, .backends = backends, .flags = discard_labels};
	return wgpuCreateInstance(&(WGPUInstanceDescriptor){&extras});
}
*/
import "C"

import (
	"strings"
	"sync"
	"unsafe"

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

var kinds = map[wgpu.AdapterType]Kind{
	wgpu.AdapterTypeDiscreteGPU:   Discrete,
	wgpu.AdapterTypeIntegratedGPU: Integrated,
	wgpu.AdapterTypeUnknown:       Other,
	wgpu.AdapterTypeCPU:           Software,
}

// Limits are those of an adapter or a device.
type Limits struct {
	BufferBytes, BindingBytes, AlignBytes, StorageBuffers, WorkgroupBytes, Threads int
	// WritesToHost says that a Download buffer can be bound as storage, which goes beyond WebGPU.
	WritesToHost bool
	// Float64 says that shaders can have the type f64, which goes beyond WebGPU too.
	Float64 bool
}

// The features behind WritesToHost and Float64. The binding has no names for them.
const (
	mappablePrimaryBuffers = 0x0003000e
	shaderFloat64          = 0x0003001e
)

// Metal is the API of Apple's adapters.
var Metal = wgpu.BackendTypeMetal.String()

// Adapter is a GPU or its stand-in.
type Adapter struct {
	Name, API string
	Kind      Kind
	Limits    Limits
	handle    C.WGPUAdapter
}

// Adapters returns those of the machine. They are found once, and live as long as the process.
var Adapters = sync.OnceValue(func() (all []*Adapter) {
	wgpu.SetLogLevel(wgpu.LogLevelOff)
	instance := C.create_instance(C.uint32_t(wgpu.InstanceBackendPrimary))
	handles := make([]C.WGPUAdapter, C.wgpuInstanceEnumerateAdapters(instance, nil, nil))
	C.wgpuInstanceEnumerateAdapters(instance, nil, unsafe.SliceData(handles))
	for _, handle := range handles {
		all = append(all, newAdapter(handle))
	}
	return all
})

func newAdapter(handle C.WGPUAdapter) *Adapter {
	var info C.WGPUAdapterInfo
	var supported C.WGPUSupportedLimits
	C.wgpuAdapterGetInfo(handle, &info)
	C.wgpuAdapterGetLimits(handle, &supported)
	has := func(feature uint32) bool { return C.wgpuAdapterHasFeature(handle, C.uint32_t(feature)) != 0 }
	return &Adapter{
		Name:   nameOf(C.GoString(info.device), C.GoString(info.description)),
		API:    wgpu.BackendType(info.backendType).String(),
		Kind:   kinds[wgpu.AdapterType(info.adapterType)],
		Limits: limitsOf(supported.limits, has),
		handle: handle,
	}
}

// nameOf finds an adapter's name. wgpu 22 has it in device, where wgpu 0.19 has a number.
func nameOf(device, description string) string {
	if strings.HasPrefix(device, "0x") {
		return description
	}
	return device
}

// limitsOf clamps what some drivers report as 2^64-1, which in a request would mean the default.
func limitsOf(l C.WGPULimits, has func(feature uint32) bool) Limits {
	return Limits{
		BufferBytes:    int(min(l.maxBufferSize, 1<<40)),
		BindingBytes:   int(min(l.maxStorageBufferBindingSize, 1<<31)),
		AlignBytes:     int(max(l.minStorageBufferOffsetAlignment, 16)),
		StorageBuffers: int(min(l.maxStorageBuffersPerShaderStage, 30)),
		WorkgroupBytes: int(min(l.maxComputeWorkgroupStorageSize, 48<<10)),
		Threads:        int(min(l.maxComputeInvocationsPerWorkgroup, l.maxComputeWorkgroupSizeX, 1024)),
		WritesToHost:   has(mappablePrimaryBuffers),
		Float64:        has(shaderFloat64),
	}
}

// request returns the limits to ask for. The others are undefined, which means their defaults.
func (l Limits) request() (r C.WGPULimits) {
	bytes := unsafe.Slice((*byte)(unsafe.Pointer(&r)), unsafe.Sizeof(r))
	for k := range bytes {
		bytes[k] = 0xff
	}
	r.maxBufferSize = C.uint64_t(l.BufferBytes)
	r.maxStorageBufferBindingSize = C.uint64_t(l.BindingBytes)
	r.minStorageBufferOffsetAlignment = C.uint32_t(l.AlignBytes)
	r.maxStorageBuffersPerShaderStage = C.uint32_t(l.StorageBuffers)
	r.maxComputeWorkgroupStorageSize = C.uint32_t(l.WorkgroupBytes)
	r.maxComputeInvocationsPerWorkgroup = C.uint32_t(l.Threads)
	r.maxComputeWorkgroupSizeX = C.uint32_t(l.Threads)
	return r
}
