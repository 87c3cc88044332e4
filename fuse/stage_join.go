package fuse

import (
	"slices"

	"github.com/millrace-go/millrace/fuse/slot"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// maxStageInputs is the most inputs of a kernel with stages.
const maxStageInputs = 64

// joiner makes one pass of those of some stages.
type joiner struct {
	pass    Pass
	b       ir.Builder
	results []ir.Ref
	// sinks holds the number of the sink that fills each buffer.
	sinks map[int]int
	all   []Sink
}

// join adds one pass for the groups of a relay. It reports false if they are too much for a kernel.
func (p *planner) join(relay [][]*task) bool {
	j, ok := p.newJoiner(relay)
	if !ok {
		return false
	}
	for _, group := range relay {
		stage := p.bind(p.draft(group), group, nearby)
		if !j.add(&stage, group[0].span) {
			return false
		}
	}
	k, written := j.pass.Kernel, len(j.pass.Writes)
	k.Body, k.Buffers = j.b.Func(j.results...), len(j.pass.Reads)
	k.Sinks, k.Unwritten = j.all[:written:written], j.all[written:]
	isTooWide := j.pass.Cols.Exceeds(p.limits.HeldWords / max(k.HeldWords(), 1))
	isTooLarge := k.Cost > maxStageCost || len(k.Inputs) > maxStageInputs
	if isTooWide || isTooLarge || k.Buffers+written > p.limits.Buffers {
		return false
	}
	for buffer, n := range j.sinks {
		if n >= written {
			p.plan.Buffers[buffer].Words = slot.Zero
		}
	}
	k.Key = k.describe()
	p.addPass(j.pass)
	return true
}

// newJoiner numbers the sinks. One is written unless only the relay reads it.
func (p *planner) newJoiner(relay [][]*task) (j *joiner, ok bool) {
	tasks := slices.Concat(relay...)
	matrix := tasks[0].matrix
	j = &joiner{sinks: map[int]int{}, all: make([]Sink, len(tasks))}
	j.pass = Pass{
		Kernel: new(Kernel), Rows: matrix.Rows, Cols: matrix.Cols, AllRows: matrix.Rows, RowCols: matrix.Cols,
		Leaf: matrix.Cols, RowLeaf: slot.One,
	}
	followers := map[int]int{}
	for _, t := range tasks {
		for _, leader := range t.leaders {
			followers[leader.write.Buffer]++
		}
	}
	var unwritten []int
	for _, t := range tasks {
		buffer := t.write.Buffer
		if _, isShared := j.sinks[buffer]; isShared { // by the pieces of a concatenation
			return nil, false
		}
		if count := followers[buffer]; count > 0 && count == p.buffers[buffer].reads &&
			!slices.Contains(p.plan.Results, buffer) {
			unwritten = append(unwritten, buffer)
		} else {
			j.sinks[buffer], j.pass.Writes = len(j.pass.Writes), append(j.pass.Writes, t.write)
		}
	}
	for k, buffer := range unwritten {
		j.sinks[buffer] = len(j.pass.Writes) + k
	}
	return j, len(tasks) <= maxSinks
}

// add makes a pass the next stage.
func (j *joiner) add(stage *Pass, span Span) bool {
	k, own := j.pass.Kernel, *stage.Kernel
	if span == AcrossRows {
		if j.pass.RowLeaf != slot.One && j.pass.RowLeaf != stage.Leaf {
			return false
		}
		j.pass.RowLeaf = stage.Leaf
	}
	positions := make([]int, len(own.Inputs))
	for n := range own.Inputs {
		var ok bool
		if positions[n], ok = j.input(stage, n, span); !ok {
			return false
		}
	}
	own.rewrite(func(b *ir.Builder) ir.Env { return j.renumbering(b, stage, positions) })

	first := len(j.results)
	j.results = append(j.results, j.b.Copy(own.Body, own.Body.Results, ir.Env{})...)
	added := RowStage{Span: span, Faults: NoFaults}
	if own.Faults {
		k.Faults, added.Faults = true, len(j.results)-1
	}
	for n, sink := range own.Sinks {
		sink.Span, sink.Values = span, slices.Clone(sink.Values)
		for v := range sink.Values {
			sink.Values[v] += first
		}
		number := j.sinks[stage.Writes[n].Buffer]
		j.all[number], added.Sinks = sink, append(added.Sinks, number)
	}
	k.Stages = append(k.Stages, added)
	if span != OncePerRow {
		k.Cost += own.Cost
	}
	return true
}

// renumbering pins what is held, so that it rounds as if it had been stored.
func (j *joiner) renumbering(b *ir.Builder, stage *Pass, positions []int) ir.Env {
	return ir.Env{
		Input: func(t ir.Type, n int) ir.Ref {
			value := b.Input(t, positions[n])
			if j.pass.Kernel.Inputs[positions[n]].Kind == Held && t.IsFloat() {
				return b.Op(ir.Pin, value)
			}
			return value
		},
		Gather: func(t ir.Type, table int, index ir.Ref) ir.Ref {
			return b.Gather(t, j.binding(stage, table, func(int) bool { return true }), index)
		},
	}
}

// input returns the position in the kernel of an input of a stage. It is not ok if that reads another row's item.
func (j *joiner) input(stage *Pass, n int, span Span) (position int, ok bool) {
	k, in, at := j.pass.Kernel, stage.Kernel.Inputs[n], stage.Inputs[n]
	if span != AlongRows {
		in.Row, in.Col, at.Row, at.Col = in.Col, in.Row, at.Col, at.Row
	}
	if in.Kind == Load {
		if sink, isHeld := j.sinks[stage.Reads[in.From].Buffer]; isHeld {
			unitWords, itemWords := stage.Kernel.Units[in.From]/4, j.all[sink].Words
			word := at.Offset.Fix() * unitWords
			if word >= itemWords || at.Col != slot.Zero || !at.Row.Scaled(unitWords).Is(slot.Const(itemWords)) {
				return 0, false
			}
			in, at = Input{Kind: Held, Type: in.Type, From: sink, Word: word}, Access[slot.Int]{}
		} else {
			in.From = j.binding(stage, in.From, func(buffer int) bool { return j.loadsNear(buffer, at) })
		}
	}
	for position := range k.Inputs {
		// Numbers that are equal by chance must not change the kernel.
		if in.Kind != Uniform && k.Inputs[position] == in && j.pass.Inputs[position] == at {
			return position, true
		}
	}
	k.Inputs, j.pass.Inputs = append(k.Inputs, in), append(j.pass.Inputs, at)
	return len(k.Inputs) - 1, true
}

// binding returns the kernel's buffer for one of a stage: one that is the same and suits, or else a new one.
func (j *joiner) binding(stage *Pass, buffer int, suits func(buffer int) bool) int {
	read, unit := stage.Reads[buffer], stage.Kernel.Units[buffer]
	for k, known := range j.pass.Reads {
		if known == read && j.pass.Kernel.Units[k] == unit && suits(k) {
			return k
		}
	}
	return j.pass.addRead(read, unit)
}

func (j *joiner) loadsNear(buffer int, at Access[slot.Int]) bool {
	loads := func(in Input) bool { return in.Kind == Load && in.From == buffer }
	first := j.pass.Inputs[slices.IndexFunc(j.pass.Kernel.Inputs, loads)]
	return nearby(affine{first.Offset, first.Row, first.Col, first.Depth}, affine{at.Offset, at.Row, at.Col, at.Depth})
}
