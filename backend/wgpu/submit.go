package wgpu

import (
	"encoding/binary"
	"time"

	"github.com/millrace-go/millrace/backend/internal/gpu/shader"
	"github.com/millrace-go/millrace/backend/wgpu/internal/native"
)

// firstBatch returns as many of commands as make one submission: about a window's work, with
// uniforms and bind groups that fit, even with stamps.
func firstBatch(commands []command, windowWork float64) []command {
	work, words := 0.0, 0
	for k := range commands {
		words += alignedWords(commands[k].uniforms)
		if work > windowWork && commands[k].work > 0 || words > uniformWords/2 || k == maxGroups/2 {
			return commands[:k]
		}
		work += commands[k].work
	}
	return commands
}

// submit hands the GPU a batch whose pipelines have compiled. The lock is held.
func (d *device) submit(batch []command) error {
	words, work := 0, 0.0
	for k := range batch {
		words += alignedWords(batch[k].uniforms)
		if !batch[k].isGuess {
			work += batch[k].work
		}
	}
	if err := d.uniforms.reserve(d.native, words); err != nil {
		return err
	}
	defer func() { d.encoded = emptied(d.encoded) }()
	for k := range batch {
		encoded, err := d.encode(&batch[k])
		if err != nil {
			return err
		}
		d.encoded = append(d.encoded, encoded)
	}
	if err := d.uniforms.write(); err != nil {
		return err
	}
	madeAt := time.Now()
	if err := d.native.Submit(d.encoded); err != nil {
		return err
	}
	d.pace.inFlight = append(d.pace.inFlight, submission{number: d.native.Submitted(), work: work, madeAt: madeAt})
	return nil
}

func (d *device) encode(c *command) (native.Command, error) {
	if c.pipeline == nil {
		return native.Command{From: c.from, To: c.to}, nil
	}
	group, err := d.groupOf(c)
	return native.Command{
		Pipeline:   c.pipeline.compiled,
		Group:      group,
		UniformsAt: d.uniforms.place(c.uniforms),
		Workgroups: c.workgroups,
	}, err
}

// groupOf returns the bind group of a dispatch. The cache has room for those of a whole
// batch, so those that it forgets belong to batches that have been submitted.
func (d *device) groupOf(c *command) (*native.Group, error) {
	d.key = binary.AppendUvarint(d.key[:0], uint64(c.pipeline.layout.ID))
	for _, b := range c.bindings {
		d.key = binary.AppendUvarint(binary.AppendUvarint(d.key, b.buffer.id), uint64(b.offset))
	}
	if known, ok := d.groups.GetBytes(d.key); ok {
		return known, nil
	}
	longest := d.native.Limits.BindingBytes / 4 / shader.Granule * shader.Granule
	ranges := []native.Range{{Buffer: d.uniforms.buffer, Words: len(c.uniforms)}}
	for _, b := range c.bindings {
		words := min(b.buffer.Words-b.offset, longest)
		ranges = append(ranges, native.Range{Buffer: b.buffer.Buffer, Offset: b.offset, Words: words})
	}
	made, err := c.pipeline.layout.NewGroup(ranges)
	if err != nil {
		return nil, err
	}
	for _, old := range d.groups.Put(string(d.key), made, 1) {
		old.Release()
	}
	return made, nil
}
