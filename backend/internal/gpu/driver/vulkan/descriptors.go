package vulkan

import (
	"slices"

	"github.com/millrace-go/millrace/backend/internal/gpu/driver"
	"github.com/millrace-go/millrace/backend/internal/gpu/driver/vulkan/vk"
)

// descriptorPool holds the sets of one recording.
type descriptorPool struct {
	handle               vk.DescriptorPool
	sets, storageBuffers int // that it has room for
}

// describe returns a set for each dispatch among commands, in the place of those that r had.
func (d *device) describe(r *recording, commands []driver.Command) ([]vk.DescriptorSet, error) {
	a := &d.arguments
	a.collect(r.uniforms, commands)
	if len(a.layouts) == 0 {
		return nil, nil
	}
	if err := d.emptyPool(&r.descriptors, len(a.layouts), len(a.ranges)-len(a.layouts)); err != nil {
		return nil, err
	}
	a.sets = slices.Grow(a.sets[:0], len(a.layouts))[:len(a.layouts)]
	a.setsWanted = vk.DescriptorSetAllocateInfo{
		SType: vk.StructureTypeDescriptorSetAllocateInfo, DescriptorPool: r.descriptors.handle,
		DescriptorSetCount: uint32(len(a.sets)), PSetLayouts: &a.layouts[0],
	}
	err := d.try("allocate sets", func() vk.Result {
		return d.api.AllocateDescriptorSets(d.handle, &a.setsWanted, &a.sets[0])
	})
	if err != nil {
		return nil, err
	}
	set := -1
	for k := range a.writes {
		if a.writes[k].DstBinding == 0 {
			set++
		}
		a.writes[k].DstSet, a.writes[k].PBufferInfo = a.sets[set], &a.ranges[k]
	}
	d.api.UpdateDescriptorSets(d.handle, uint32(len(a.writes)), &a.writes[0], 0, nil)
	return a.sets, nil
}

// emptyPool leaves p with room for at least so much.
func (d *device) emptyPool(p *descriptorPool, sets, storageBuffers int) error {
	if sets <= p.sets && storageBuffers <= p.storageBuffers {
		return errorOf(d.api.ResetDescriptorPool(d.handle, p.handle, 0))
	}
	d.api.DestroyDescriptorPool(d.handle, p.handle, nil)
	*p = descriptorPool{sets: max(sets, p.sets), storageBuffers: max(storageBuffers, p.storageBuffers, 1)}
	sizes := []vk.DescriptorPoolSize{
		{Type: vk.DescriptorTypeUniformBuffer, DescriptorCount: uint32(p.sets)},
		{Type: vk.DescriptorTypeStorageBuffer, DescriptorCount: uint32(p.storageBuffers)},
	}
	info := vk.DescriptorPoolCreateInfo{
		SType: vk.StructureTypeDescriptorPoolCreateInfo, MaxSets: uint32(p.sets),
		PoolSizeCount: uint32(len(sizes)), PPoolSizes: &sizes[0],
	}
	return d.try("create descriptor pool", func() vk.Result {
		return d.api.CreateDescriptorPool(d.handle, &info, nil, &p.handle)
	})
}

// collect sets layouts to those of the dispatches, and ranges and writes to their bindings.
func (a *arguments) collect(uniforms *buffer, commands []driver.Command) {
	a.layouts, a.ranges, a.writes = a.layouts[:0], a.ranges[:0], a.writes[:0]
	uniformsAt := 0
	for k := range commands {
		if c := &commands[k]; c.Pipeline != nil {
			a.layouts = append(a.layouts, c.Pipeline.(*pipeline).layout.set)
			a.addBinding(0, driver.Range{Buffer: uniforms, Offset: uniformsAt, Words: len(c.Uniforms)})
			for n, r := range c.Bindings {
				b := r.Buffer.(*buffer)
				r.Words = b.device.limits.Bound(b.words - r.Offset)
				a.addBinding(1+n, r)
			}
			uniformsAt += c.UniformRoom()
		}
	}
}

func (a *arguments) addBinding(binding int, r driver.Range) {
	a.ranges = append(a.ranges, vk.DescriptorBufferInfo{
		Buffer: r.Buffer.(*buffer).handle, Offset: bytesOf(r.Offset), Range: bytesOf(r.Words),
	})
	a.writes = append(a.writes, vk.WriteDescriptorSet{
		SType: vk.StructureTypeWriteDescriptorSet, DstBinding: uint32(binding),
		DescriptorCount: 1, DescriptorType: descriptorType(binding),
	})
}
