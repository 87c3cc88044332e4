package vulkan

import (
	"fmt"

	"github.com/millrace-go/millrace/backend/internal/gpu/driver"
	"github.com/millrace-go/millrace/backend/internal/gpu/driver/vulkan/vk"
)

// layout is one set of descriptors: a uniform buffer, and then storage buffers.
type layout struct {
	device   *device
	set      vk.DescriptorSetLayout
	pipeline vk.PipelineLayout
	writes   []bool
}

func descriptorType(binding int) uint32 {
	if binding == 0 {
		return vk.DescriptorTypeUniformBuffer
	}
	return vk.DescriptorTypeStorageBuffer
}

func (d *device) LayoutOf(_ int, writes []bool) (driver.Layout, error) {
	key := fmt.Sprint(writes)
	if known := d.layouts[key]; known != nil {
		return known, nil
	}
	l := &layout{device: d, writes: writes}
	if err := l.create(); err != nil {
		l.release()
		return nil, err
	}
	d.layouts[key] = l
	return l, nil
}

func (l *layout) create() error {
	d, bindings := l.device, make([]vk.DescriptorSetLayoutBinding, 1+len(l.writes))
	for k := range bindings {
		bindings[k] = vk.DescriptorSetLayoutBinding{
			Binding: uint32(k), DescriptorType: descriptorType(k), DescriptorCount: 1,
			StageFlags: vk.ShaderStageComputeBit,
		}
	}
	set := vk.DescriptorSetLayoutCreateInfo{
		SType: vk.StructureTypeDescriptorSetLayoutCreateInfo, BindingCount: uint32(len(bindings)),
		PBindings: &bindings[0],
	}
	err := d.try("create set layout", func() vk.Result {
		return d.api.CreateDescriptorSetLayout(d.handle, &set, nil, &l.set)
	})
	if err != nil {
		return err
	}
	pipeline := vk.PipelineLayoutCreateInfo{
		SType: vk.StructureTypePipelineLayoutCreateInfo, SetLayoutCount: 1, PSetLayouts: &l.set,
	}
	return d.try("create pipeline layout", func() vk.Result {
		return d.api.CreatePipelineLayout(d.handle, &pipeline, nil, &l.pipeline)
	})
}

func (l *layout) release() {
	d := l.device
	d.api.DestroyPipelineLayout(d.handle, l.pipeline, nil)
	d.api.DestroyDescriptorSetLayout(d.handle, l.set, nil)
}
