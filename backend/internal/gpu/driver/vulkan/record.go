package vulkan

import (
	"unsafe"

	"github.com/millrace-go/millrace/backend/internal/gpu/driver"
	"github.com/millrace-go/millrace/backend/internal/gpu/driver/vulkan/vk"
)

// phase numbers the stretches between barriers. The commands of one can run at the same time.
type phase uint64

// The stages of commands, and what they do to memory.
const (
	deviceStages = vk.PipelineStageComputeShaderBit | vk.PipelineStageTransferBit
	deviceWrites = vk.AccessShaderWriteBit | vk.AccessTransferWriteBit
	deviceAccess = deviceWrites | vk.AccessShaderReadBit | vk.AccessTransferReadBit
	allStages    = deviceStages | vk.PipelineStageHostBit
	allAccess    = deviceAccess | vk.AccessHostReadBit | vk.AccessHostWriteBit
)

// record makes r hold commands, and after them the setting of the mark.
func (d *device) record(r *recording, commands []driver.Command) error {
	if err := d.reserveUniforms(r, commands); err != nil {
		return err
	}
	sets, err := d.describe(r, commands)
	if err != nil {
		return err
	}
	begin := &d.arguments.begin
	begin.SType = vk.StructureTypeCommandBufferBeginInfo
	begin.Flags = vk.CommandBufferUsageSimultaneousUseBit // a quiet submission of it may not have been confirmed
	if err := d.try("record", func() vk.Result { return d.api.BeginCommandBuffer(r.handle, begin) }); err != nil {
		return err
	}
	d.phase++
	for k := range commands {
		c := &commands[k]
		if d.phase.conflictsWith(c) {
			d.recordBarrier(r, deviceStages, deviceAccess)
			d.phase++
		}
		d.phase.add(c)
		if c.Pipeline == nil {
			d.recordCopy(r, c.From, c.To)
		} else {
			d.recordDispatch(r, c, &sets[0])
			sets = sets[1:]
		}
	}
	d.recordEnd(r, commands)
	return d.try("finish recording", func() vk.Result { return d.api.EndCommandBuffer(r.handle) })
}

// recordEnd orders commands before later submissions, and before the mark. A barrier for the host takes longer,
// so the mark waits for one only if the host can see what they have written.
func (d *device) recordEnd(r *recording, commands []driver.Command) {
	if writesToHost(commands) {
		d.recordBarrier(r, allStages, allAccess)
	} else {
		d.recordBarrier(r, deviceStages, deviceAccess)
	}
	d.arguments.word = 1 // an update lies in the command buffer, and takes less time than a fill or a dispatch
	d.api.CmdUpdateBuffer(r.handle, d.mark.handle, 0, bytesOf(1), unsafe.Pointer(&d.arguments.word))
}

func writesToHost(commands []driver.Command) bool {
	for k := range commands {
		for r, writes := range rangesOf(&commands[k]) {
			if writes && r.Buffer.(*buffer).use != driver.Storage {
				return true
			}
		}
	}
	return false
}

// conflictsWith reports whether c must wait for an earlier command of the phase.
func (p phase) conflictsWith(c *driver.Command) bool {
	for r, writes := range rangesOf(c) {
		if b := r.Buffer.(*buffer); b.writtenIn == p || writes && b.readIn == p {
			return true
		}
	}
	return false
}

func (p phase) add(c *driver.Command) {
	for r, writes := range rangesOf(c) {
		if b := r.Buffer.(*buffer); writes {
			b.writtenIn = p
		} else {
			b.readIn = p
		}
	}
}

// recordBarrier has some accesses of some stages wait for all earlier commands.
func (d *device) recordBarrier(r *recording, stages, access uint32) {
	barrier := &d.arguments.barrier
	*barrier = vk.MemoryBarrier{
		SType: vk.StructureTypeMemoryBarrier, SrcAccessMask: deviceWrites, DstAccessMask: access,
	}
	d.api.CmdPipelineBarrier(r.handle, deviceStages, stages, 0, 1, barrier, 0, nil, 0, nil)
}

func (d *device) recordCopy(r *recording, from, to driver.Range) {
	target := to.Buffer.(*buffer).handle
	if from.Buffer == nil {
		d.api.CmdFillBuffer(r.handle, target, bytesOf(to.Offset), bytesOf(to.Words), 0)
		return
	}
	region := &d.arguments.region
	*region = vk.BufferCopy{SrcOffset: bytesOf(from.Offset), DstOffset: bytesOf(to.Offset), Size: bytesOf(to.Words)}
	d.api.CmdCopyBuffer(r.handle, from.Buffer.(*buffer).handle, target, 1, region)
}

func (d *device) recordDispatch(r *recording, c *driver.Command, set *vk.DescriptorSet) {
	p := c.Pipeline.(*pipeline)
	d.api.CmdBindPipeline(r.handle, vk.PipelineBindPointCompute, p.handle)
	d.api.CmdBindDescriptorSets(r.handle, vk.PipelineBindPointCompute, p.layout.pipeline, 0, 1, set, 0, nil)
	d.api.CmdDispatch(r.handle, c.Workgroups[0], c.Workgroups[1], c.Workgroups[2])
}
