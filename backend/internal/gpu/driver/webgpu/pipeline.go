package webgpu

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

import (
	"unsafe"

	"github.com/millrace-go/millrace/backend/internal/gpu/driver"
	"github.com/millrace-go/millrace/backend/internal/gpu/shader"
)

type pipeline struct {
	layout *layout
	handle C.WGPUComputePipeline
}

func (l *layout) NewPipeline(source string) (driver.Pipeline, error) {
	cSource, cEntryPoint := C.CString(source), C.CString(shader.EntryPoint)
	defer C.free(unsafe.Pointer(cSource))
	defer C.free(unsafe.Pointer(cEntryPoint))
	d := l.device
	handle, err := create(d, "compile",
		func() C.WGPUComputePipeline { return C.compile(d.handle, l.pipeline, cSource, cEntryPoint) },
		func(failed C.WGPUComputePipeline) { C.wgpuComputePipelineRelease(failed) })
	if err != nil {
		return nil, err
	}
	d.monitor.Objects.Add(1)
	const compilesPerTrim = 32
	if d.compiles.Add(1)%compilesPerTrim == 0 {
		trimHeap()
	}
	return &pipeline{layout: l, handle: handle}, nil
}

func (p *pipeline) Release() {
	C.wgpuComputePipelineRelease(p.handle)
	p.layout.device.monitor.Objects.Add(-1)
}
