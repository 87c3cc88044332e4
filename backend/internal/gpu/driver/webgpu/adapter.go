// Package webgpu is the driver for WebGPU. It holds every call into wgpu-native, so that the library can be
// swapped. The Go binding supplies the library and its constants. Its functions are not used: they leave fields unset,
// hand C pointers that the collector can free, and report errors on one stack for all of a device's threads.
package webgpu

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
	"errors"
	"strings"
	"sync"
	"time"
	"unsafe"

	"github.com/cogentcore/webgpu/wgpu"

	"github.com/millrace-go/millrace/backend/internal/gpu/driver"
	"github.com/millrace-go/millrace/backend/internal/gpu/shader"
)

var kinds = map[wgpu.AdapterType]driver.Kind{
	wgpu.AdapterTypeDiscreteGPU:   driver.Discrete,
	wgpu.AdapterTypeIntegratedGPU: driver.Integrated,
	wgpu.AdapterTypeUnknown:       driver.Other,
	wgpu.AdapterTypeCPU:           driver.Software,
}

// The features behind WritesToHost and Float64. They go beyond WebGPU, and the binding has no names for them.
const (
	mappablePrimaryBuffers = 0x0003000e
	shaderFloat64          = 0x0003001e
)

// Adapters is the [driver.Driver].
var Adapters = sync.OnceValues(func() (all []driver.Adapter, err error) {
	wgpu.SetLogLevel(wgpu.LogLevelOff)
	instance := C.create_instance(C.uint32_t(wgpu.InstanceBackendPrimary))
	handles := make([]C.WGPUAdapter, C.wgpuInstanceEnumerateAdapters(instance, nil, nil))
	if len(handles) == 0 {
		const advice = "on Linux, install the Vulkan loader and your card's Vulkan driver"
		return nil, errors.New("no GPU driver was found (" + advice + ")")
	}
	C.wgpuInstanceEnumerateAdapters(instance, nil, &handles[0])
	for _, handle := range handles {
		all = append(all, newAdapter(handle))
	}
	return all, nil
})

func newAdapter(handle C.WGPUAdapter) driver.Adapter {
	var info C.WGPUAdapterInfo
	var supported C.WGPUSupportedLimits
	C.wgpuAdapterGetInfo(handle, &info)
	C.wgpuAdapterGetLimits(handle, &supported)
	has := func(feature uint32) bool { return C.wgpuAdapterHasFeature(handle, C.uint32_t(feature)) != 0 }
	api, limits := wgpu.BackendType(info.backendType), limitsOf(supported.limits, has)
	if api == wgpu.BackendTypeMetal {
		limits = OnMetal(limits)
	}
	return driver.Adapter{
		Name:   nameOf(C.GoString(info.device), C.GoString(info.description)),
		API:    api.String(),
		Kind:   kinds[wgpu.AdapterType(info.adapterType)],
		Limits: limits,
		Open:   func(want driver.Limits) (driver.Device, error) { return open(handle, want) },
	}
}

// OnMetal returns what can be relied on of the limits that Metal reports.
func OnMetal(l driver.Limits) driver.Limits {
	// Of Metal's 31 buffers, one holds the uniforms and one the sizes of the others.
	l.Shaders.StorageBuffers = min(l.Shaders.StorageBuffers, 29)
	// A heavy pipeline allows fewer threads than its device, and a dispatch with more is skipped.
	l.Shaders.Threads = shader.Guaranteed.Threads
	l.FailsSilently = true
	return l
}

// nameOf finds an adapter's name. wgpu 22 has it in device, where wgpu 0.19 has a number.
func nameOf(device, description string) string {
	if strings.HasPrefix(device, "0x") {
		return description
	}
	return device
}

// limitsOf clamps what some drivers report as 2^64-1, which in a request would mean the default.
func limitsOf(l C.WGPULimits, has func(feature uint32) bool) driver.Limits {
	threads := min(l.maxComputeInvocationsPerWorkgroup, l.maxComputeWorkgroupSizeX, l.maxComputeWorkgroupSizeY)
	return driver.Limits{
		Shaders: shader.Device{
			BindingBytes:   int(min(l.maxStorageBufferBindingSize, 1<<31)),
			AlignBytes:     int(max(l.minStorageBufferOffsetAlignment, 16)),
			StorageBuffers: int(min(l.maxStorageBuffersPerShaderStage, 30)),
			WorkgroupBytes: int(min(l.maxComputeWorkgroupStorageSize, 48<<10)),
			Threads:        int(min(threads, 1024)),
		},
		BufferBytes:  int(min(l.maxBufferSize, 1<<40)),
		WritesToHost: has(mappablePrimaryBuffers),
		Float64:      has(shaderFloat64),
		Spin:         20 * time.Millisecond, // since a sleep takes a millisecond, however little is asked for
	}
}

// request returns the limits to ask for. The others are undefined, which means their defaults.
func request(l driver.Limits) (r C.WGPULimits) {
	bytes := unsafe.Slice((*byte)(unsafe.Pointer(&r)), unsafe.Sizeof(r))
	for k := range bytes {
		bytes[k] = 0xff
	}
	r.maxBufferSize = C.uint64_t(l.BufferBytes)
	r.maxStorageBufferBindingSize = C.uint64_t(l.Shaders.BindingBytes)
	r.minStorageBufferOffsetAlignment = C.uint32_t(l.Shaders.AlignBytes)
	r.maxStorageBuffersPerShaderStage = C.uint32_t(l.Shaders.StorageBuffers)
	r.maxComputeWorkgroupStorageSize = C.uint32_t(l.Shaders.WorkgroupBytes)
	r.maxComputeInvocationsPerWorkgroup = C.uint32_t(l.Shaders.Threads)
	r.maxComputeWorkgroupSizeX = C.uint32_t(l.Shaders.Threads)
	r.maxComputeWorkgroupSizeY = C.uint32_t(l.Shaders.Threads)
	return r
}
