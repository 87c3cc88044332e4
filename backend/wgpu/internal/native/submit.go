package native

/*
#include "api.h"

// dispatch leaves the pipeline as it is if given none.
static void dispatch(
	WGPUComputePassEncoder pass, WGPUComputePipeline pipeline, WGPUBindGroup group, uint32_t uniforms_at,
	uint32_t x, uint32_t y) {
	if (pipeline) wgpuComputePassEncoderSetPipeline(pass, pipeline);
	wgpuComputePassEncoderSetBindGroup(pass, 0, group, 1, &uniforms_at);
	wgpuComputePassEncoderDispatchWorkgroups(pass, x, y, 1);
}

static void submit(WGPUQueue queue, WGPUCommandBuffer commands, WGPUStatusCallback done, void *userdata) {
	wgpuQueueSubmit(queue, 1, &commands);
	wgpuQueueOnSubmittedWorkDone(queue, done, userdata);
}
*/
import "C"

// Command is a dispatch if it has a Pipeline. Otherwise it copies From to To, or clears To if there is no From.
type Command struct {
	Pipeline *Pipeline
	Group    *Group
	// UniformsAt is the offset of the dispatch's uniforms in the group's first buffer, in words.
	UniformsAt int
	Workgroups [2]uint32
	From, To   Range
}

// Submit hands commands to the device. An error in a submission would end the process,
// so nothing is submitted unless every call before it has succeeded.
func (d *Device) Submit(commands []Command) error {
	release := func(encoder C.WGPUCommandEncoder) { C.wgpuCommandEncoderRelease(encoder) }
	encoder, err := create(d, "create encoder",
		func() C.WGPUCommandEncoder { return C.wgpuDeviceCreateCommandEncoder(d.handle, nil) }, release)
	if err != nil {
		return err
	}
	defer release(encoder)
	for len(commands) > 0 {
		name, step := "encode copy", commands[:1]
		encode := func() { encodeCopy(encoder, step[0].From, step[0].To) }
		if n := countDispatches(commands); n > 0 {
			name, step = "encode pass", commands[:n]
			encode = func() { encodePass(encoder, step) }
		}
		if err := d.try(name, encode); err != nil {
			return err
		}
		commands = commands[len(step):]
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
func countDispatches(commands []Command) (n int) {
	for n < len(commands) && commands[n].Pipeline != nil {
		n++
	}
	return n
}

func encodeCopy(encoder C.WGPUCommandEncoder, from, to Range) {
	if from.Buffer == nil {
		C.wgpuCommandEncoderClearBuffer(encoder, to.Buffer.handle, bytesOf(to.Offset), bytesOf(to.Words))
	} else {
		C.wgpuCommandEncoderCopyBufferToBuffer(encoder,
			from.Buffer.handle, bytesOf(from.Offset), to.Buffer.handle, bytesOf(to.Offset), bytesOf(to.Words))
	}
}

func encodePass(encoder C.WGPUCommandEncoder, dispatches []Command) {
	pass := C.wgpuCommandEncoderBeginComputePass(encoder, nil)
	var current *Pipeline
	for k := range dispatches {
		c := &dispatches[k]
		var next C.WGPUComputePipeline
		if c.Pipeline != current {
			current, next = c.Pipeline, c.Pipeline.handle
		}
		x, y := C.uint32_t(c.Workgroups[0]), C.uint32_t(c.Workgroups[1])
		C.dispatch(pass, next, c.Group.handle, C.uint32_t(bytesOf(c.UniformsAt)), x, y)
	}
	C.wgpuComputePassEncoderEnd(pass)
	C.wgpuComputePassEncoderRelease(pass)
}
