package vk

import "unsafe"

// Structures that ask something of a device.
type (
	DeviceQueueCreateInfo struct {
		SType            uint32
		PNext            unsafe.Pointer
		Flags            uint32
		QueueFamilyIndex uint32
		QueueCount       uint32
		PQueuePriorities *float32
	}

	DeviceCreateInfo struct {
		SType                   uint32
		PNext                   unsafe.Pointer
		Flags                   uint32
		QueueCreateInfoCount    uint32
		PQueueCreateInfos       *DeviceQueueCreateInfo
		EnabledLayerCount       uint32
		PpEnabledLayerNames     **byte
		EnabledExtensionCount   uint32
		PpEnabledExtensionNames **byte
		PEnabledFeatures        *PhysicalDeviceFeatures
	}

	MemoryAllocateInfo struct {
		SType           uint32
		PNext           unsafe.Pointer
		AllocationSize  uint64
		MemoryTypeIndex uint32
	}

	BufferCreateInfo struct {
		SType                 uint32
		PNext                 unsafe.Pointer
		Flags                 uint32
		Size                  uint64
		Usage                 uint32
		SharingMode           uint32
		QueueFamilyIndexCount uint32
		PQueueFamilyIndices   *uint32
	}

	DescriptorSetLayoutBinding struct {
		Binding            uint32
		DescriptorType     uint32
		DescriptorCount    uint32
		StageFlags         uint32
		PImmutableSamplers unused
	}

	DescriptorSetLayoutCreateInfo struct {
		SType        uint32
		PNext        unsafe.Pointer
		Flags        uint32
		BindingCount uint32
		PBindings    *DescriptorSetLayoutBinding
	}

	PipelineLayoutCreateInfo struct {
		SType                  uint32
		PNext                  unsafe.Pointer
		Flags                  uint32
		SetLayoutCount         uint32
		PSetLayouts            *DescriptorSetLayout
		PushConstantRangeCount uint32
		PPushConstantRanges    unused
	}

	ShaderModuleCreateInfo struct {
		SType    uint32
		PNext    unsafe.Pointer
		Flags    uint32
		CodeSize uint64
		PCode    *uint32
	}

	PipelineShaderStageRequiredSubgroupSizeCreateInfo struct {
		SType                uint32
		PNext                unsafe.Pointer
		RequiredSubgroupSize uint32
	}

	PipelineShaderStageCreateInfo struct {
		SType               uint32
		PNext               unsafe.Pointer
		Flags               uint32
		Stage               uint32
		Module              ShaderModule
		PName               *byte
		PSpecializationInfo unused
	}

	ComputePipelineCreateInfo struct {
		SType              uint32
		PNext              unsafe.Pointer
		Flags              uint32
		Stage              PipelineShaderStageCreateInfo
		Layout             PipelineLayout
		BasePipelineHandle Pipeline
		BasePipelineIndex  int32
	}

	DescriptorPoolSize struct {
		Type            uint32
		DescriptorCount uint32
	}

	DescriptorPoolCreateInfo struct {
		SType         uint32
		PNext         unsafe.Pointer
		Flags         uint32
		MaxSets       uint32
		PoolSizeCount uint32
		PPoolSizes    *DescriptorPoolSize
	}

	DescriptorSetAllocateInfo struct {
		SType              uint32
		PNext              unsafe.Pointer
		DescriptorPool     DescriptorPool
		DescriptorSetCount uint32
		PSetLayouts        *DescriptorSetLayout
	}

	DescriptorBufferInfo struct {
		Buffer Buffer
		Offset uint64
		Range  uint64
	}

	WriteDescriptorSet struct {
		SType            uint32
		PNext            unsafe.Pointer
		DstSet           DescriptorSet
		DstBinding       uint32
		DstArrayElement  uint32
		DescriptorCount  uint32
		DescriptorType   uint32
		PImageInfo       unused
		PBufferInfo      *DescriptorBufferInfo
		PTexelBufferView unused
	}

	CommandPoolCreateInfo struct {
		SType            uint32
		PNext            unsafe.Pointer
		Flags            uint32
		QueueFamilyIndex uint32
	}

	CommandBufferAllocateInfo struct {
		SType              uint32
		PNext              unsafe.Pointer
		CommandPool        CommandPool
		Level              uint32
		CommandBufferCount uint32
	}

	CommandBufferBeginInfo struct {
		SType            uint32
		PNext            unsafe.Pointer
		Flags            uint32
		PInheritanceInfo unused
	}

	BufferCopy struct {
		SrcOffset uint64
		DstOffset uint64
		Size      uint64
	}

	MemoryBarrier struct {
		SType         uint32
		PNext         unsafe.Pointer
		SrcAccessMask uint32
		DstAccessMask uint32
	}

	SemaphoreTypeCreateInfo struct {
		SType         uint32
		PNext         unsafe.Pointer
		SemaphoreType uint32
		InitialValue  uint64
	}

	SemaphoreCreateInfo struct {
		SType uint32
		PNext unsafe.Pointer
		Flags uint32
	}

	SemaphoreWaitInfo struct {
		SType          uint32
		PNext          unsafe.Pointer
		Flags          uint32
		SemaphoreCount uint32
		PSemaphores    *Semaphore
		PValues        *uint64
	}

	TimelineSemaphoreSubmitInfo struct {
		SType                     uint32
		PNext                     unsafe.Pointer
		WaitSemaphoreValueCount   uint32
		PWaitSemaphoreValues      *uint64
		SignalSemaphoreValueCount uint32
		PSignalSemaphoreValues    *uint64
	}

	SubmitInfo struct {
		SType                uint32
		PNext                unsafe.Pointer
		WaitSemaphoreCount   uint32
		PWaitSemaphores      *Semaphore
		PWaitDstStageMask    unused
		CommandBufferCount   uint32
		PCommandBuffers      *CommandBuffer
		SignalSemaphoreCount uint32
		PSignalSemaphores    *Semaphore
	}
)
