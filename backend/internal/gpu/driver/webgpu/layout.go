package webgpu

/*
#include "api.h"

static WGPUBindGroupLayout create_group_layout(WGPUDevice device, WGPUBindGroupLayoutEntry *entries, size_t count) {
	WGPUBindGroupLayoutDescriptor descriptor = {.entryCount = count, .entries = entries};
	return wgpuDeviceCreateBindGroupLayout(device, &descriptor);
}

static WGPUPipelineLayout create_pipeline_layout(WGPUDevice device, WGPUBindGroupLayout group) {
	WGPUPipelineLayoutDescriptor descriptor = {.bindGroupLayoutCount = 1, .bindGroupLayouts = &group};
	return wgpuDeviceCreatePipelineLayout(device, &descriptor);
}
*/
import "C"

import (
	"fmt"

	"github.com/cogentcore/webgpu/wgpu"

	"github.com/millrace-go/millrace/backend/internal/gpu/driver"
)

// layout is the bindings of group 0: a uniform buffer, at an offset that each dispatch gives, and then
// storage buffers. One that is derived from a shader would drop those that the shader does not use.
type layout struct {
	// id tells the layouts of a device apart.
	id int

	device   *device
	group    C.WGPUBindGroupLayout
	pipeline C.WGPUPipelineLayout
}

func (d *device) LayoutOf(uniformWords int, writes []bool) (driver.Layout, error) {
	key := fmt.Sprint(uniformWords, writes)
	if known := d.layouts[key]; known != nil {
		return known, nil
	}
	entries := layoutEntries(uniformWords, writes)
	group, err := create(d, "create group layout",
		func() C.WGPUBindGroupLayout {
			return C.create_group_layout(d.handle, &entries[0], C.size_t(len(entries)))
		},
		func(failed C.WGPUBindGroupLayout) { C.wgpuBindGroupLayoutRelease(failed) })
	if err != nil {
		return nil, err
	}
	pipeline, err := create(d, "create pipeline layout",
		func() C.WGPUPipelineLayout { return C.create_pipeline_layout(d.handle, group) },
		func(failed C.WGPUPipelineLayout) { C.wgpuPipelineLayoutRelease(failed) })
	if err != nil {
		C.wgpuBindGroupLayoutRelease(group)
		return nil, err
	}
	d.layouts[key] = &layout{id: len(d.layouts), device: d, group: group, pipeline: pipeline}
	return d.layouts[key], nil
}

// layoutEntries states each binding's least size. Left open, the library checks it against
// the needs of an earlier pipeline that had the same layout.
func layoutEntries(uniformWords int, writes []bool) []C.WGPUBindGroupLayoutEntry {
	const vectorWords = 4
	entry := func(binding int, kind wgpu.BufferBindingType, words int) C.WGPUBindGroupLayoutEntry {
		return C.WGPUBindGroupLayoutEntry{
			binding:    C.uint32_t(binding),
			visibility: C.uint32_t(wgpu.ShaderStageCompute),
			buffer:     C.WGPUBufferBindingLayout{_type: C.uint32_t(kind), minBindingSize: bytesOf(words)},
		}
	}
	entries := []C.WGPUBindGroupLayoutEntry{entry(0, wgpu.BufferBindingTypeUniform, uniformWords)}
	entries[0].buffer.hasDynamicOffset = 1
	for _, isWritten := range writes {
		kind := wgpu.BufferBindingTypeReadOnlyStorage
		if isWritten {
			kind = wgpu.BufferBindingTypeStorage
		}
		entries = append(entries, entry(len(entries), kind, vectorWords))
	}
	return entries
}

func (l *layout) release() {
	C.wgpuPipelineLayoutRelease(l.pipeline)
	C.wgpuBindGroupLayoutRelease(l.group)
}
