package native

import "github.com/cogentcore/webgpu/wgpu"

// Command is a dispatch if it has a Pipeline. Otherwise it copies From to To, or clears To if there is no From.
type Command struct {
	Pipeline *Pipeline
	Group    *Group
	Groups   [2]uint32
	From, To Range
}

// Submit hands commands to the device. An error in a submission would end the process,
// so nothing is submitted unless every call before it has succeeded.
func (d *Device) Submit(commands []Command) error {
	var encoder *wgpu.CommandEncoder
	err := d.try("create encoder", func() (err error) {
		encoder, err = d.device.CreateCommandEncoder(nil)
		return err
	})
	if err != nil {
		return err
	}
	defer encoder.Release()
	for len(commands) > 0 && err == nil {
		err = d.try("encode", func() (err error) {
			commands, err = encode(encoder, commands)
			return err
		})
	}
	if err != nil {
		return err
	}
	return d.try("submit", func() error {
		finished, err := encoder.Finish(nil)
		if err != nil {
			return err
		}
		defer finished.Release()
		d.queue.Submit(finished)
		d.done.onDone(d.queue)
		return nil
	})
}

// encode records one copy or a run of dispatches, and returns the commands that are left.
func encode(encoder *wgpu.CommandEncoder, commands []Command) ([]Command, error) {
	if c := commands[0]; c.Pipeline == nil {
		to, offset, size := c.To.Buffer.buffer, 4*uint64(c.To.Offset), 4*uint64(c.To.Words)
		if c.From.Buffer == nil {
			return commands[1:], encoder.ClearBuffer(to, offset, size)
		}
		return commands[1:], encoder.CopyBufferToBuffer(c.From.Buffer.buffer, 4*uint64(c.From.Offset), to, offset, size)
	}
	pass := encoder.BeginComputePass(nil)
	defer pass.Release()
	for ; len(commands) > 0 && commands[0].Pipeline != nil; commands = commands[1:] {
		c := &commands[0]
		pass.SetPipeline(c.Pipeline.pipeline)
		pass.SetBindGroup(0, c.Group.group, nil)
		pass.DispatchWorkgroups(c.Groups[0], c.Groups[1], 1)
	}
	return commands, pass.End()
}
