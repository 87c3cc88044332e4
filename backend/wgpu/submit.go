package wgpu

import (
	"encoding/binary"
	"slices"

	"github.com/millrace-go/millrace/backend/wgpu/internal/native"
	"github.com/millrace-go/millrace/backend/wgpu/internal/shader"
)

// command is recorded work: a dispatch with the buffer behind each binding, or else a copy.
type command struct {
	dispatch *shader.Dispatch
	buffers  []*buffer
	from, to native.Range
}

// group is a bind group with a uniform buffer of its own. A repeated run finds both as it needs them.
type group struct {
	*native.Group
	uniforms *native.Buffer
	values   []uint32
	// usedIn is the submission that last named it.
	usedIn uint64
}

func (g *group) release() {
	g.Release()
	g.uniforms.Release()
}

// batch is the commands of a submission that is being made.
type batch struct {
	*device
	commands []native.Command
	// retired is released once nothing that is only recorded names it.
	retired []func()
}

// submit compiles what commands need and hands them to the GPU. The lock is held.
func (d *device) submit(commands []command) error {
	b := batch{device: d, commands: make([]native.Command, 0, len(commands))}
	defer func() {
		for _, release := range b.retired {
			release()
		}
	}()
	for _, c := range commands {
		if c.dispatch == nil {
			b.commands = append(b.commands, native.Command{From: c.from, To: c.to})
		} else if err := b.addDispatch(c); err != nil {
			return err
		}
	}
	return d.native.Submit(b.commands)
}

func (b *batch) addDispatch(c command) error {
	b.key = c.dispatch.Program.AppendKey(b.key[:0])
	pipeline, err := b.pipeline(c.dispatch)
	if err != nil {
		return err
	}
	for k, binding := range c.dispatch.Bindings {
		for _, n := range []uint64{c.buffers[k].id, uint64(binding.Offset), uint64(binding.Words)} {
			b.key = binary.AppendUvarint(b.key, n)
		}
	}
	g, err := b.group(pipeline, c)
	if err != nil {
		return err
	}
	if !slices.Equal(g.values, c.dispatch.Uniforms) {
		g.values = nil
		if err := g.uniforms.Write(c.dispatch.Uniforms); err != nil {
			return err
		}
		g.values = c.dispatch.Uniforms
	}
	g.usedIn = b.native.Submitted() + 1
	b.commands = append(b.commands, native.Command{Pipeline: pipeline, Group: g.Group, Groups: c.dispatch.Groups})
	return nil
}

func (b *batch) pipeline(d *shader.Dispatch) (*native.Pipeline, error) {
	if known, ok := b.pipelines.GetBytes(b.key); ok {
		b.stats.CacheHits++
		return known, nil
	}
	writes := make([]bool, len(d.Bindings))
	for k, binding := range d.Bindings {
		writes[k] = binding.Writes
	}
	made, err := b.native.NewPipeline(d.Program.Source(), shader.EntryPoint, len(d.Uniforms), writes)
	if err != nil {
		return nil, err
	}
	const compilesPerTrim = 32
	if b.stats.KernelsCompiled++; b.stats.KernelsCompiled%compilesPerTrim == 0 {
		native.TrimHeap()
	}
	for _, old := range b.pipelines.Put(string(b.key), made, 1) {
		b.retired = append(b.retired, old.Release)
	}
	return made, nil
}

// group returns a group whose uniforms are free to be set: writes land before the whole submission.
func (b *batch) group(p *native.Pipeline, c command) (*group, error) {
	for {
		g, ok := b.groups.GetBytes(b.key)
		if !ok {
			break
		}
		if g.usedIn <= b.native.Submitted() || slices.Equal(g.values, c.dispatch.Uniforms) {
			return g, nil
		}
		b.key = append(b.key, 0)
	}
	uniforms, err := b.native.NewBuffer(native.Uniform, len(c.dispatch.Uniforms))
	if err != nil {
		return nil, err
	}
	ranges := []native.Range{{Buffer: uniforms, Words: uniforms.Words}}
	for k, binding := range c.dispatch.Bindings {
		ranges = append(ranges, native.Range{Buffer: c.buffers[k].Buffer, Offset: binding.Offset, Words: binding.Words})
	}
	g := &group{uniforms: uniforms}
	if g.Group, err = p.NewGroup(ranges); err != nil {
		uniforms.Release()
		return nil, err
	}
	for _, old := range b.groups.Put(string(b.key), g, 1) {
		b.retired = append(b.retired, old.release)
	}
	return g, nil
}
