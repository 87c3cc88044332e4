package native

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

static WGPUBindGroup create_group(
	WGPUDevice device, WGPUBindGroupLayout layout, WGPUBindGroupEntry *entries, size_t count) {
	WGPUBindGroupDescriptor descriptor = {.layout = layout, .entryCount = count, .entries = entries};
	return wgpuDeviceCreateBindGroup(device, &descriptor);
}
*/
import "C"

import (
	"fmt"

	"github.com/cogentcore/webgpu/wgpu"
)

// UniformAlign is the number of words that the offset of a dispatch's uniforms must be a multiple of.
const UniformAlign = 64

// Layout is the bindings of group 0: a uniform buffer, at an offset that each dispatch gives, and then
// storage buffers. One that is derived from a shader would drop those that the shader does not use.
type Layout struct {
	// ID tells the layouts of a device apart.
	ID int

	device   *Device
	group    C.WGPUBindGroupLayout
	pipeline C.WGPUPipelineLayout
}

// LayoutOf returns the layout with a storage buffer for each of writes. It lasts as long as the device.
func (d *Device) LayoutOf(uniformWords int, writes []bool) (*Layout, error) {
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
	d.layouts[key] = &Layout{ID: len(d.layouts), device: d, group: group, pipeline: pipeline}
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

func (l *Layout) release() {
	C.wgpuPipelineLayoutRelease(l.pipeline)
	C.wgpuBindGroupLayoutRelease(l.group)
}

// Group is the buffers of a dispatch.
type Group struct {
	device *Device
	handle C.WGPUBindGroup
}

// NewGroup binds a range to each binding, for any pipeline of this layout.
func (l *Layout) NewGroup(ranges []Range) (*Group, error) {
	entries := make([]C.WGPUBindGroupEntry, len(ranges))
	for k, r := range ranges {
		entries[k] = C.WGPUBindGroupEntry{
			binding: C.uint32_t(k), buffer: r.Buffer.handle, offset: bytesOf(r.Offset), size: bytesOf(r.Words),
		}
	}
	d := l.device
	handle, err := create(d, "create bind group",
		func() C.WGPUBindGroup { return C.create_group(d.handle, l.group, &entries[0], C.size_t(len(entries))) },
		func(failed C.WGPUBindGroup) { C.wgpuBindGroupRelease(failed) })
	if err != nil {
		return nil, err
	}
	d.Objects.Add(1)
	return &Group{device: d, handle: handle}, nil
}

// Release frees g once the submitted work is done with it.
func (g *Group) Release() {
	C.wgpuBindGroupRelease(g.handle)
	g.device.Objects.Add(-1)
}
