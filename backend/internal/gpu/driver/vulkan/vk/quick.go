package vk

import (
	"runtime"
	"sync"
	"unsafe"
)

// argument is a pointer or a number.
type argument struct {
	pointer unsafe.Pointer
	number  uintptr
}

func at[T any](pointer *T) argument             { return argument{pointer: unsafe.Pointer(pointer)} }
func of[T ~uint32 | ~uint64](number T) argument { return argument{number: uintptr(number)} }

var null argument

const mostArguments = 10

var wordArrays = sync.Pool{New: func() any { return new([mostArguments]uintptr) }}

// invoke calls the C function at an address. Pointers must point to the heap.
func invoke(address uintptr, arguments ...argument) Result {
	words := wordArrays.Get().(*[mostArguments]uintptr)
	for k, a := range arguments {
		words[k] = uintptr(a.pointer) | a.number
	}
	result := Result(callWithWords(address, words[:len(arguments)]))
	runtime.KeepAlive(arguments)
	wordArrays.Put(words)
	return result
}

// quicken replaces the functions that each run calls. Those that bind makes go through reflection, and allocate.
func (f *DeviceFunctions) quicken(addressOf func(name *byte) uintptr) {
	find := func(name string) uintptr { return addressOf(CString("vk" + name)) }
	submit, poll, wait := find("QueueSubmit"), find("GetSemaphoreCounterValue"), find("WaitSemaphores")
	f.QueueSubmit = func(q Queue, count uint32, info *SubmitInfo, fence uint64) Result {
		return invoke(submit, of(q), of(count), at(info), of(fence))
	}
	f.GetSemaphoreCounterValue = func(d Device, s Semaphore, value *uint64) Result {
		return invoke(poll, of(d), of(s), at(value))
	}
	f.WaitSemaphores = func(d Device, info *SemaphoreWaitInfo, nanoseconds uint64) Result {
		return invoke(wait, of(d), at(info), of(nanoseconds))
	}

	reset, allocate, update := find("ResetDescriptorPool"), find("AllocateDescriptorSets"), find("UpdateDescriptorSets")
	f.ResetDescriptorPool = func(d Device, pool DescriptorPool, flags uint32) Result {
		return invoke(reset, of(d), of(pool), of(flags))
	}
	f.AllocateDescriptorSets = func(d Device, info *DescriptorSetAllocateInfo, sets *DescriptorSet) Result {
		return invoke(allocate, of(d), at(info), at(sets))
	}
	f.UpdateDescriptorSets = func(d Device, count uint32, writes *WriteDescriptorSet, _ uint32, _ unused) {
		_ = invoke(update, of(d), of(count), at(writes), null, null)
	}
	f.quickenCommands(find)
}

func (f *DeviceFunctions) quickenCommands(find func(name string) uintptr) {
	begin, end, barrier := find("BeginCommandBuffer"), find("EndCommandBuffer"), find("CmdPipelineBarrier")
	f.BeginCommandBuffer = func(c CommandBuffer, info *CommandBufferBeginInfo) Result {
		return invoke(begin, of(c), at(info))
	}
	f.EndCommandBuffer = func(c CommandBuffer) Result { return invoke(end, of(c)) }
	f.CmdPipelineBarrier = func(
		c CommandBuffer, from, to, flags, count uint32, all *MemoryBarrier, _ uint32, _ unused, _ uint32, _ unused,
	) {
		_ = invoke(barrier, of(c), of(from), of(to), of(flags), of(count), at(all), null, null, null, null)
	}

	bindPipeline, bindSets, dispatch := find("CmdBindPipeline"), find("CmdBindDescriptorSets"), find("CmdDispatch")
	f.CmdBindPipeline = func(c CommandBuffer, point uint32, p Pipeline) {
		_ = invoke(bindPipeline, of(c), of(point), of(p))
	}
	f.CmdBindDescriptorSets = func(
		c CommandBuffer, point uint32, l PipelineLayout, first, count uint32, sets *DescriptorSet, _ uint32, _ unused,
	) {
		_ = invoke(bindSets, of(c), of(point), of(l), of(first), of(count), at(sets), null, null)
	}
	f.CmdDispatch = func(c CommandBuffer, x, y, z uint32) { _ = invoke(dispatch, of(c), of(x), of(y), of(z)) }

	copyBuffer, update := find("CmdCopyBuffer"), find("CmdUpdateBuffer")
	f.CmdUpdateBuffer = func(c CommandBuffer, b Buffer, offset, size uint64, data unsafe.Pointer) {
		_ = invoke(update, of(c), of(b), of(offset), of(size), argument{pointer: data})
	}
	f.CmdCopyBuffer = func(c CommandBuffer, from, to Buffer, count uint32, regions *BufferCopy) {
		_ = invoke(copyBuffer, of(c), of(from), of(to), of(count), at(regions))
	}
}
