package vk

import "unsafe"

// unused is an argument or a field that is always nil: a custom allocator, or what only graphics needs.
type unused = *struct{}

type globalFunctions struct {
	CreateInstance func(*InstanceCreateInfo, unused, *Instance) Result
}

// InstanceFunctions are those of an instance and its physical devices.
type InstanceFunctions struct {
	CreateDevice                           func(PhysicalDevice, *DeviceCreateInfo, unused, *Device) Result
	DestroyDevice                          func(Device, unused)
	EnumerateDeviceExtensionProperties     func(PhysicalDevice, unused, *uint32, *ExtensionProperties) Result
	EnumeratePhysicalDevices               func(Instance, *uint32, *PhysicalDevice) Result
	GetDeviceProcAddr                      func(Device, *byte) uintptr
	GetPhysicalDeviceFeatures2             func(PhysicalDevice, *PhysicalDeviceFeatures2)
	GetPhysicalDeviceMemoryProperties2     func(PhysicalDevice, *PhysicalDeviceMemoryProperties2)
	GetPhysicalDeviceProperties            func(PhysicalDevice, *PhysicalDeviceProperties)
	GetPhysicalDeviceProperties2           func(PhysicalDevice, *PhysicalDeviceProperties2)
	GetPhysicalDeviceQueueFamilyProperties func(PhysicalDevice, *uint32, *QueueFamilyProperties)

	// That of an extension is nil if no device has it.
	GetPhysicalDeviceCooperativeMatrixPropertiesKHR func(
		PhysicalDevice, *uint32, *CooperativeMatrixPropertiesKHR) Result
}

// DeviceFunctions are those of one device.
type DeviceFunctions struct {
	AllocateMemory func(Device, *MemoryAllocateInfo, unused, *DeviceMemory) Result
	MapMemory      func(_ Device, _ DeviceMemory, offset, size uint64, flags uint32, _ *unsafe.Pointer) Result
	FreeMemory     func(Device, DeviceMemory, unused)

	CreateBuffer                func(Device, *BufferCreateInfo, unused, *Buffer) Result
	GetBufferMemoryRequirements func(Device, Buffer, *MemoryRequirements)
	BindBufferMemory            func(_ Device, _ Buffer, _ DeviceMemory, offset uint64) Result
	DestroyBuffer               func(Device, Buffer, unused)

	CreateDescriptorSetLayout  func(Device, *DescriptorSetLayoutCreateInfo, unused, *DescriptorSetLayout) Result
	DestroyDescriptorSetLayout func(Device, DescriptorSetLayout, unused)
	CreatePipelineLayout       func(Device, *PipelineLayoutCreateInfo, unused, *PipelineLayout) Result
	DestroyPipelineLayout      func(Device, PipelineLayout, unused)

	CreateShaderModule     func(Device, *ShaderModuleCreateInfo, unused, *ShaderModule) Result
	DestroyShaderModule    func(Device, ShaderModule, unused)
	CreateComputePipelines func(Device, unused, uint32, *ComputePipelineCreateInfo, unused, *Pipeline) Result
	DestroyPipeline        func(Device, Pipeline, unused)

	CreateDescriptorPool   func(Device, *DescriptorPoolCreateInfo, unused, *DescriptorPool) Result
	ResetDescriptorPool    func(_ Device, _ DescriptorPool, flags uint32) Result
	DestroyDescriptorPool  func(Device, DescriptorPool, unused)
	AllocateDescriptorSets func(Device, *DescriptorSetAllocateInfo, *DescriptorSet) Result
	UpdateDescriptorSets   func(_ Device, count uint32, _ *WriteDescriptorSet, copies uint32, _ unused)

	CreateCommandPool      func(Device, *CommandPoolCreateInfo, unused, *CommandPool) Result
	DestroyCommandPool     func(Device, CommandPool, unused)
	AllocateCommandBuffers func(Device, *CommandBufferAllocateInfo, *CommandBuffer) Result
	FreeCommandBuffers     func(_ Device, _ CommandPool, count uint32, _ *CommandBuffer)
	BeginCommandBuffer     func(CommandBuffer, *CommandBufferBeginInfo) Result
	EndCommandBuffer       func(CommandBuffer) Result

	CmdBindPipeline       func(_ CommandBuffer, bindPoint uint32, _ Pipeline)
	CmdDispatch           func(_ CommandBuffer, x, y, z uint32)
	CmdCopyBuffer         func(_ CommandBuffer, from, to Buffer, count uint32, _ *BufferCopy)
	CmdFillBuffer         func(_ CommandBuffer, _ Buffer, offset, size uint64, word uint32)
	CmdUpdateBuffer       func(_ CommandBuffer, _ Buffer, offset, size uint64, data unsafe.Pointer)
	CmdBindDescriptorSets func(
		_ CommandBuffer, bindPoint uint32, _ PipelineLayout, first, count uint32, _ *DescriptorSet, _ uint32, _ unused)
	CmdPipelineBarrier func(
		_ CommandBuffer, from, to, flags, count uint32, _ *MemoryBarrier, _ uint32, _ unused, _ uint32, _ unused)

	CreateSemaphore          func(Device, *SemaphoreCreateInfo, unused, *Semaphore) Result
	GetSemaphoreCounterValue func(Device, Semaphore, *uint64) Result
	WaitSemaphores           func(_ Device, _ *SemaphoreWaitInfo, nanoseconds uint64) Result
	DestroySemaphore         func(Device, Semaphore, unused)

	GetDeviceQueue func(_ Device, family, index uint32, _ *Queue)
	QueueSubmit    func(_ Queue, count uint32, _ *SubmitInfo, fence uint64) Result
	DeviceWaitIdle func(Device) Result
}
