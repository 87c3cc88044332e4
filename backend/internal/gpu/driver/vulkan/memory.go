package vulkan

import (
	"errors"
	"slices"
	"unsafe"

	"github.com/millrace-go/millrace/backend/internal/gpu/driver"
	"github.com/millrace-go/millrace/backend/internal/gpu/driver/vulkan/vk"
)

// block is an allocation that buffers share, since allocations are slow and a device may allow only 4096.
type block struct {
	handle vk.DeviceMemory
	blockKind
	mapped unsafe.Pointer // nil if the host cannot reach it
	space
}

// blockKind is what the buffers of a block have in common.
type blockKind struct {
	memoryType uint32
	// isLasting is for the driver's own buffers. Among others they would keep a large block from being freed.
	isLasting bool
}

// place is where a buffer lies.
type place struct {
	block *block
	span
}

// A new block has an eighth of what its heap holds so far, within these bounds, and a lasting one the least.
// A buffer that would take more than a quarter of that has a block to itself.
const (
	smallestBlock = 2 << 20
	largestBlock  = 256 << 20
)

// Properties of memory.
const (
	local    = vk.MemoryPropertyDeviceLocalBit
	mappable = vk.MemoryPropertyHostVisibleBit | vk.MemoryPropertyHostCoherentBit
	cached   = vk.MemoryPropertyHostCachedBit
)

// Sizes of Direct buffers on a card with memory of its own.
const (
	// smallBytes can lie in the host's memory: a kernel reads them across the bus about as soon as a copy could start.
	smallBytes = 256 << 10
	// windowBytes holds a window of a slice. Larger buffers live long, and mappings are scarce on some cards.
	windowBytes = 64 << 20
)

// mapsAllMemory reports whether the host can write anywhere in the device's main heap, as with a resizable BAR.
func (a *adapter) mapsAllMemory() bool {
	const all = 1<<32 - 1
	first, _ := a.typeWith(local, all)
	direct, ok := a.typeWith(local|mappable, all)
	return ok && a.memory.MemoryTypes[direct].HeapIndex == a.memory.MemoryTypes[first].HeapIndex
}

// preferences returns the properties that memory should have for a use, the best first.
func (a *adapter) preferences(use driver.Use, bytes uint64) []uint32 {
	switch {
	case use == driver.Direct && (bytes <= smallBytes || a.isUnified()):
		return []uint32{local | mappable, mappable}
	case use == driver.Direct:
		return []uint32{local | mappable}
	case use == driver.Upload:
		return []uint32{mappable}
	case use == driver.Download:
		return []uint32{mappable | cached, mappable}
	case a.isUnified(): // what it calls local may be a small part
		return []uint32{local, mappable}
	}
	return []uint32{local}
}

// typeWith returns the first of the allowed types that has some properties. That has the fewest others.
func (a *adapter) typeWith(properties, allowed uint32) (memoryType uint32, ok bool) {
	for k := range a.memory.MemoryTypeCount {
		if allowed>>k&1 == 1 && a.memory.MemoryTypes[k].PropertyFlags&properties == properties {
			return k, true
		}
	}
	return 0, false
}

func (d *device) allocate(use driver.Use, isLasting bool, needs vk.MemoryRequirements) (place, error) {
	for _, properties := range d.adapter.preferences(use, needs.Size) {
		if memoryType, ok := d.adapter.typeWith(properties, needs.MemoryTypeBits); ok {
			if p, err := d.allocateOf(blockKind{memoryType, isLasting}, needs); !errors.Is(err, driver.ErrMemory) {
				return p, err
			}
		}
	}
	return place{}, driver.ErrMemory
}

func (d *device) allocateOf(kind blockKind, needs vk.MemoryRequirements) (place, error) {
	for _, b := range d.blocks {
		if b.blockKind != kind {
			continue
		}
		if s, ok := b.take(needs.Size, needs.Alignment); ok {
			return place{b, s}, nil
		}
	}
	held, room := d.heapUse(d.adapter.memory.MemoryTypes[kind.memoryType].HeapIndex)
	if needs.Size > room {
		return place{}, driver.ErrMemory
	}
	size := min(max(held/8, smallestBlock), largestBlock, room)
	if kind.isLasting {
		size = min(size, smallestBlock)
	}
	if needs.Size > size/4 {
		size = needs.Size
	}
	b, err := d.newBlock(kind, size)
	if err != nil {
		return place{}, err
	}
	s, _ := b.take(needs.Size, needs.Alignment)
	return place{b, s}, nil
}

// heapUse returns how much of a heap the device holds, and how much more it may take. Past its
// budget, which other programs lower, a driver may move memory to the host and report nothing.
func (d *device) heapUse(heap uint32) (held, room uint64) {
	memory, budget := d.adapter.readMemory()
	for _, b := range d.blocks {
		if memory.MemoryTypes[b.memoryType].HeapIndex == heap {
			held += b.size
		}
	}
	allowed, used := memory.MemoryHeaps[heap].Size, held
	if budget != nil {
		allowed, used = budget.HeapBudget[heap], budget.HeapUsage[heap]
	}
	return held, allowed - min(used, allowed)
}

func (d *device) newBlock(kind blockKind, size uint64) (*block, error) {
	b := &block{blockKind: kind, space: newSpace(size)}
	info := vk.MemoryAllocateInfo{
		SType: vk.StructureTypeMemoryAllocateInfo, AllocationSize: size, MemoryTypeIndex: kind.memoryType,
	}
	err := d.try("allocate memory", func() vk.Result { return d.api.AllocateMemory(d.handle, &info, nil, &b.handle) })
	if err != nil {
		return nil, err
	}
	if d.adapter.memory.MemoryTypes[kind.memoryType].PropertyFlags&mappable == mappable {
		err = d.try("map", func() vk.Result { return d.api.MapMemory(d.handle, b.handle, 0, size, 0, &b.mapped) })
	}
	if err != nil {
		d.api.FreeMemory(d.handle, b.handle, nil)
		return nil, err
	}
	d.blocks = append(d.blocks, b)
	return b, nil
}

// deallocate frees a block as soon as it is empty, since the engine keeps buffers for a while.
func (d *device) deallocate(p place) {
	if p.block.give(p.span); p.block.isEmpty() {
		d.api.FreeMemory(d.handle, p.block.handle, nil)
		d.blocks = slices.DeleteFunc(d.blocks, func(b *block) bool { return b == p.block })
	}
}
