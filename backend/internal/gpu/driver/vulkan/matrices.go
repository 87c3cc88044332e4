package vulkan

import (
	"unsafe"

	"github.com/millrace-go/millrace/backend/internal/gpu/driver/vulkan/vk"
)

// matrixSize returns what [shader.Device.MatrixSize] describes.
func (a *adapter) matrixSize(subgroupSize int) int {
	const elementsPerThread, longestSide = 8, 16
	for _, s := range a.matrixShapes() {
		isSmallCube := s.MSize == s.NSize && s.NSize == s.KSize && s.MSize <= longestSide
		takesHalves := s.AType == vk.ComponentTypeFloat16KHR && s.BType == vk.ComponentTypeFloat16KHR
		addsFloats := s.CType == vk.ComponentTypeFloat32KHR && s.ResultType == vk.ComponentTypeFloat32KHR
		fits := s.Scope == vk.ScopeSubgroupKHR && int(s.MSize*s.NSize) == elementsPerThread*subgroupSize
		if isSmallCube && takesHalves && addsFloats && fits && s.SaturatingAccumulation != vk.True {
			return int(s.MSize)
		}
	}
	return 0
}

// hasMatrixFeatures includes Vulkan's memory model, which matrices need. Once that is on, the atomics of all
// other shaders need its device scope.
func (a *adapter) hasMatrixFeatures() bool {
	f := a.features
	hasModel := f.of12.VulkanMemoryModel == vk.True && f.of12.VulkanMemoryModelDeviceScope == vk.True
	return hasModel && f.matrices.CooperativeMatrix == vk.True
}

// matrixShapes lists the products that the matrix units have.
func (a *adapter) matrixShapes() []vk.CooperativeMatrixPropertiesKHR {
	list := a.api.GetPhysicalDeviceCooperativeMatrixPropertiesKHR
	if list == nil || !a.hasMatrixFeatures() {
		return nil
	}
	shapes, err := vk.List(func(count *uint32, first *vk.CooperativeMatrixPropertiesKHR) vk.Result {
		empty := unsafe.Slice(first, *count)
		for k := range empty {
			empty[k].SType = vk.StructureTypeCooperativeMatrixPropertiesKHR
		}
		return list(a.handle, count, first)
	})
	if err != nil { // the device is of use without them
		return nil
	}
	return shapes
}
