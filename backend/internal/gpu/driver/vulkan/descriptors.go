package vulkan

import (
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
	var layouts []vk.DescriptorSetLayout
	storageBuffers := 0
	for k := range commands {
		if c := &commands[k]; c.Pipeline != nil {
			layouts = append(layouts, c.Pipeline.(*pipeline).layout.set)
			storageBuffers += len(c.Bindings)
		}
	}
	if len(layouts) == 0 {
		return nil, nil
	}
	if err := d.emptyPool(&r.descriptors, len(layouts), storageBuffers); err != nil {
		return nil, err
	}
	sets := make([]vk.DescriptorSet, len(layouts))
	info := vk.DescriptorSetAllocateInfo{
		SType: vk.StructureTypeDescriptorSetAllocateInfo, DescriptorPool: r.descriptors.handle,
		DescriptorSetCount: uint32(len(sets)), PSetLayouts: &layouts[0],
	}
	err := d.try("allocate sets", func() vk.Result { return d.api.AllocateDescriptorSets(d.handle, &info, &sets[0]) })
	if err != nil {
		return nil, err
	}
	writes := writesOf(sets, r.uniforms, commands)
	d.api.UpdateDescriptorSets(d.handle, uint32(len(writes)), &writes[0], 0, nil)
	return sets, nil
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

// writesOf returns what fills the set of each dispatch.
func writesOf(sets []vk.DescriptorSet, uniforms *buffer, commands []driver.Command) (writes []vk.WriteDescriptorSet) {
	add := func(binding int, r driver.Range) {
		writes = append(writes, vk.WriteDescriptorSet{
			SType: vk.StructureTypeWriteDescriptorSet, DstSet: sets[0], DstBinding: uint32(binding),
			DescriptorCount: 1, DescriptorType: descriptorType(binding),
			PBufferInfo: &vk.DescriptorBufferInfo{
				Buffer: r.Buffer.(*buffer).handle, Offset: bytesOf(r.Offset), Range: bytesOf(r.Words),
			},
		})
	}
	uniformsAt := 0
	for k := range commands {
		if c := &commands[k]; c.Pipeline != nil {
			add(0, driver.Range{Buffer: uniforms, Offset: uniformsAt, Words: len(c.Uniforms)})
			for n, r := range c.Bindings {
				add(1+n, r)
			}
			sets, uniformsAt = sets[1:], uniformsAt+c.UniformRoom()
		}
	}
	return writes
}
