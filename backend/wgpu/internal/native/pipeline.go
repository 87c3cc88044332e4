package native

/*
#include <stdlib.h>
#include "api.h"

static WGPUComputePipeline compile(WGPUDevice device, WGPUPipelineLayout layout, char *source, char *entry_point) {
	const uint32_t wgsl_type = 6;
	WGPUShaderModuleWGSLDescriptor wgsl = {.chain.sType = wgsl_type, .code = source};
	WGPUShaderModule module = wgpuDeviceCreateShaderModule(device, &(WGPUShaderModuleDescriptor){.nextInChain = &wgsl});
	WGPUComputePipelineDescriptor descriptor = {
		.layout = layout,
		.compute = {.module = module, .entryPoint = entry_point},
	};
	WGPUComputePipeline pipeline = wgpuDeviceCreateComputePipeline(device, &descriptor);
	wgpuShaderModuleRelease(module);
	return pipeline;
}
*/
import "C"

import "unsafe"

// Pipeline is a compiled program.
type Pipeline struct {
	device *Device
	handle C.WGPUComputePipeline
}

// NewPipeline compiles WGSL whose bindings are those of l. It is safe beside other goroutines' use of the device.
func (l *Layout) NewPipeline(source, entryPoint string) (*Pipeline, error) {
	cSource, cEntryPoint := C.CString(source), C.CString(entryPoint)
	defer C.free(unsafe.Pointer(cSource))
	defer C.free(unsafe.Pointer(cEntryPoint))
	d := l.device
	handle, err := create(d, "compile",
		func() C.WGPUComputePipeline { return C.compile(d.handle, l.pipeline, cSource, cEntryPoint) },
		func(failed C.WGPUComputePipeline) { C.wgpuComputePipelineRelease(failed) })
	if err != nil {
		return nil, err
	}
	d.Objects.Add(1)
	return &Pipeline{device: d, handle: handle}, nil
}

// Release frees p once the submitted work is done with it.
func (p *Pipeline) Release() {
	C.wgpuComputePipelineRelease(p.handle)
	p.device.Objects.Add(-1)
}
