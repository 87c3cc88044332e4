// Package shader turns a kernel and a window into WGSL programs and a list of
// dispatches. It knows a device by its limits alone and makes no call to one.
package shader

import (
	"github.com/millrace-go/millrace/backend"
)

// EntryPoint is the name of every program's compute function.
const EntryPoint = "main"

// Granule is the number of words that the size of every buffer must be a multiple
// of. A binding is rounded out to it, so that it can be read as vectors.
const Granule = 4

// Job is the work of one kernel on one window. It can be filled again and again,
// and then reuses its memory.
type Job struct {
	// Scratch holds the size in words of each temporary buffer, a multiple of
	// Granule. They can start with any contents and are free after the last dispatch.
	Scratch []int
	// Dispatches run in order, and each sees what the earlier ones wrote.
	Dispatches []Dispatch
}

// Dispatch is one launch of a program.
type Dispatch struct {
	Program *Program
	// Groups counts the workgroups along x, y and z.
	Groups [3]uint32
	// Uniforms is the uniform buffer at @group(0) @binding(0). Its length is a
	// multiple of 4, at most MaxUniforms, and the same whenever the program is.
	Uniforms []uint32
	// Bindings[n] is the storage buffer at @group(0) @binding(n+1).
	Bindings []Binding
}

// MaxUniforms is the most words in the uniforms of a dispatch.
const MaxUniforms = 4096

// Program is the code of a dispatch.
type Program struct {
	// Key is the same for two programs only if their source and Writes are.
	Key string
	// Writes says for each storage binding whether it is read_write. The source
	// need not use them all, so a pipeline's layout must come from here.
	Writes []bool
	// Source generates the WGSL, which takes time.
	Source func() string
}

// Binding is a range of a buffer.
type Binding struct {
	Kind BindingKind
	// Buffer is set for a WindowBuffer.
	Buffer backend.Buffer
	// Scratch is the position in [Job.Scratch] of a ScratchBuffer.
	Scratch int
	// Offset and Words are in words. Offset is aligned as the device demands.
	Offset, Words int
}

// BindingKind says whose buffer is bound.
type BindingKind uint8

// The kinds of binding.
const (
	WindowBuffer  BindingKind = iota // behind a view of the window
	ScratchBuffer                    // a temporary of the job
	FaultWord                        // the run's ir.Fault bits: one word, zero at first, bound whole
)
