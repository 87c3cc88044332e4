package webgpu

import (
	"unsafe"

	"github.com/cogentcore/webgpu/wgpu"

	"github.com/millrace-go/millrace/backend/internal/gpu/driver"
)

// uniforms is one buffer for the uniforms of all dispatches, which are found by their values. A repeated
// run writes nothing, and any other writes once for each submission. When it is full it starts anew.
type uniforms struct {
	buffer  *buffer // nil until it is needed
	offsets map[string]int
	// unwritten belongs after the first written words of the buffer.
	written   int
	unwritten []uint32
}

// reserve makes room for the uniforms of the next submission. Earlier ones are safe, since a write waits for them.
func (u *uniforms) reserve(d *device, commands []driver.Command) (err error) {
	if u.buffer == nil {
		u.offsets = map[string]int{}
		u.buffer, err = d.newBuffer("uniforms", wgpu.BufferUsageUniform|wgpu.BufferUsageCopyDst, driver.MaxUniformWords)
	}
	words := 0
	for k := range commands {
		words += commands[k].UniformRoom()
	}
	hasFailed := len(u.unwritten) > 0
	if hasFailed || u.written+words > driver.MaxUniformWords {
		clear(u.offsets)
		u.written, u.unwritten = 0, u.unwritten[:0]
	}
	return err
}

// place returns the offset at which the uniforms of c lie, after write.
func (u *uniforms) place(c *driver.Command) int {
	values := c.Uniforms
	key := unsafe.Slice((*byte)(unsafe.Pointer(&values[0])), 4*len(values))
	offset, isKnown := u.offsets[string(key)]
	if !isKnown {
		offset = u.written + len(u.unwritten)
		u.offsets[string(key)] = offset
		u.unwritten = append(u.unwritten, values...)
		u.unwritten = append(u.unwritten, make([]uint32, c.UniformRoom()-len(values))...)
	}
	return offset
}

func (u *uniforms) write() error {
	if len(u.unwritten) == 0 {
		return nil
	}
	if err := u.buffer.write(u.written, u.unwritten); err != nil {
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
