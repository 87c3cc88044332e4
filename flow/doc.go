// Package flow builds lazy array pipelines from WGSL expressions, fuses them into
// as few passes over memory as it can, and runs them on CPU vector units or a GPU.
//
//	sum, err := flow.From(xs).Map("x * gain", flow.Vars{"gain": 0.5}).Sum().Get(ctx)
//
// A [Flow] is a lazy array, [Rows] a lazy matrix and a [Value] a lazy scalar. All
// are immutable and safe to share between goroutines. Nothing is computed until
// Get, Collect, Chunks, Keep or [Run] is called, and the first error in a chain is
// carried along and returned there.
//
// In an expression x is the element, and i (u32) its index in the flow that the
// step receives. In an op the operands are a and b. Other names come from [Vars]
// and from libraries: see [Define].
package flow
