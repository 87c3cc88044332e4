package vulkan

import (
	"slices"
	"unsafe"

	"github.com/millrace-go/millrace/backend/internal/gpu/driver/vulkan/vk"
)

// features is a chain of structures that starts at core.
type features struct {
	core        vk.PhysicalDeviceFeatures2
	of11        vk.PhysicalDeviceVulkan11Features
	of12        vk.PhysicalDeviceVulkan12Features
	sizeControl vk.PhysicalDeviceSubgroupSizeControlFeatures
	matrices    vk.PhysicalDeviceCooperativeMatrixFeaturesKHR
}

// newFeatures chains the structures that the device knows.
func (a *adapter) newFeatures() *features {
	f := new(features)
	f.core.SType, f.core.PNext = vk.StructureTypePhysicalDeviceFeatures2, unsafe.Pointer(&f.of11)
	f.of11.SType, f.of11.PNext = vk.StructureTypePhysicalDeviceVulkan11Features, unsafe.Pointer(&f.of12)
	f.of12.SType = vk.StructureTypePhysicalDeviceVulkan12Features
	f.sizeControl.SType = vk.StructureTypePhysicalDeviceSubgroupSizeControlFeatures
	f.matrices.SType = vk.StructureTypePhysicalDeviceCooperativeMatrixFeaturesKHR
	end := &f.of12.PNext
	if a.hasSizeControl() {
		*end, end = unsafe.Pointer(&f.sizeControl), &f.sizeControl.PNext
	}
	if slices.Contains(a.extensions, vk.KHRCooperativeMatrixExtensionName) {
		*end = unsafe.Pointer(&f.matrices)
	}
	return f
}

// usefulFeatures returns those that shaders can use. Some of the others would slow them down.
func (a *adapter) usefulFeatures() *features {
	f, u := a.features, a.newFeatures()
	u.core.Features.RobustBufferAccess = f.core.Features.RobustBufferAccess
	u.core.Features.ShaderFloat64 = f.core.Features.ShaderFloat64
	u.core.Features.ShaderInt64 = f.core.Features.ShaderInt64
	u.core.Features.ShaderInt16 = f.core.Features.ShaderInt16
	u.of11.StorageBuffer16BitAccess = f.of11.StorageBuffer16BitAccess
	u.of11.UniformAndStorageBuffer16BitAccess = f.of11.UniformAndStorageBuffer16BitAccess
	u.of12.StorageBuffer8BitAccess = f.of12.StorageBuffer8BitAccess
	u.of12.ShaderBufferInt64Atomics = f.of12.ShaderBufferInt64Atomics
	u.of12.ShaderSharedInt64Atomics = f.of12.ShaderSharedInt64Atomics
	u.of12.ShaderFloat16 = f.of12.ShaderFloat16
	u.of12.ShaderInt8 = f.of12.ShaderInt8
	u.of12.UniformBufferStandardLayout = f.of12.UniformBufferStandardLayout
	u.of12.ShaderSubgroupExtendedTypes = f.of12.ShaderSubgroupExtendedTypes
	u.of12.TimelineSemaphore = f.of12.TimelineSemaphore
	u.sizeControl.SubgroupSizeControl = f.sizeControl.SubgroupSizeControl
	u.sizeControl.ComputeFullSubgroups = f.sizeControl.ComputeFullSubgroups
	if a.hasMatrixFeatures() {
		u.matrices.CooperativeMatrix = vk.True
		u.of12.VulkanMemoryModel, u.of12.VulkanMemoryModelDeviceScope = vk.True, vk.True
	}
	return u
}
