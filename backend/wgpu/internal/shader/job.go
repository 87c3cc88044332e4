// Package shader turns a kernel and a window into WGSL programs and a list of
// dispatches. It knows a device by its limits alone and makes no call to one.
package shader

import (
	"encoding/binary"
	"slices"
	"strconv"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/fuse"
)

// EntryPoint is the name of every program's compute function.
const EntryPoint = "main"

// Granule is the number of words that the size of every buffer must be a multiple
// of. A binding is rounded out to it, so that it can be read as vectors.
const Granule = 4

// Job is the work of one kernel on one window.
type Job struct {
	// Scratch holds the size in words of each temporary buffer. They can start with any contents.
	Scratch []int
	// Dispatches run in order, and each sees what the earlier ones wrote.
	Dispatches []Dispatch
	// HasFaults says that some dispatch binds the FaultWord.
	HasFaults bool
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
	// Groups counts the workgroups along x and y.
	Groups [2]uint32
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
	FaultWord                        // the run's ir.Fault bits, zero at first
)

// Program is the code of a dispatch. On one device it depends on nothing but its fields.
type Program struct {
	device   Device
	kernel   *fuse.Kernel // nil for a program that serves all kernels
	schedule schedule
	// vectorLoads and vectorStores have a bit for each input and each sink that is moved four words at a time.
	vectorLoads, vectorStores uint64
	// groupSize is the number of threads in a workgroup.
	groupSize int
	// isLarge says that the domain repays a loop that is written out, which takes longer to compile.
	isLarge bool
	// options holds a few numbers whose meaning the schedule decides.
	options options
}

type options [5]int

type schedule uint8

const (
	storing schedule = iota
	folding
	scanning
	marking
	compacting
	tallyingLocally
	tallyingGlobally
	heaping
	selecting
	tiling
	sweeping
	clearing
	summingBlocks
	scanningBlocks
	countingDigits
	scatteringDigits
	ranking
	unpacking
)

var writers = [...]func(*writer){
	storing: (*writer).store, folding: (*writer).fold, scanning: (*writer).scan,
	marking: (*writer).mark, compacting: (*writer).compact,
	tallyingLocally: (*writer).tallyLocally, tallyingGlobally: (*writer).tallyGlobally,
	heaping: (*writer).heap, selecting: (*writer).selectBest, tiling: (*writer).tiles, sweeping: (*writer).sweep,
	clearing: fixed("clear"), summingBlocks: fixed("block_scan", "sum_blocks"), scanningBlocks: fixed("block_scan", "scan_blocks"),
	countingDigits: fixed("count_digits"), scatteringDigits: fixed("block_scan", "scatter_digits"), ranking: fixed("rank"),
	unpacking: fixed("tally", "unpack_tables"),
}

// AppendKey appends what tells the programs of one device apart.
func (p *Program) AppendKey(key []byte) []byte {
	key = strconv.AppendBool(append(key, byte(p.schedule)), p.isLarge)
	key = binary.AppendUvarint(binary.AppendUvarint(key, p.vectorLoads), p.vectorStores)
	key = binary.AppendUvarint(key, uint64(p.groupSize))
	for _, option := range p.options {
		key = binary.AppendUvarint(key, uint64(option))
	}
	if p.kernel != nil {
		key = append(key, p.kernel.Key...)
	}
	return key
}

// Source generates the WGSL, which takes time.
func (p *Program) Source() string {
	w := &writer{Program: p, Kernel: p.kernel}
	writers[p.schedule](w)
	return w.text.String()
}
