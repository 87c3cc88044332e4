// Package shader turns a kernel and a window into WGSL programs and a list of
// dispatches. It knows a device by its limits alone and makes no call to one.
//
// A program must not count on workgroup memory to start at zero, since wgpu 22 leaves it as it was.
package shader

import (
	"slices"

	"github.com/millrace-go/millrace/backend"
)

// EntryPoint is the name of every program's compute function.
const EntryPoint = "main"

// Granule is the number of words that the size of every buffer must be a multiple
// of. A binding is rounded out to it, so that it can be read as vectors.
const Granule = 4

// FaultWords has room for each bit of an ir.Fault in a word of its own.
const FaultWords = 32

// Job is the work of one kernel on one window.
type Job struct {
	// Scratch holds the size in words of each temporary buffer. They can start with any contents.
	Scratch []int
	// Dispatches run in order, and each sees what the earlier ones wrote.
	Dispatches []Dispatch
	// HasFaults says that some dispatch binds the FaultWord.
	HasFaults bool
	// FlagsFaults says that they never read it, and only store each bit in a word of its own.
	FlagsFaults bool
	// IsLavish says that [Device.PlanFrugally] would need less memory.
	IsLavish bool

	// line is memory for a window whose rows have been joined.
	line backend.Window
	// planner lies here, so that it is not allocated for each window.
	planner planner
}

// reset empties the job, and keeps its memory.
func (j *Job) reset() {
	*j = Job{Scratch: j.Scratch[:0], Dispatches: j.Dispatches[:0], line: backend.Window{Accesses: j.line.Accesses}}
}

// start empties the job, and returns a planner like p that fills it.
func (j *Job) start(p planner) *planner {
	j.reset()
	j.planner = p
	j.planner.job = j
	return &j.planner
}

// addDispatch adds an empty dispatch, in the memory of the one that last stood there.
func (j *Job) addDispatch() *Dispatch {
	n := len(j.Dispatches)
	j.Dispatches = slices.Grow(j.Dispatches, 1)[:n+1]
	d := &j.Dispatches[n]
	*d = Dispatch{Uniforms: d.Uniforms[:0], Bindings: d.Bindings[:0]}
	return d
}

// Dispatch is one launch of a program.
type Dispatch struct {
	Program Program
	// Groups counts the workgroups along each axis.
	Groups [3]uint32
	// Uniforms is the uniform buffer at @group(0) @binding(0). Its length is the same whenever the program is.
	Uniforms []uint32
	// Bindings[n] is the storage buffer at @group(0) @binding(n+1).
	Bindings []Binding
	// Work is about how many operations it takes, in the unit of a kernel's Cost.
	Work float64
	// IsGuess says that Work counts loops whose length is not known.
	IsGuess bool
}

// Binding is a range of a buffer.
type Binding struct {
	Kind   BindingKind
	Writes bool
	// Buffer is set for a WindowBuffer, and Scratch is the position in [Job.Scratch] of a ScratchBuffer.
	Buffer  backend.Buffer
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
	FaultWord                        // FaultWords words, zero at first, that hold the run's ir.Fault bits
)
