package webgpu

/*
#include "api.h"

static WGPUBindGroup create_group(
	WGPUDevice device, WGPUBindGroupLayout layout, WGPUBindGroupEntry *entries, size_t count) {
	WGPUBindGroupDescriptor descriptor = {.layout = layout, .entryCount = count, .entries = entries};
	return wgpuDeviceCreateBindGroup(device, &descriptor);
}
*/
import "C"

import (
	"encoding/binary"

	"github.com/millrace-go/millrace/backend/internal/gpu/driver"
)

// group is the buffers of a dispatch, for any pipeline of one layout.
type group struct {
	device *device
	handle C.WGPUBindGroup
}

// groupOf returns the group of a dispatch. The cache has room for those of a whole
// submission, so those that it forgets belong to earlier ones.
func (d *device) groupOf(c *driver.Command) (*group, error) {
	l := c.Pipeline.(*pipeline).layout
	d.key = binary.AppendUvarint(d.key[:0], uint64(l.id))
	for _, r := range c.Bindings {
		d.key = binary.AppendUvarint(binary.AppendUvarint(d.key, r.Buffer.(*buffer).id), uint64(r.Offset))
	}
	if known, ok := d.groups.GetBytes(d.key); ok {
		return known, nil
	}
	made, err := d.newGroup(l, c)
	if err != nil {
		return nil, err
	}
	for _, old := range d.groups.Put(string(d.key), made, 1) {
		old.release()
	}
	return made, nil
}

func (d *device) newGroup(l *layout, c *driver.Command) (*group, error) {
	entries := []C.WGPUBindGroupEntry{{buffer: d.uniforms.buffer.handle, size: bytesOf(len(c.Uniforms))}}
	for _, r := range c.Bindings {
		b := r.Buffer.(*buffer)
		entries = append(entries, C.WGPUBindGroupEntry{
			binding: C.uint32_t(len(entries)), buffer: b.handle,
			offset: bytesOf(r.Offset), size: bytesOf(d.limits.Bound(b.words - r.Offset)),
		})
	}
	handle, err := create(d, "create bind group",
		func() C.WGPUBindGroup { return C.create_group(d.handle, l.group, &entries[0], C.size_t(len(entries))) },
		func(failed C.WGPUBindGroup) { C.wgpuBindGroupRelease(failed) })
	if err != nil {
		return nil, err
	}
	d.monitor.Objects.Add(1)
	return &group{device: d, handle: handle}, nil
}

func (g *group) release() {
	C.wgpuBindGroupRelease(g.handle)
	g.device.monitor.Objects.Add(-1)
}
