package wgpu

import (
	"unsafe"

	"github.com/millrace-go/millrace/backend/wgpu/internal/native"
)

// uniformWords is the size of a device's uniform buffer.
const uniformWords = 1 << 16

// uniforms is one buffer for the uniforms of all dispatches, which are found by their values. A repeated
// run writes nothing, and any other writes once for each submission. When it is full it starts anew.
type uniforms struct {
	buffer  *native.Buffer // nil until it is needed
	offsets map[string]int
	// unwritten belongs after the first written words of the buffer.
	written   int
	unwritten []uint32
}

// alignedWords is the room that a dispatch's uniforms take.
func alignedWords(values []uint32) int {
	return (len(values) + native.UniformAlign - 1) / native.UniformAlign * native.UniformAlign
}

// reserve makes room for the uniforms of the next submission. Earlier ones are safe, since a write waits for them.
func (u *uniforms) reserve(d *native.Device, words int) (err error) {
	if u.buffer == nil {
		u.offsets = map[string]int{}
		u.buffer, err = d.NewBuffer(native.Uniform, uniformWords)
	}
	hasFailed := len(u.unwritten) > 0
	if hasFailed || u.written+words > uniformWords {
		clear(u.offsets)
		u.written, u.unwritten = 0, u.unwritten[:0]
	}
	return err
}

// place returns the offset at which values lie, after write.
func (u *uniforms) place(values []uint32) int {
	key := unsafe.Slice((*byte)(unsafe.Pointer(&values[0])), 4*len(values))
	offset, isKnown := u.offsets[string(key)]
	if !isKnown {
		offset = u.written + len(u.unwritten)
		u.offsets[string(key)] = offset
		u.unwritten = append(u.unwritten, values...)
		u.unwritten = append(u.unwritten, make([]uint32, alignedWords(values)-len(values))...)
	}
	return offset
}

func (u *uniforms) write() error {
	if len(u.unwritten) == 0 {
		return nil
	}
	if err := u.buffer.Write(u.written, u.unwritten); err != nil {
		return err
	}
	u.written += len(u.unwritten)
	u.unwritten = u.unwritten[:0]
	return nil
}

func (u *uniforms) release() {
	if u.buffer != nil {
		u.buffer.Release()
	}
}
