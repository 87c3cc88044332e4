package webgpu

// #include "api.h"
import "C"

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/cogentcore/webgpu/wgpu"

	"github.com/millrace-go/millrace/backend/internal/gpu/driver"
)

var usages = [...]wgpu.BufferUsage{
	driver.Storage:  wgpu.BufferUsageStorage | wgpu.BufferUsageCopySrc | wgpu.BufferUsageCopyDst,
	driver.Upload:   wgpu.BufferUsageMapWrite | wgpu.BufferUsageCopySrc,
	driver.Download: wgpu.BufferUsageMapRead | wgpu.BufferUsageCopyDst,
}

// buffer is with the host while it is mapped.
type buffer struct {
	device *device
	handle C.WGPUBuffer
	id     uint64
	usage  wgpu.BufferUsage
	words  int
	mapped signal
	// mappedWords is how much is mapped, or is about to be.
	mappedWords int
}

func bytesOf(words int) C.uint64_t { return 4 * C.uint64_t(words) }

func (d *device) NewBuffer(use driver.Use, words int) (driver.Buffer, error) {
	usage := usages[use]
	if use == driver.Download && d.limits.WritesToHost {
		usage |= wgpu.BufferUsageStorage
	}
	return d.newBuffer(use.String(), usage, words)
}

func (d *device) newBuffer(purpose string, usage wgpu.BufferUsage, words int) (*buffer, error) {
	if 4*words > d.limits.BufferBytes {
		return nil, driver.ErrMemory
	}
	d.buffersMade++
	b := &buffer{device: d, id: d.buffersMade, usage: usage, words: words}
	descriptor := C.WGPUBufferDescriptor{usage: C.uint32_t(usage), size: bytesOf(words)}
	if b.isUpload() {
		descriptor.mappedAtCreation, b.mappedWords = 1, words
	}
	handle, err := create(d, fmt.Sprintf("create %s of %d words", purpose, words),
		func() C.WGPUBuffer { return C.wgpuDeviceCreateBuffer(d.handle, &descriptor) },
		func(failed C.WGPUBuffer) { C.wgpuBufferRelease(failed) })
	if err != nil {
		return nil, err
	}
	b.handle, b.mapped = handle, newSignal()
	d.monitor.Objects.Add(1)
	return b, nil
}

func (b *buffer) isUpload() bool { return b.usage&wgpu.BufferUsageMapWrite != 0 }

func (b *buffer) Release() {
	C.wgpuBufferDestroy(b.handle)
	C.wgpuBufferRelease(b.handle)
	b.mapped.free()
	b.device.monitor.Objects.Add(-1)
}

func (b *buffer) ToHost(words int) error {
	if b.mappedWords > 0 {
		return errors.New("a buffer is mapped already")
	}
	mode := wgpu.MapModeRead
	if b.isUpload() {
		mode = wgpu.MapModeWrite
	}
	return b.device.try("map", func() {
		b.mappedWords = words
		callback, userdata := b.mapped.ask()
		C.wgpuBufferMapAsync(b.handle, C.uint32_t(mode), 0, C.size_t(4*words), callback, userdata)
	})
}

func (b *buffer) IsBusy() bool {
	count, _ := b.mapped.fired()
	return count < b.mapped.asked
}

func (b *buffer) Contents() (words []uint32, err error) {
	if _, failed := b.mapped.fired(); failed {
		return nil, errors.New("a buffer could not be mapped")
	}
	err = b.device.try("get mapped range", func() {
		first := C.wgpuBufferGetMappedRange(b.handle, 0, C.size_t(4*b.mappedWords))
		words = unsafe.Slice((*uint32)(first), b.mappedWords)
	})
	return words, err
}

func (b *buffer) ToDevice() error {
	if b.mappedWords == 0 {
		return nil
	}
	return b.device.try("unmap", func() {
		b.mappedWords = 0
		C.wgpuBufferUnmap(b.handle)
	})
}

// write sets words of b from an offset on, after the work that has been submitted and before the next.
func (b *buffer) write(offset int, words []uint32) error {
	return b.device.try("write buffer", func() {
		size := C.size_t(4 * len(words))
		C.wgpuQueueWriteBuffer(b.device.queue, b.handle, bytesOf(offset), unsafe.Pointer(&words[0]), size)
	})
}
