package native

// #include "api.h"
import "C"

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/cogentcore/webgpu/wgpu"
)

// Use is what a buffer is for.
type Use int

// The uses.
const (
	Storage Use = iota
	Uniform
	Upload   // starts mapped
	Download // starts unmapped
)

var uses = [...]struct {
	name  string
	usage wgpu.BufferUsage
	mode  wgpu.MapMode
}{
	Storage:  {name: "storage", usage: wgpu.BufferUsageStorage | wgpu.BufferUsageCopySrc | wgpu.BufferUsageCopyDst},
	Uniform:  {name: "uniforms", usage: wgpu.BufferUsageUniform | wgpu.BufferUsageCopyDst},
	Upload:   {name: "an upload", usage: wgpu.BufferUsageMapWrite | wgpu.BufferUsageCopySrc, mode: wgpu.MapModeWrite},
	Download: {name: "a download", usage: wgpu.BufferUsageMapRead | wgpu.BufferUsageCopyDst, mode: wgpu.MapModeRead},
}

// Buffer is memory of a device.
type Buffer struct {
	Use   Use
	Words int

	device *Device
	handle C.WGPUBuffer
	mapped signal
	// mappedWords is how much is mapped, or is about to be.
	mappedWords int
}

// Range is a part of a buffer, in words.
type Range struct {
	Buffer        *Buffer
	Offset, Words int
}

func bytesOf(words int) C.uint64_t { return 4 * C.uint64_t(words) }

// NewBuffer makes a buffer.
func (d *Device) NewBuffer(use Use, words int) (*Buffer, error) {
	if 4*words > d.Limits.BufferBytes {
		return nil, ErrMemory
	}
	b := &Buffer{Use: use, Words: words, device: d}
	descriptor := C.WGPUBufferDescriptor{usage: C.uint32_t(uses[use].usage), size: bytesOf(words)}
	if use == Download && d.Limits.WritesToHost {
		descriptor.usage |= C.uint32_t(wgpu.BufferUsageStorage)
	}
	if use == Upload {
		descriptor.mappedAtCreation, b.mappedWords = 1, words
	}
	handle, err := create(d, fmt.Sprintf("create %s of %d words", uses[use].name, words),
		func() C.WGPUBuffer { return C.wgpuDeviceCreateBuffer(d.handle, &descriptor) },
		func(failed C.WGPUBuffer) { C.wgpuBufferRelease(failed) })
	if err != nil {
		return nil, err
	}
	b.handle, b.mapped = handle, newSignal()
	d.Objects.Add(1)
	return b, nil
}

// Release frees b once the submitted work is done with it. Work that is only recorded must not name it.
func (b *Buffer) Release() {
	C.wgpuBufferDestroy(b.handle)
	C.wgpuBufferRelease(b.handle)
	b.mapped.free()
	b.device.Objects.Add(-1)
}

// Map starts to map the first words of an unmapped buffer, for when the submitted work is done with it.
func (b *Buffer) Map(words int) error {
	return b.device.try("map", func() {
		b.mappedWords = words
		callback, userdata := b.mapped.ask()
		C.wgpuBufferMapAsync(b.handle, C.uint32_t(uses[b.Use].mode), 0, C.size_t(4*words), callback, userdata)
	})
}

// IsBusy reports whether a Map has yet to end. It is safe beside other goroutines' use of the device.
func (b *Buffer) IsBusy() bool {
	count, _ := b.mapped.fired()
	return count < b.mapped.asked
}

// IsMapped reports whether b was mapped and has not been unmapped since.
func (b *Buffer) IsMapped() bool { return b.mappedWords > 0 }

// Contents returns the mapped memory of a buffer that is not busy. It lasts until Unmap.
func (b *Buffer) Contents() (words []uint32, err error) {
	if _, failed := b.mapped.fired(); failed {
		return nil, errors.New("a buffer could not be mapped")
	}
	err = b.device.try("get mapped range", func() {
		first := C.wgpuBufferGetMappedRange(b.handle, 0, C.size_t(4*b.mappedWords))
		words = unsafe.Slice((*uint32)(first), b.mappedWords)
	})
	return words, err
}

// Unmap hands the buffer back to the device.
func (b *Buffer) Unmap() error {
	return b.device.try("unmap", func() {
		b.mappedWords = 0
		C.wgpuBufferUnmap(b.handle)
	})
}

// Write sets words of b from an offset on, after the work that has been submitted and before the next.
func (b *Buffer) Write(offset int, words []uint32) error {
	return b.device.try("write buffer", func() {
		size := C.size_t(4 * len(words))
		C.wgpuQueueWriteBuffer(b.device.queue, b.handle, bytesOf(offset), unsafe.Pointer(&words[0]), size)
	})
}
