package fuse

import (
	"fmt"
	"slices"

	"github.com/millrace-go/millrace/wgsl/ir"
)

// Alone returns stage n as a kernel without stages, on the domain that its Span gives. It keeps the numbers
// of the inputs and the buffers. Each input that is Held becomes a Load from one more buffer, which has an
// item for each row of k.
func (k *Kernel) Alone(n int) *Kernel {
	stage, sinks := &k.Stages[n], k.AllSinks()
	alone := &Kernel{
		Key: fmt.Sprint(k.Key, n), Units: slices.Clone(k.Units), Inputs: slices.Clone(k.Inputs),
		Body: stage.Body(k), Faults: stage.Faults != NoFaults, Cost: k.Cost / float64(len(k.Stages)),
	}
	if alone.Faults {
		var b ir.Builder
		alone.Body = b.Func(b.Copy(alone.Body, alone.Body.Results[:stage.Faults+1], ir.Env{})...)
	}
	for _, number := range stage.Sinks {
		sink := sinks[number]
		sink.Span = AlongRows
		alone.Sinks = append(alone.Sinks, sink)
	}
	isRead := alone.inputsRead()
	for position := range alone.Inputs {
		in := &alone.Inputs[position]
		switch {
		case !isRead[position]:
			*in = Input{Kind: Uniform, Type: ir.Word}
		case in.Kind == Held:
			row := Stride(min(sinks[in.From].Words/in.Type.Words(), int(Strided)))
			*in = Input{Kind: Load, Type: in.Type, From: len(alone.Units), Row: row}
			alone.Units = append(alone.Units, 4*in.Type.Words())
		}
		if stage.Span != AlongRows {
			in.Row, in.Col = in.Col, in.Row
		}
	}
	alone.Buffers = len(alone.Units)
	return alone
}

func (k *Kernel) inputsRead() []bool {
	isRead := make([]bool, len(k.Inputs))
	probe := *k
	probe.rewrite(func(b *ir.Builder) ir.Env {
		return ir.Env{Input: func(t ir.Type, position int) ir.Ref {
			isRead[position] = true
			return b.Input(t, position)
		}}
	})
	return isRead
}
