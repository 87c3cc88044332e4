package vulkan

import (
	"unsafe"

	"github.com/millrace-go/millrace/backend/internal/gpu/driver"
	"github.com/millrace-go/millrace/backend/internal/gpu/driver/vulkan/vk"
	"github.com/millrace-go/millrace/backend/internal/gpu/shader"
	"github.com/millrace-go/millrace/wgsl/spirv"
)

type pipeline struct {
	layout *layout
	handle vk.Pipeline
	id     uint64
	// lastUse is the latest submission that names it.
	lastUse uint64
}

func (l *layout) NewPipeline(source string) (driver.Pipeline, error) {
	d := l.device
	code, err := spirv.Compile(source, d.adapter.compilerOptions())
	if err != nil {
		return nil, err
	}
	stage := d.stageFor(code)
	module := vk.ShaderModuleCreateInfo{
		SType: vk.StructureTypeShaderModuleCreateInfo, CodeSize: bytesOf(len(code)), PCode: &code[0],
	}
	err = d.try("create module", func() vk.Result {
		return d.api.CreateShaderModule(d.handle, &module, nil, &stage.Module)
	})
	if err != nil {
		return nil, err
	}
	defer d.api.DestroyShaderModule(d.handle, stage.Module, nil)

	p := &pipeline{layout: l, id: d.ids.Add(1)}
	info := vk.ComputePipelineCreateInfo{
		SType: vk.StructureTypeComputePipelineCreateInfo, Stage: stage, Layout: l.pipeline,
	}
	err = d.try("compile", func() vk.Result {
		return d.api.CreateComputePipelines(d.handle, nil, 1, &info, nil, &p.handle)
	})
	if err != nil {
		return nil, err
	}
	d.monitor.Objects.Add(1)
	const compilesPerTrim = 32
	if d.compiles.Add(1)%compilesPerTrim == 0 {
		vk.TrimHeap()
	}
	return p, nil
}

func (a *adapter) compilerOptions() spirv.Options {
	return spirv.Options{
		PreserveF16: a.floats.ShaderSignedZeroInfNanPreserveFloat16 == vk.True,
		PreserveF32: a.floats.ShaderSignedZeroInfNanPreserveFloat32 == vk.True,
		PreserveF64: a.floats.ShaderSignedZeroInfNanPreserveFloat64 == vk.True,
		RoundF16: a.floats.ShaderRoundingModeRTEFloat16 == vk.True &&
			a.floats.RoundingModeIndependence == vk.ShaderFloatControlsIndependenceAll,
		SubnormalF16: a.floats.ShaderDenormPreserveFloat16 == vk.True &&
			a.floats.DenormBehaviorIndependence == vk.ShaderFloatControlsIndependenceAll,
	}
}

// stageFor keeps the promise of [shader.Device.SubgroupSize] where code could tell.
// Elsewhere the device is free to choose a size that suits its registers.
func (d *device) stageFor(code []uint32) vk.PipelineShaderStageCreateInfo {
	stage := vk.PipelineShaderStageCreateInfo{
		SType: vk.StructureTypePipelineShaderStageCreateInfo, Stage: vk.ShaderStageComputeBit,
		PName: vk.CString(shader.EntryPoint),
	}
	size := uint32(d.limits.Shaders.SubgroupSize)
	hasSubgroups, width := readPreamble(code)
	if !hasSubgroups || size == 0 {
		return stage
	}
	if d.adapter.hasSeveralSubgroupSizes() {
		stage.PNext = unsafe.Pointer(&vk.PipelineShaderStageRequiredSubgroupSizeCreateInfo{
			SType: vk.StructureTypePipelineShaderStageRequiredSubgroupSizeCreateInfo, RequiredSubgroupSize: size,
		})
	}
	if width%size == 0 {
		stage.Flags = vk.PipelineShaderStageCreateRequireFullSubgroupsBit
	}
	return stage
}

// readPreamble returns whether a SPIR-V module uses subgroups, and the size of its workgroups along x.
func readPreamble(code []uint32) (hasSubgroups bool, width uint32) {
	const (
		headerWords                   = 5
		opExecutionMode, localSize    = 16, 17
		opCapability, groupNonUniform = 17, 61
	)
	for rest := code[headerWords:]; len(rest) > 0 && width == 0; rest = rest[rest[0]>>16:] {
		switch op := rest[0] & 0xffff; {
		case op == opCapability && rest[1] == groupNonUniform:
			hasSubgroups = true
		case op == opExecutionMode && rest[2] == localSize:
			width = rest[3]
		}
	}
	return hasSubgroups, width
}

func (p *pipeline) Release() {
	d := p.layout.device
	d.retire(p.lastUse, func() {
		d.api.DestroyPipeline(d.handle, p.handle, nil)
		d.monitor.Objects.Add(-1)
	})
}
