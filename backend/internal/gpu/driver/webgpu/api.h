// The part of webgpu.h and wgpu.h that this package calls. cgo cannot include the headers of another
// module. A test compares these structures with the binding's. Fields named rest stay zero or undefined.

#include <stddef.h>
#include <stdint.h>

typedef struct WGPUAdapterImpl *WGPUAdapter;
typedef struct WGPUBindGroupImpl *WGPUBindGroup;
typedef struct WGPUBindGroupLayoutImpl *WGPUBindGroupLayout;
typedef struct WGPUBufferImpl *WGPUBuffer;
typedef struct WGPUCommandBufferImpl *WGPUCommandBuffer;
typedef struct WGPUCommandEncoderImpl *WGPUCommandEncoder;
typedef struct WGPUComputePassEncoderImpl *WGPUComputePassEncoder;
typedef struct WGPUComputePipelineImpl *WGPUComputePipeline;
typedef struct WGPUDeviceImpl *WGPUDevice;
typedef struct WGPUInstanceImpl *WGPUInstance;
typedef struct WGPUPipelineLayoutImpl *WGPUPipelineLayout;
typedef struct WGPUQueueImpl *WGPUQueue;
typedef struct WGPUShaderModuleImpl *WGPUShaderModule;

typedef void (*WGPUStatusCallback)(uint32_t status, void *userdata);
typedef void (*WGPUMessageCallback)(uint32_t kind, const char *message, void *userdata);
typedef void (*WGPUDeviceCallback)(uint32_t status, WGPUDevice device, const char *message, void *userdata);

typedef struct {
	const void *next;
	uint32_t sType;
} WGPUChainedStruct;

// Instances and adapters.

typedef struct {
	WGPUChainedStruct chain;
	uint32_t backends, flags;
	uint64_t rest[3];
} WGPUInstanceExtras;

typedef struct {
	const void *nextInChain;
} WGPUInstanceDescriptor;

typedef struct {
	void *nextInChain;
	const char *vendor, *architecture, *device, *description;
	uint32_t backendType, adapterType;
	uint32_t rest[2];
} WGPUAdapterInfo;

typedef struct {
	uint32_t rest0[11];
	uint32_t maxStorageBuffersPerShaderStage;
	uint64_t rest1[2];
	uint64_t maxStorageBufferBindingSize;
	uint32_t rest2;
	uint32_t minStorageBufferOffsetAlignment;
	uint32_t rest3;
	uint64_t maxBufferSize;
	uint32_t rest4[6];
	uint32_t maxComputeWorkgroupStorageSize;
	uint32_t maxComputeInvocationsPerWorkgroup;
	uint32_t maxComputeWorkgroupSizeX, maxComputeWorkgroupSizeY;
	uint32_t rest5[2];
} WGPULimits;

typedef struct {
	void *nextInChain;
	WGPULimits limits;
} WGPUSupportedLimits;

WGPUInstance wgpuCreateInstance(const WGPUInstanceDescriptor *);
size_t wgpuInstanceEnumerateAdapters(WGPUInstance, const void *options, WGPUAdapter *adapters);
void wgpuAdapterGetInfo(WGPUAdapter, WGPUAdapterInfo *);
uint32_t wgpuAdapterGetLimits(WGPUAdapter, WGPUSupportedLimits *);
uint32_t wgpuAdapterHasFeature(WGPUAdapter, uint32_t feature);

// Devices.

typedef struct {
	const void *nextInChain;
	WGPULimits limits;
} WGPURequiredLimits;

typedef struct {
	const void *nextInChain;
	WGPUMessageCallback callback;
	void *userdata;
} WGPUUncapturedErrorCallbackInfo;

typedef struct {
	const void *rest0[2];
	size_t requiredFeatureCount;
	const uint32_t *requiredFeatures;
	const WGPURequiredLimits *requiredLimits;
	const void *rest1[2];
	WGPUMessageCallback deviceLostCallback;
	void *deviceLostUserdata;
	WGPUUncapturedErrorCallbackInfo uncapturedErrorCallbackInfo;
} WGPUDeviceDescriptor;

void wgpuAdapterRequestDevice(WGPUAdapter, const WGPUDeviceDescriptor *, WGPUDeviceCallback, void *userdata);
uint32_t wgpuDeviceGetLimits(WGPUDevice, WGPUSupportedLimits *);
uint32_t wgpuDeviceHasFeature(WGPUDevice, uint32_t feature);
WGPUQueue wgpuDeviceGetQueue(WGPUDevice);
uint32_t wgpuDevicePoll(WGPUDevice, uint32_t wait, const void *submission);
void wgpuDeviceRelease(WGPUDevice);

// Buffers.

typedef struct {
	const void *rest[2];
	uint32_t usage;
	uint64_t size;
	uint32_t mappedAtCreation;
} WGPUBufferDescriptor;

WGPUBuffer wgpuDeviceCreateBuffer(WGPUDevice, const WGPUBufferDescriptor *);
void wgpuBufferMapAsync(WGPUBuffer, uint32_t mode, size_t offset, size_t size, WGPUStatusCallback, void *userdata);
void *wgpuBufferGetMappedRange(WGPUBuffer, size_t offset, size_t size);
void wgpuBufferUnmap(WGPUBuffer);
void wgpuBufferDestroy(WGPUBuffer);
void wgpuBufferRelease(WGPUBuffer);

// Layouts and bind groups.

typedef struct {
	const void *nextInChain;
	uint32_t type, hasDynamicOffset;
	uint64_t minBindingSize;
} WGPUBufferBindingLayout;

typedef struct {
	const void *nextInChain;
	uint32_t binding, visibility;
	WGPUBufferBindingLayout buffer;
	uint64_t rest[8];
} WGPUBindGroupLayoutEntry;

typedef struct {
	const void *rest[2];
	size_t entryCount;
	const WGPUBindGroupLayoutEntry *entries;
} WGPUBindGroupLayoutDescriptor;

typedef struct {
	const void *rest[2];
	size_t bindGroupLayoutCount;
	const WGPUBindGroupLayout *bindGroupLayouts;
} WGPUPipelineLayoutDescriptor;

typedef struct {
	const void *nextInChain;
	uint32_t binding;
	WGPUBuffer buffer;
	uint64_t offset, size;
	const void *rest[2];
} WGPUBindGroupEntry;

typedef struct {
	const void *rest[2];
	WGPUBindGroupLayout layout;
	size_t entryCount;
	const WGPUBindGroupEntry *entries;
} WGPUBindGroupDescriptor;

WGPUBindGroupLayout wgpuDeviceCreateBindGroupLayout(WGPUDevice, const WGPUBindGroupLayoutDescriptor *);
WGPUPipelineLayout wgpuDeviceCreatePipelineLayout(WGPUDevice, const WGPUPipelineLayoutDescriptor *);
WGPUBindGroup wgpuDeviceCreateBindGroup(WGPUDevice, const WGPUBindGroupDescriptor *);
void wgpuBindGroupLayoutRelease(WGPUBindGroupLayout);
void wgpuPipelineLayoutRelease(WGPUPipelineLayout);
void wgpuBindGroupRelease(WGPUBindGroup);

// Pipelines.

typedef struct {
	WGPUChainedStruct chain;
	const char *code;
} WGPUShaderModuleWGSLDescriptor;

typedef struct {
	const void *nextInChain;
	const void *rest[3];
} WGPUShaderModuleDescriptor;

typedef struct {
	const void *nextInChain;
	WGPUShaderModule module;
	const char *entryPoint;
	const void *rest[2];
} WGPUProgrammableStageDescriptor;

typedef struct {
	const void *rest[2];
	WGPUPipelineLayout layout;
	WGPUProgrammableStageDescriptor compute;
} WGPUComputePipelineDescriptor;

WGPUShaderModule wgpuDeviceCreateShaderModule(WGPUDevice, const WGPUShaderModuleDescriptor *);
WGPUComputePipeline wgpuDeviceCreateComputePipeline(WGPUDevice, const WGPUComputePipelineDescriptor *);
void wgpuShaderModuleRelease(WGPUShaderModule);
void wgpuComputePipelineRelease(WGPUComputePipeline);

// Commands.

WGPUCommandEncoder wgpuDeviceCreateCommandEncoder(WGPUDevice, const void *descriptor);
void wgpuCommandEncoderClearBuffer(WGPUCommandEncoder, WGPUBuffer, uint64_t offset, uint64_t size);
void wgpuCommandEncoderCopyBufferToBuffer(
	WGPUCommandEncoder, WGPUBuffer from, uint64_t fromOffset, WGPUBuffer to, uint64_t toOffset, uint64_t size);
WGPUComputePassEncoder wgpuCommandEncoderBeginComputePass(WGPUCommandEncoder, const void *descriptor);
WGPUCommandBuffer wgpuCommandEncoderFinish(WGPUCommandEncoder, const void *descriptor);
void wgpuCommandEncoderRelease(WGPUCommandEncoder);
void wgpuCommandBufferRelease(WGPUCommandBuffer);

void wgpuComputePassEncoderSetPipeline(WGPUComputePassEncoder, WGPUComputePipeline);
void wgpuComputePassEncoderSetBindGroup(
	WGPUComputePassEncoder, uint32_t index, WGPUBindGroup, size_t offsetCount, const uint32_t *offsets);
void wgpuComputePassEncoderDispatchWorkgroups(WGPUComputePassEncoder, uint32_t x, uint32_t y, uint32_t z);
void wgpuComputePassEncoderEnd(WGPUComputePassEncoder);
void wgpuComputePassEncoderRelease(WGPUComputePassEncoder);

void wgpuQueueWriteBuffer(WGPUQueue, WGPUBuffer, uint64_t offset, const void *data, size_t size);
void wgpuQueueSubmit(WGPUQueue, size_t count, const WGPUCommandBuffer *commands);
void wgpuQueueOnSubmittedWorkDone(WGPUQueue, WGPUStatusCallback, void *userdata);
void wgpuQueueRelease(WGPUQueue);
