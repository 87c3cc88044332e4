package vk

// Versions, and the names of extensions.
const (
	APIVersion12 = 1<<22 | 2<<12
	APIVersion13 = 1<<22 | 3<<12

	EXTMemoryBudgetExtensionName        = "VK_EXT_memory_budget"
	EXTSubgroupSizeControlExtensionName = "VK_EXT_subgroup_size_control"
	KHRCooperativeMatrixExtensionName   = "VK_KHR_cooperative_matrix"
)

// True is that of a VkBool32, and WholeSize reaches to the end of a buffer or of memory.
const (
	True      = 1
	WholeSize = 1<<64 - 1
)

// Failures.
const (
	ErrorOutOfHostMemory      Result = -1
	ErrorOutOfDeviceMemory    Result = -2
	ErrorInitializationFailed Result = -3
	ErrorDeviceLost           Result = -4
	ErrorMemoryMapFailed      Result = -5
	ErrorIncompatibleDriver   Result = -9
	ErrorTooManyObjects       Result = -10
)

// Enumerations and flags.
const (
	PhysicalDeviceTypeIntegratedGPU = 1
	PhysicalDeviceTypeDiscreteGPU   = 2
	PhysicalDeviceTypeCPU           = 4

	QueueGraphicsBit = 0x1
	QueueComputeBit  = 0x2

	SubgroupFeatureBasicBit           = 0x1
	SubgroupFeatureVoteBit            = 0x2
	SubgroupFeatureArithmeticBit      = 0x4
	SubgroupFeatureBallotBit          = 0x8
	SubgroupFeatureShuffleBit         = 0x10
	SubgroupFeatureShuffleRelativeBit = 0x20

	ShaderFloatControlsIndependenceAll = 1

	ComponentTypeFloat16KHR = 0
	ComponentTypeFloat32KHR = 1
	ScopeSubgroupKHR        = 3

	MemoryPropertyDeviceLocalBit  = 0x1
	MemoryPropertyHostVisibleBit  = 0x2
	MemoryPropertyHostCoherentBit = 0x4
	MemoryPropertyHostCachedBit   = 0x8

	BufferUsageTransferSrcBit   = 0x1
	BufferUsageTransferDstBit   = 0x2
	BufferUsageUniformBufferBit = 0x10
	BufferUsageStorageBufferBit = 0x20

	DescriptorTypeUniformBuffer = 6
	DescriptorTypeStorageBuffer = 7

	ShaderStageComputeBit                            = 0x20
	PipelineShaderStageCreateRequireFullSubgroupsBit = 0x2
	PipelineBindPointCompute                         = 1
	CommandPoolCreateResetCommandBufferBit           = 0x2
	CommandBufferUsageSimultaneousUseBit             = 0x4
	SemaphoreTypeTimeline                            = 1

	PipelineStageComputeShaderBit = 0x800
	PipelineStageTransferBit      = 0x1000
	PipelineStageHostBit          = 0x4000

	AccessShaderReadBit    = 0x20
	AccessShaderWriteBit   = 0x40
	AccessTransferReadBit  = 0x800
	AccessTransferWriteBit = 0x1000
	AccessHostReadBit      = 0x2000
	AccessHostWriteBit     = 0x4000
)

// What the field SType must hold.
const (
	StructureTypeApplicationInfo                                   = 0
	StructureTypeBufferCreateInfo                                  = 12
	StructureTypeCommandBufferAllocateInfo                         = 40
	StructureTypeCommandBufferBeginInfo                            = 42
	StructureTypeCommandPoolCreateInfo                             = 39
	StructureTypeComputePipelineCreateInfo                         = 29
	StructureTypeCooperativeMatrixPropertiesKHR                    = 1000506001
	StructureTypeDescriptorPoolCreateInfo                          = 33
	StructureTypeDescriptorSetAllocateInfo                         = 34
	StructureTypeDescriptorSetLayoutCreateInfo                     = 32
	StructureTypeDeviceCreateInfo                                  = 3
	StructureTypeDeviceQueueCreateInfo                             = 2
	StructureTypeInstanceCreateInfo                                = 1
	StructureTypeMemoryAllocateInfo                                = 5
	StructureTypeMemoryBarrier                                     = 46
	StructureTypePhysicalDeviceCooperativeMatrixFeaturesKHR        = 1000506000
	StructureTypePhysicalDeviceFeatures2                           = 1000059000
	StructureTypePhysicalDeviceFloatControlsProperties             = 1000197000
	StructureTypePhysicalDeviceMaintenance4Properties              = 1000413001
	StructureTypePhysicalDeviceMemoryBudgetPropertiesEXT           = 1000237000
	StructureTypePhysicalDeviceMemoryProperties2                   = 1000059006
	StructureTypePhysicalDeviceProperties2                         = 1000059001
	StructureTypePhysicalDeviceSubgroupSizeControlFeatures         = 1000225002
	StructureTypePhysicalDeviceSubgroupSizeControlProperties       = 1000225000
	StructureTypePhysicalDeviceVulkan11Features                    = 49
	StructureTypePhysicalDeviceVulkan11Properties                  = 50
	StructureTypePhysicalDeviceVulkan12Features                    = 51
	StructureTypePipelineLayoutCreateInfo                          = 30
	StructureTypePipelineShaderStageCreateInfo                     = 18
	StructureTypePipelineShaderStageRequiredSubgroupSizeCreateInfo = 1000225001
	StructureTypeSemaphoreCreateInfo                               = 9
	StructureTypeSemaphoreTypeCreateInfo                           = 1000207002
	StructureTypeSemaphoreWaitInfo                                 = 1000207004
	StructureTypeShaderModuleCreateInfo                            = 16
	StructureTypeSubmitInfo                                        = 4
	StructureTypeTimelineSemaphoreSubmitInfo                       = 1000207003
	StructureTypeWriteDescriptorSet                                = 35
)
