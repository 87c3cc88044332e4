package vk

import "unsafe"

// Structures that describe an instance and its physical devices. Fields that the driver does not read are blank.
type (
	ApplicationInfo struct {
		SType              uint32
		PNext              unsafe.Pointer
		PApplicationName   *byte
		ApplicationVersion uint32
		PEngineName        *byte
		EngineVersion      uint32
		APIVersion         uint32
	}

	InstanceCreateInfo struct {
		SType                   uint32
		PNext                   unsafe.Pointer
		Flags                   uint32
		PApplicationInfo        *ApplicationInfo
		EnabledLayerCount       uint32
		PpEnabledLayerNames     **byte
		EnabledExtensionCount   uint32
		PpEnabledExtensionNames **byte
	}

	ExtensionProperties struct {
		ExtensionName [256]byte
		SpecVersion   uint32
	}

	QueueFamilyProperties struct {
		QueueFlags uint32
		_          [5]uint32
	}

	PhysicalDeviceProperties struct {
		APIVersion uint32
		_          [3]uint32
		DeviceType uint32
		DeviceName [256]byte
		_          [5]uint32
		Limits     PhysicalDeviceLimits
		_          [5]uint32
	}

	PhysicalDeviceProperties2 struct {
		SType      uint32
		PNext      unsafe.Pointer
		Properties PhysicalDeviceProperties
	}

	PhysicalDeviceLimits struct {
		_                                   [6]uint32
		MaxUniformBufferRange               uint32
		MaxStorageBufferRange               uint32
		_                                   [11]uint32
		MaxPerStageDescriptorStorageBuffers uint32
		_                                   [34]uint32
		MaxComputeSharedMemorySize          uint32
		_                                   [3]uint32
		MaxComputeWorkGroupInvocations      uint32
		MaxComputeWorkGroupSize             [3]uint32
		_                                   [20]uint32
		MinStorageBufferOffsetAlignment     uint64
		_                                   [42]uint32
	}

	PhysicalDeviceVulkan11Properties struct {
		SType                       uint32
		PNext                       unsafe.Pointer
		_                           [12]uint32
		SubgroupSize                uint32
		SubgroupSupportedStages     uint32
		SubgroupSupportedOperations uint32
		_                           [7]uint32
		MaxMemoryAllocationSize     uint64
	}

	PhysicalDeviceFloatControlsProperties struct {
		SType                                 uint32
		PNext                                 unsafe.Pointer
		DenormBehaviorIndependence            uint32
		RoundingModeIndependence              uint32
		ShaderSignedZeroInfNanPreserveFloat16 uint32
		ShaderSignedZeroInfNanPreserveFloat32 uint32
		ShaderSignedZeroInfNanPreserveFloat64 uint32
		ShaderDenormPreserveFloat16           uint32
		_                                     [5]uint32
		ShaderRoundingModeRTEFloat16          uint32
		_                                     [5]uint32
	}

	PhysicalDeviceSubgroupSizeControlProperties struct {
		SType                        uint32
		PNext                        unsafe.Pointer
		MinSubgroupSize              uint32
		MaxSubgroupSize              uint32
		MaxComputeWorkgroupSubgroups uint32
		RequiredSubgroupSizeStages   uint32
	}

	PhysicalDeviceMaintenance4Properties struct {
		SType         uint32
		PNext         unsafe.Pointer
		MaxBufferSize uint64
	}

	PhysicalDeviceFeatures struct {
		RobustBufferAccess uint32
		_                  [38]uint32
		ShaderFloat64      uint32
		ShaderInt64        uint32
		ShaderInt16        uint32
		_                  [13]uint32
	}

	PhysicalDeviceFeatures2 struct {
		SType    uint32
		PNext    unsafe.Pointer
		Features PhysicalDeviceFeatures
	}

	PhysicalDeviceVulkan11Features struct {
		SType                              uint32
		PNext                              unsafe.Pointer
		StorageBuffer16BitAccess           uint32
		UniformAndStorageBuffer16BitAccess uint32
		_                                  [10]uint32
	}

	PhysicalDeviceVulkan12Features struct {
		SType                        uint32
		PNext                        unsafe.Pointer
		_                            [2]uint32
		StorageBuffer8BitAccess      uint32
		_                            [2]uint32
		ShaderBufferInt64Atomics     uint32
		ShaderSharedInt64Atomics     uint32
		ShaderFloat16                uint32
		ShaderInt8                   uint32
		_                            [24]uint32
		UniformBufferStandardLayout  uint32
		ShaderSubgroupExtendedTypes  uint32
		_                            [2]uint32
		TimelineSemaphore            uint32
		_                            [3]uint32
		VulkanMemoryModel            uint32
		VulkanMemoryModelDeviceScope uint32
		_                            [4]uint32
	}

	PhysicalDeviceSubgroupSizeControlFeatures struct {
		SType                uint32
		PNext                unsafe.Pointer
		SubgroupSizeControl  uint32
		ComputeFullSubgroups uint32
	}

	PhysicalDeviceCooperativeMatrixFeaturesKHR struct {
		SType             uint32
		PNext             unsafe.Pointer
		CooperativeMatrix uint32
		_                 uint32
	}

	CooperativeMatrixPropertiesKHR struct {
		SType                  uint32
		PNext                  unsafe.Pointer
		MSize, NSize, KSize    uint32
		AType, BType           uint32
		CType, ResultType      uint32
		SaturatingAccumulation uint32
		Scope                  uint32
	}

	MemoryType struct {
		PropertyFlags uint32
		HeapIndex     uint32
	}

	MemoryHeap struct {
		Size  uint64
		Flags uint32
	}

	PhysicalDeviceMemoryProperties struct {
		MemoryTypeCount uint32
		MemoryTypes     [32]MemoryType
		MemoryHeapCount uint32
		MemoryHeaps     [16]MemoryHeap
	}

	PhysicalDeviceMemoryProperties2 struct {
		SType            uint32
		PNext            unsafe.Pointer
		MemoryProperties PhysicalDeviceMemoryProperties
	}

	PhysicalDeviceMemoryBudgetPropertiesEXT struct {
		SType      uint32
		PNext      unsafe.Pointer
		HeapBudget [16]uint64
		HeapUsage  [16]uint64
	}

	MemoryRequirements struct {
		Size           uint64
		Alignment      uint64
		MemoryTypeBits uint32
	}
)
