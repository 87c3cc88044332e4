package native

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

var useNames = [...]string{Storage: "storage", Uniform: "uniforms", Upload: "an upload", Download: "a download"}

var usages = [...]wgpu.BufferUsage{
	Storage:  wgpu.BufferUsageStorage | wgpu.BufferUsageCopySrc | wgpu.BufferUsageCopyDst,
	Uniform:  wgpu.BufferUsageUniform | wgpu.BufferUsageCopyDst,
	Upload:   wgpu.BufferUsageMapWrite | wgpu.BufferUsageCopySrc,
	Download: wgpu.BufferUsageMapRead | wgpu.BufferUsageCopyDst,
}

// Buffer is memory of a device.
type Buffer struct {
	Use   Use
	Words int

	device *Device
	buffer *wgpu.Buffer
	mapped signal
	// mappedWords is how much is mapped, or is about to be.
	mappedWords int
}

// NewBuffer makes a buffer.
func (d *Device) NewBuffer(use Use, words int) (*Buffer, error) {
	if 4*words > d.Limits.BufferBytes {
		return nil, ErrMemory
	}
	b, usage := &Buffer{Use: use, Words: words, device: d}, usages[use]
	if use == Download && d.Limits.WritesToHost {
		usage |= wgpu.BufferUsageStorage
	}
	err := d.try(fmt.Sprintf("create %s of %d words", useNames[use], words), func() (err error) {
		b.buffer, err = d.device.CreateBuffer(&wgpu.BufferDescriptor{Usage: usage, Size: 4 * uint64(words), MappedAtCreation: use == Upload})
		return err
	})
	if err != nil {
		return nil, err
	}
	if b.mapped = newSignal(); use == Upload {
		b.mappedWords = words
	}
	d.Objects++
	return b, nil
}

// Release frees b once the submitted work is done with it. Work that is only recorded must not name it.
func (b *Buffer) Release() {
	b.buffer.Destroy()
	b.buffer.Release()
	b.mapped.free()
	b.device.Objects--
}

// Map starts to map the first words of an unmapped buffer, for when the submitted work is done with it.
func (b *Buffer) Map(words int) error {
	return b.device.try("map", func() error {
		b.mappedWords = words
		b.mapped.onMapped(b.buffer, map[Use]wgpu.MapMode{Upload: wgpu.MapModeWrite, Download: wgpu.MapModeRead}[b.Use], 4*words)
		return nil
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
	err = b.device.try("get mapped range", func() error {
		if _, failed := b.mapped.fired(); failed {
			return errors.New("the buffer could not be mapped")
		}
		bytes := b.buffer.GetMappedRange(0, uint(4*b.mappedWords))
		words = unsafe.Slice((*uint32)(unsafe.Pointer(&bytes[0])), b.mappedWords)
		return nil
	})
	return words, err
}

// Unmap hands the buffer back to the device.
func (b *Buffer) Unmap() error {
	return b.device.try("unmap", func() error {
		b.mappedWords = 0
		return b.buffer.Unmap()
	})
}

// Write sets the first words of b, before the next submission runs.
func (b *Buffer) Write(words []uint32) error {
	return b.device.try("write buffer", func() error { return b.device.queue.WriteBuffer(b.buffer, 0, wgpu.ToBytes(words)) })
}
