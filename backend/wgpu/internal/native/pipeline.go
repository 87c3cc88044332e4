package native

import (
	"fmt"

	"github.com/cogentcore/webgpu/wgpu"
)

// layout is given to each pipeline, since one that is derived from a shader drops the bindings that the shader does not use.
type layout struct {
	group    *wgpu.BindGroupLayout
	pipeline *wgpu.PipelineLayout
}

// layoutOf states each binding's least size. Left open, the binding checks it against
// the needs of an earlier pipeline that had the same layout.
func (d *Device) layoutOf(uniformWords int, writes []bool) (*layout, error) {
	const vectorBytes = 16
	key := fmt.Sprint(uniformWords, writes)
	if known := d.layouts[key]; known != nil {
		return known, nil
	}
	types := []wgpu.BufferBindingType{wgpu.BufferBindingTypeUniform}
	for _, w := range writes {
		types = append(types, map[bool]wgpu.BufferBindingType{false: wgpu.BufferBindingTypeReadOnlyStorage, true: wgpu.BufferBindingTypeStorage}[w])
	}
	entries := make([]wgpu.BindGroupLayoutEntry, len(types))
	for k, t := range types {
		entries[k] = wgpu.BindGroupLayoutEntry{Binding: uint32(k), Visibility: wgpu.ShaderStageCompute, Buffer: wgpu.BufferBindingLayout{Type: t, MinBindingSize: vectorBytes}}
	}
	entries[0].Buffer.MinBindingSize = 4 * uint64(uniformWords)
	l := new(layout)
	err := d.try("create layout", func() (err error) {
		if l.group, err = d.device.CreateBindGroupLayout(&wgpu.BindGroupLayoutDescriptor{Entries: entries}); err != nil {
			return err
		}
		if l.pipeline, err = d.device.CreatePipelineLayout(&wgpu.PipelineLayoutDescriptor{BindGroupLayouts: []*wgpu.BindGroupLayout{l.group}}); err != nil {
			l.group.Release()
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	d.layouts[key] = l
	return l, nil
}

// Pipeline is a compiled program.
type Pipeline struct {
	device   *Device
	layout   *layout
	pipeline *wgpu.ComputePipeline
}

// NewPipeline compiles WGSL whose group 0 has a uniform buffer and then a storage buffer for each of writes.
func (d *Device) NewPipeline(source, entryPoint string, uniformWords int, writes []bool) (*Pipeline, error) {
	l, err := d.layoutOf(uniformWords, writes)
	if err != nil {
		return nil, err
	}
	p := &Pipeline{device: d, layout: l}
	err = d.try("compile", func() error {
		module, err := d.device.CreateShaderModule(&wgpu.ShaderModuleDescriptor{WGSLDescriptor: &wgpu.ShaderModuleWGSLDescriptor{Code: source}})
		if err != nil {
			return err
		}
		defer module.Release()
		stage := wgpu.ProgrammableStageDescriptor{Module: module, EntryPoint: entryPoint}
		p.pipeline, err = d.device.CreateComputePipeline(&wgpu.ComputePipelineDescriptor{Layout: l.pipeline, Compute: stage})
		return err
	})
	if err != nil {
		return nil, err
	}
	d.Objects++
	return p, nil
}

// Release frees p once the work that names it is done.
func (p *Pipeline) Release() {
	p.pipeline.Release()
	p.device.Objects--
}

// Range is a part of a buffer, in words.
type Range struct {
	Buffer        *Buffer
	Offset, Words int
}

// Group is the buffers of a dispatch.
type Group struct {
	device *Device
	group  *wgpu.BindGroup
}

// NewGroup binds ranges for p, or for another pipeline of the same program.
func (p *Pipeline) NewGroup(ranges []Range) (*Group, error) {
	entries := make([]wgpu.BindGroupEntry, len(ranges))
	for k, r := range ranges {
		entries[k] = wgpu.BindGroupEntry{Binding: uint32(k), Buffer: r.Buffer.buffer, Offset: 4 * uint64(r.Offset), Size: 4 * uint64(r.Words)}
	}
	g := &Group{device: p.device}
	err := p.device.try("create bind group", func() (err error) {
		g.group, err = p.device.device.CreateBindGroup(&wgpu.BindGroupDescriptor{Layout: p.layout.group, Entries: entries})
		return err
	})
	if err != nil {
		return nil, err
	}
	p.device.Objects++
	return g, nil
}

// Release frees g once the work that names it is done.
func (g *Group) Release() {
	g.group.Release()
	g.device.Objects--
}
