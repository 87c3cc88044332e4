package vulkan

import (
	"fmt"
	"unsafe"

	"github.com/millrace-go/millrace/backend/internal/gpu/driver"
	"github.com/millrace-go/millrace/backend/internal/gpu/driver/vulkan/vk"
)

// buffer is mapped for good if the host uses it. Its memory is coherent, so passing it to and fro takes no call.
type buffer struct {
	device *device
	handle vk.Buffer
	id     uint64
	use    driver.Use
	words  int
	place  place
	// lastUse is the latest submission that names it.
	lastUse uint64
	// readIn and writtenIn are the latest phases that did so.
	readIn, writtenIn phase
}

const storageUsage = vk.BufferUsageStorageBufferBit | vk.BufferUsageTransferSrcBit | vk.BufferUsageTransferDstBit

func (d *device) NewBuffer(use driver.Use, words int) (driver.Buffer, error) {
	return d.newBuffer(use.String(), use, storageUsage, words)
}

func (d *device) newBuffer(purpose string, use driver.Use, usage uint32, words int) (*buffer, error) {
	if 4*words > d.limits.BufferBytes {
		return nil, driver.ErrMemory
	}
	b := &buffer{device: d, id: d.ids.Add(1), use: use, words: words}
	info := vk.BufferCreateInfo{SType: vk.StructureTypeBufferCreateInfo, Size: bytesOf(words), Usage: usage}
	name := fmt.Sprintf("create %s of %d words", purpose, words)
	if err := d.try(name, func() vk.Result { return d.api.CreateBuffer(d.handle, &info, nil, &b.handle) }); err != nil {
		return nil, err
	}
	d.monitor.Objects.Add(1)
	if err := b.bind(usage != storageUsage); err != nil {
		b.free()
		return nil, err
	}
	return b, nil
}

func bytesOf(words int) uint64 { return 4 * uint64(words) }

func (b *buffer) bind(isLasting bool) (err error) {
	d := b.device
	var needs vk.MemoryRequirements
	d.api.GetBufferMemoryRequirements(d.handle, b.handle, &needs)
	if b.place, err = d.allocate(b.use, isLasting, needs); err != nil {
		return err
	}
	return d.try("bind memory", func() vk.Result {
		return d.api.BindBufferMemory(d.handle, b.handle, b.place.block.handle, b.place.offset)
	})
}

func (b *buffer) contents() []uint32 {
	return unsafe.Slice((*uint32)(unsafe.Add(b.place.block.mapped, b.place.offset)), b.words)
}

func (b *buffer) Contents() ([]uint32, error) { return b.contents(), nil }
func (b *buffer) ToHost(int) error            { return nil }
func (b *buffer) ToDevice() error             { return nil }
func (b *buffer) IsBusy() bool                { return b.use != driver.Storage && b.lastUse > b.device.finished }
func (b *buffer) Release()                    { b.device.retire(b.lastUse, b.free) }

func (b *buffer) free() {
	d := b.device
	d.api.DestroyBuffer(d.handle, b.handle, nil)
	if b.place.block != nil {
		d.deallocate(b.place)
	}
	d.monitor.Objects.Add(-1)
}
