// Package vulkan is the driver for Vulkan 1.2 and later.
package vulkan

import (
	"errors"
	"slices"
	"sync"
	"time"
	"unsafe"

	"github.com/millrace-go/millrace/backend/internal/gpu/driver"
	"github.com/millrace-go/millrace/backend/internal/gpu/driver/vulkan/vk"
	"github.com/millrace-go/millrace/backend/internal/gpu/shader"
)

// Adapters is the [driver.Driver].
var Adapters = sync.OnceValues(func() (all []driver.Adapter, err error) {
	instance, api, err := vk.NewInstance("millrace")
	if err != nil {
		return nil, err
	}
	handles, err := vk.List(func(count *uint32, first *vk.PhysicalDevice) vk.Result {
		return api.EnumeratePhysicalDevices(instance, count, first)
	})
	for _, handle := range handles {
		if a := (&adapter{api: api, handle: handle}); a.examine() {
			all = append(all, a.describe())
		}
	}
	if len(all) == 0 {
		return nil, errors.Join(errors.New("no device has Vulkan 1.2"), err)
	}
	return all, nil
})

// adapter is what a physical device says of itself.
type adapter struct {
	api    *vk.InstanceFunctions
	handle vk.PhysicalDevice

	extensions []string // of those that the driver can use
	family     uint32   // of the queue to use
	memory     vk.PhysicalDeviceMemoryProperties
	features   *features

	properties   vk.PhysicalDeviceProperties2
	properties11 vk.PhysicalDeviceVulkan11Properties
	floats       vk.PhysicalDeviceFloatControlsProperties
	sizeControl  vk.PhysicalDeviceSubgroupSizeControlProperties
	buffers      vk.PhysicalDeviceMaintenance4Properties
}

// examine reports whether the device can run every kernel.
func (a *adapter) examine() bool {
	a.api.GetPhysicalDeviceProperties(a.handle, &a.properties.Properties)
	if a.properties.Properties.APIVersion < vk.APIVersion12 || !a.findExtensions() || !a.findFamily() {
		return false
	}
	a.readProperties()
	a.features = a.newFeatures()
	a.api.GetPhysicalDeviceFeatures2(a.handle, &a.features.core)
	a.memory, _ = a.readMemory()

	const uniformBytes = 64 << 10
	has, needs := a.shaders(), shader.Guaranteed
	return has.Threads >= needs.Threads && has.StorageBuffers >= needs.StorageBuffers &&
		a.properties.Properties.Limits.MaxUniformBufferRange >= uniformBytes
}

func (a *adapter) findExtensions() bool {
	all, err := vk.List(func(count *uint32, first *vk.ExtensionProperties) vk.Result {
		return a.api.EnumerateDeviceExtensionProperties(a.handle, nil, count, first)
	})
	for _, extension := range all {
		switch name := vk.GoString(extension.ExtensionName[:]); name {
		case vk.EXTMemoryBudgetExtensionName, vk.EXTSubgroupSizeControlExtensionName,
			vk.KHRCooperativeMatrixExtensionName:
			a.extensions = append(a.extensions, name)
		}
	}
	return err == nil
}

// findFamily prefers one without graphics, whose submissions start sooner and do not hold up a desktop.
func (a *adapter) findFamily() bool {
	families, _ := vk.List(func(count *uint32, first *vk.QueueFamilyProperties) vk.Result {
		a.api.GetPhysicalDeviceQueueFamilyProperties(a.handle, count, first)
		return 0
	})
	for _, considered := range []uint32{vk.QueueComputeBit | vk.QueueGraphicsBit, vk.QueueComputeBit} {
		for k, family := range families {
			if family.QueueFlags&considered == vk.QueueComputeBit {
				a.family = uint32(k)
				return true
			}
		}
	}
	return false
}

func (a *adapter) isVulkan13() bool { return a.properties.Properties.APIVersion >= vk.APIVersion13 }

func (a *adapter) hasSizeControl() bool {
	return a.isVulkan13() || slices.Contains(a.extensions, vk.EXTSubgroupSizeControlExtensionName)
}

func (a *adapter) readProperties() {
	a.properties.SType = vk.StructureTypePhysicalDeviceProperties2
	a.properties11.SType = vk.StructureTypePhysicalDeviceVulkan11Properties
	a.floats.SType = vk.StructureTypePhysicalDeviceFloatControlsProperties
	a.sizeControl.SType = vk.StructureTypePhysicalDeviceSubgroupSizeControlProperties
	a.buffers.SType = vk.StructureTypePhysicalDeviceMaintenance4Properties

	a.properties.PNext, a.properties11.PNext = unsafe.Pointer(&a.properties11), unsafe.Pointer(&a.floats)
	if a.hasSizeControl() {
		a.floats.PNext = unsafe.Pointer(&a.sizeControl)
	}
	if a.isVulkan13() {
		a.sizeControl.PNext = unsafe.Pointer(&a.buffers)
	}
	a.api.GetPhysicalDeviceProperties2(a.handle, &a.properties)
}

// readMemory returns the budget as it is now, or nil if the device does not tell.
func (a *adapter) readMemory() (vk.PhysicalDeviceMemoryProperties, *vk.PhysicalDeviceMemoryBudgetPropertiesEXT) {
	var budget *vk.PhysicalDeviceMemoryBudgetPropertiesEXT
	if slices.Contains(a.extensions, vk.EXTMemoryBudgetExtensionName) {
		budget = &vk.PhysicalDeviceMemoryBudgetPropertiesEXT{
			SType: vk.StructureTypePhysicalDeviceMemoryBudgetPropertiesEXT,
		}
	}
	memory := vk.PhysicalDeviceMemoryProperties2{
		SType: vk.StructureTypePhysicalDeviceMemoryProperties2, PNext: unsafe.Pointer(budget),
	}
	a.api.GetPhysicalDeviceMemoryProperties2(a.handle, &memory)
	return memory.MemoryProperties, budget
}

func (a *adapter) kind() driver.Kind {
	switch a.properties.Properties.DeviceType {
	case vk.PhysicalDeviceTypeDiscreteGPU:
		return driver.Discrete
	case vk.PhysicalDeviceTypeIntegratedGPU:
		return driver.Integrated
	case vk.PhysicalDeviceTypeCPU:
		return driver.Software
	}
	return driver.Other
}

// isUnified reports whether the device's memory is the host's.
func (a *adapter) isUnified() bool {
	return a.kind() == driver.Integrated || a.kind() == driver.Software
}

// largestBuffer is in bytes. An allocation past its own limit is allowed, and works on some cards.
func (a *adapter) largestBuffer() uint64 {
	if a.isVulkan13() {
		return a.buffers.MaxBufferSize
	}
	return a.properties11.MaxMemoryAllocationSize
}

func (a *adapter) describe() driver.Adapter {
	limits := driver.Limits{
		Shaders:      a.shaders(),
		Float64:      a.features.core.Features.ShaderFloat64 == vk.True,
		BufferBytes:  int(min(a.largestBuffer(), 1<<40)),
		WritesToHost: true,
		Spin:         2 * time.Millisecond, // after which waking from Block adds about a hundredth
	}
	switch {
	case a.isUnified():
		limits.DirectBytes = limits.BufferBytes
	case a.mapsAllMemory():
		limits.DirectBytes = windowBytes
	default:
		limits.DirectBytes = smallBytes
	}
	return driver.Adapter{
		Name: vk.GoString(a.properties.Properties.DeviceName[:]), API: "Vulkan", Kind: a.kind(), Limits: limits,
		Open: func(want driver.Limits) (driver.Device, error) { return a.open(want) },
	}
}

func (a *adapter) shaders() shader.Device {
	l, f := &a.properties.Properties.Limits, a.features
	d := shader.Device{
		BindingBytes:   int(min(l.MaxStorageBufferRange, 1<<31)),
		AlignBytes:     int(max(l.MinStorageBufferOffsetAlignment, 16)),
		StorageBuffers: int(min(l.MaxPerStageDescriptorStorageBuffers, 30)),
		WorkgroupBytes: int(min(l.MaxComputeSharedMemorySize, 48<<10)),
		Threads:        int(min(l.MaxComputeWorkGroupInvocations, slices.Min(l.MaxComputeWorkGroupSize[:2]), 1024)),
		Int64:          f.core.Features.ShaderInt64 == vk.True,
		Float16:        f.of12.ShaderFloat16 == vk.True && f.of11.StorageBuffer16BitAccess == vk.True,
		DoubleBits:     f.core.Features.ShaderFloat64 == vk.True,
	}
	d.SubgroupSize = a.subgroupSize(d.Threads)
	if d.Float16 {
		modes := a.compilerOptions()
		d.RoundsHalves = modes.RoundF16 && modes.SubnormalF16 && modes.PreserveF16
		d.MatrixSize = a.matrixSize(d.SubgroupSize)
	}
	return d
}

// subgroupSize returns the size that a workgroup of so many threads can be promised, or 0.
func (a *adapter) subgroupSize(threads int) int {
	const operations = vk.SubgroupFeatureBasicBit | vk.SubgroupFeatureVoteBit | vk.SubgroupFeatureArithmeticBit |
		vk.SubgroupFeatureBallotBit | vk.SubgroupFeatureShuffleBit | vk.SubgroupFeatureShuffleRelativeBit
	p, control, size := &a.properties11, &a.features.sizeControl, int(a.properties11.SubgroupSize)
	hasOperations := p.SubgroupSupportedOperations&operations == operations &&
		p.SubgroupSupportedStages&vk.ShaderStageComputeBit != 0
	canBeRequired := control.SubgroupSizeControl == vk.True &&
		a.sizeControl.RequiredSubgroupSizeStages&vk.ShaderStageComputeBit != 0 &&
		threads <= size*int(a.sizeControl.MaxComputeWorkgroupSubgroups)
	if !hasOperations || control.ComputeFullSubgroups != vk.True || a.hasSeveralSubgroupSizes() && !canBeRequired {
		return 0
	}
	return size
}

func (a *adapter) hasSeveralSubgroupSizes() bool {
	return a.sizeControl.MinSubgroupSize != a.sizeControl.MaxSubgroupSize
}
