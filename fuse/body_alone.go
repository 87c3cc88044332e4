package fuse

import (
	"slices"

	"github.com/millrace-go/millrace/wgsl/ir"
)

// BodyAlone returns what is left of a kernel once the one result of its Term has been added up. It keeps the numbers
// of the inputs and the buffers. The TermSum becomes a Load from one more buffer, with so many words for each column.
func (k *Kernel) BodyAlone(words int) *Kernel {
	alone := &Kernel{
		Key: k.Key + "body", Units: slices.Clone(k.Units), Inputs: slices.Clone(k.Inputs),
		Body: k.Body, Faults: k.Faults, Sinks: slices.Clone(k.Sinks), Cost: k.Cost, Turns: k.Turns,
	}
	isRead := alone.inputsRead()
	for position := range alone.Inputs {
		switch in := &alone.Inputs[position]; {
		case in.Kind == TermSum:
			col := Stride(words / in.Type.Words())
			*in = Input{Kind: Load, Type: in.Type, From: len(k.Units), Row: Strided, Col: col}
			alone.Units = append(alone.Units, 4*in.Type.Words())
		case !isRead[position]:
			*in = Input{Kind: Uniform, Type: ir.Word}
		}
	}
	alone.Buffers = len(alone.Units)
	return alone
}
