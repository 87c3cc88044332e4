package vulkan

import (
	"encoding/binary"
	"iter"
	"slices"

	"github.com/millrace-go/millrace/backend/internal/gpu/driver"
	"github.com/millrace-go/millrace/backend/internal/gpu/driver/vulkan/vk"
	"github.com/millrace-go/millrace/internal/cache"
)

// recording is a command buffer with its descriptors. Its uniforms lie in memory of its own, which the
// host sets before each submission, so it serves the same commands again with any other numbers.
type recording struct {
	handle      vk.CommandBuffer
	descriptors descriptorPool
	uniforms    *buffer // nil until it is needed
	// lastUse is the latest submission of it.
	lastUse uint64
}

// recordings holds those of a device.
type recordings struct {
	commandPool vk.CommandPool
	// recorded finds them by their commands. Those in spare are recorded anew, once the GPU is done with them.
	recorded *cache.Cache[*recording]
	spare    []*recording
	phase    phase
	// key and arguments are memory to work in.
	key       []byte
	arguments arguments
}

// arguments would otherwise be allocated for each call that they are passed to.
type arguments struct {
	begin   vk.CommandBufferBeginInfo
	barrier vk.MemoryBarrier
	region  vk.BufferCopy
	word    uint32

	setsWanted vk.DescriptorSetAllocateInfo
	layouts    []vk.DescriptorSetLayout
	sets       []vk.DescriptorSet
	ranges     []vk.DescriptorBufferInfo
	writes     []vk.WriteDescriptorSet
}

const maxRecordings = 128

func (d *device) startRecordings() error {
	d.recorded = cache.New[*recording](maxRecordings)
	info := vk.CommandPoolCreateInfo{
		SType: vk.StructureTypeCommandPoolCreateInfo, Flags: vk.CommandPoolCreateResetCommandBufferBit,
		QueueFamilyIndex: d.adapter.family,
	}
	return errorOf(d.api.CreateCommandPool(d.handle, &info, nil, &d.commandPool))
}

// rangesOf yields those that a command names, and whether it writes them.
func rangesOf(c *driver.Command) iter.Seq2[driver.Range, bool] {
	return func(yield func(driver.Range, bool) bool) {
		if c.Pipeline == nil {
			_ = yield(c.To, true) && c.From.Buffer != nil && yield(c.From, false)
			return
		}
		for k, writes := range c.Pipeline.(*pipeline).layout.writes {
			if !yield(c.Bindings[k], writes) {
				return
			}
		}
	}
}

// appendKey appends all that a recording fixes of a command. No id is 0.
func appendKey(key []byte, c *driver.Command) []byte {
	if c.Pipeline != nil {
		key = binary.AppendUvarint(key, c.Pipeline.(*pipeline).id)
		for _, count := range c.Workgroups {
			key = binary.AppendUvarint(key, uint64(count))
		}
	} else {
		key = binary.AppendUvarint(append(key, 0), uint64(c.To.Words))
	}
	for r := range rangesOf(c) {
		key = binary.AppendUvarint(binary.AppendUvarint(key, r.Buffer.(*buffer).id), uint64(r.Offset))
	}
	return append(key, 0)
}

// recordingOf returns a recording of commands that is not in flight.
func (d *device) recordingOf(commands []driver.Command) (r *recording, isNew bool, err error) {
	d.key = d.key[:0]
	for k := range commands {
		d.key = appendKey(d.key, &commands[k])
	}
	for r, ok := d.recorded.GetBytes(d.key); ok; r, ok = d.recorded.GetBytes(d.key) {
		if r.lastUse <= d.finished {
			return r, false, nil
		}
		d.key = append(d.key, 0, 0) // the key of its twin, since no copy is empty
	}
	if r, err = d.takeSpare(); err != nil {
		return nil, false, err
	}
	if err := d.record(r, commands); err != nil {
		d.releaseRecording(r)
		return nil, false, err
	}
	d.spare = append(d.spare, d.recorded.Put(string(d.key), r, 1)...)
	return r, true, nil
}

func (d *device) takeSpare() (*recording, error) {
	for k, r := range d.spare {
		if r.lastUse <= d.confirmed {
			d.spare = slices.Delete(d.spare, k, k+1)
			return r, nil
		}
	}
	r := new(recording)
	info := vk.CommandBufferAllocateInfo{
		SType: vk.StructureTypeCommandBufferAllocateInfo, CommandPool: d.commandPool, CommandBufferCount: 1,
	}
	err := d.try("create command buffer", func() vk.Result {
		return d.api.AllocateCommandBuffers(d.handle, &info, &r.handle)
	})
	if err != nil {
		return nil, err
	}
	d.monitor.Objects.Add(1)
	return r, nil
}

// reserveUniforms gives r room for those of commands.
func (d *device) reserveUniforms(r *recording, commands []driver.Command) (err error) {
	words := 0
	for k := range commands {
		words += commands[k].UniformRoom()
	}
	if r.uniforms != nil && r.uniforms.words < words {
		r.uniforms.free()
		r.uniforms = nil
	}
	if r.uniforms == nil && words > 0 {
		r.uniforms, err = d.newBuffer("uniforms", driver.Direct, vk.BufferUsageUniformBufferBit, words)
	}
	return err
}

func (r *recording) setUniforms(commands []driver.Command) {
	if r.uniforms == nil {
		return
	}
	rest := r.uniforms.contents()
	for k := range commands {
		copy(rest, commands[k].Uniforms)
		rest = rest[commands[k].UniformRoom():]
	}
}

func (d *device) releaseRecording(r *recording) {
	d.api.FreeCommandBuffers(d.handle, d.commandPool, 1, &r.handle)
	d.api.DestroyDescriptorPool(d.handle, r.descriptors.handle, nil)
	if r.uniforms != nil {
		r.uniforms.free()
	}
	d.monitor.Objects.Add(-1)
}

// releaseRecordings is for an idle device.
func (d *device) releaseRecordings() {
	for _, r := range append(d.recorded.Drain(), d.spare...) {
		d.releaseRecording(r)
	}
	d.api.DestroyCommandPool(d.handle, d.commandPool, nil)
}
