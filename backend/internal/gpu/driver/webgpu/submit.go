package webgpu

/*
#include "api.h"

// dispatch leaves the pipeline as it is if given none.
static void dispatch(
	WGPUComputePassEncoder pass, WGPUComputePipeline pipeline, WGPUBindGroup group, uint32_t uniforms_at,
	uint32_t x, uint32_t y, uint32_t z) {
	if (pipeline) wgpuComputePassEncoderSetPipeline(pass, pipeline);
	wgpuComputePassEncoderSetBindGroup(pass, 0, group, 1, &uniforms_at);
	wgpuComputePassEncoderDispatchWorkgroups(pass, x, y, z);
}

static void submit(WGPUQueue queue, WGPUCommandBuffer commands, WGPUStatusCallback done, void *userdata) {
	wgpuQueueSubmit(queue, 1, &commands);
	wgpuQueueOnSubmittedWorkDone(queue, done, userdata);
}
*/
import "C"

import (
	"slices"

	"github.com/millrace-go/millrace/backend/internal/gpu/driver"
)

// dispatch is a command with its place among the uniforms, in words, and its group.
type dispatch struct {
	*driver.Command
	uniformsAt int
	group      *group
}

func (d *device) Submit(commands []driver.Command) error {
	defer func() { d.dispatches = slices.Delete(d.dispatches, 0, len(d.dispatches)) }()
	if err := d.uniforms.reserve(d, commands); err != nil {
		return err
	}
	for k := range commands {
		if c := &commands[k]; c.Pipeline != nil {
			group, err := d.groupOf(c)
			if err != nil {
				return err
			}
			d.dispatches = append(d.dispatches, dispatch{Command: c, uniformsAt: d.uniforms.place(c), group: group})
		}
	}
	if err := d.uniforms.write(); err != nil {
		return err
	}
	return d.encodeAndSubmit(commands, d.dispatches)
}

// encodeAndSubmit submits nothing unless every call before it has succeeded, since an error
// in a submission would end the process.
func (d *device) encodeAndSubmit(commands []driver.Command, dispatches []dispatch) error {
	release := func(encoder C.WGPUCommandEncoder) { C.wgpuCommandEncoderRelease(encoder) }
	encoder, err := create(d, "create encoder",
		func() C.WGPUCommandEncoder { return C.wgpuDeviceCreateCommandEncoder(d.handle, nil) }, release)
	if err != nil {
		return err
	}
	defer release(encoder)
	for len(commands) > 0 {
		if n := countDispatches(commands); n > 0 {
			err = d.try("encode pass", func() { encodePass(encoder, dispatches[:n]) })
			commands, dispatches = commands[n:], dispatches[n:]
		} else {
			err = d.try("encode copy", func() { encodeCopy(encoder, commands[0].From, commands[0].To) })
			commands = commands[1:]
		}
		if err != nil {
			return err
		}
	}
	discard := func(encoded C.WGPUCommandBuffer) { C.wgpuCommandBufferRelease(encoded) }
	encoded, err := create(d, "finish encoding",
		func() C.WGPUCommandBuffer { return C.wgpuCommandEncoderFinish(encoder, nil) }, discard)
	if err != nil {
		return err
	}
	defer discard(encoded)
	return d.try("submit", func() {
		callback, userdata := d.done.ask()
		C.submit(d.queue, encoded, callback, userdata)
	})
}

// countDispatches counts those at the start of commands.
func countDispatches(commands []driver.Command) (n int) {
	for n < len(commands) && commands[n].Pipeline != nil {
		n++
	}
	return n
}

func encodeCopy(encoder C.WGPUCommandEncoder, from, to driver.Range) {
	target := to.Buffer.(*buffer).handle
	if from.Buffer == nil {
		C.wgpuCommandEncoderClearBuffer(encoder, target, bytesOf(to.Offset), bytesOf(to.Words))
	} else {
		C.wgpuCommandEncoderCopyBufferToBuffer(encoder,
			from.Buffer.(*buffer).handle, bytesOf(from.Offset), target, bytesOf(to.Offset), bytesOf(to.Words))
	}
}

func encodePass(encoder C.WGPUCommandEncoder, dispatches []dispatch) {
	pass := C.wgpuCommandEncoderBeginComputePass(encoder, nil)
	var current driver.Pipeline
	for k := range dispatches {
		c := &dispatches[k]
		var next C.WGPUComputePipeline
		if c.Pipeline != current {
			current, next = c.Pipeline, c.Pipeline.(*pipeline).handle
		}
		x, y, z := C.uint32_t(c.Workgroups[0]), C.uint32_t(c.Workgroups[1]), C.uint32_t(c.Workgroups[2])
		C.dispatch(pass, next, c.group.handle, C.uint32_t(bytesOf(c.uniformsAt)), x, y, z)
	}
	C.wgpuComputePassEncoderEnd(pass)
	C.wgpuComputePassEncoderRelease(pass)
}
