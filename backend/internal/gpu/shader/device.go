package shader

import (
	"math/bits"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl/emit"
)

// Device holds the limits of a device, none of them below those of [Guaranteed].
type Device struct {
	BindingBytes   int // maxStorageBufferBindingSize
	AlignBytes     int // minStorageBufferOffsetAlignment
	StorageBuffers int // maxStorageBuffersPerShaderStage
	WorkgroupBytes int // maxComputeWorkgroupStorageSize
	Threads        int // the least of maxComputeInvocationsPerWorkgroup, maxComputeWorkgroupSizeX and SizeY
	// Software says that the device may end loops silently, as lavapipe does after 65,535 turns of an invocation.
	Software bool

	// Int64 and Float16 say that programs can have i64 and u64, and f16. DoubleBits says that they can bitcast an f64.
	Int64, Float16, DoubleBits bool
	// RoundsHalves says that a conversion to f16 rounds to the nearest, and keeps subnormals, infinities and NaN.
	RoundsHalves bool
	// SubgroupSize is the number of threads in every subgroup, or 0 if programs cannot use them.
	// All are full, where a workgroup's size along x is a multiple of it.
	SubgroupSize int
	// MatrixSize is the side of the square cooperative matrices that programs can have, or 0 if there are none.
	// Such a matrix has eight elements for each thread of a subgroup, and no more than a workgroup has threads.
	MatrixSize int
	// PackingWords, unless it is 0, is the most that the smallest window of a product may need for its packed operands.
	PackingWords int
	// ForcesMatrices has them do work that is too small to repay packing. It is for tests.
	ForcesMatrices bool
}

// Guaranteed is what WebGPU promises of every device.
var Guaranteed = Device{
	BindingBytes: 128 << 20, AlignBytes: 256, StorageBuffers: 8, WorkgroupBytes: 16 << 10, Threads: threads,
}

const (
	// threads is the usual size of a workgroup, and the largest that WebGPU promises.
	threads = 256
	// ownBindings is how many a dispatch can need beside those of its kernel: the faults and a temporary.
	ownBindings = 2
	// maxInputs fit the 64 KiB of uniforms that WebGPU promises, beside those of the buffers and the schedule.
	maxInputs = 4000
	// maxStateWords keeps a compile from taking many minutes: its time grows with the square of the state.
	maxStateWords = 512
	// maxPerThread is the most elements that a thread folds: a chain of chains.
	maxPerThread = fuse.MaxChain * fuse.MaxChain
	// smallDomain is the most points that take less time than a round trip to the device, however they are scheduled.
	smallDomain = 1 << 12
	// fewRows are too few to keep a large GPU busy with a workgroup each.
	fewRows = 64
	// longestFloatTally is the most terms in a leaf for which a sum in fixed point has room: see tally.wgsl.
	longestFloatTally = 1 << 22
	// safeTurns is how many loop turns an invocation is given, with room to spare on a software device.
	safeTurns = 20000
)

// Limits returns what the planner needs to know.
func (d Device) Limits() fuse.Limits {
	name := "gpu"
	if d.Software {
		name = "gpu in software"
	}
	limits := fuse.Limits{
		Name: name, Buffers: d.StorageBuffers - ownBindings, Nodes: 1200, Finishes: true, Joins: true, Leaf: d.leaf,
		Matrices: d.MatrixSize != 0, LongBest: d.longBest(),
	}
	limits.HeldWords = d.heldWords()
	if d.hasOnePass() {
		limits.Trail = maxLevels * threads
	}
	return limits
}

func (d Device) features() emit.Features {
	return emit.Features{Int64: d.Int64, DoubleBits: d.DoubleBits}
}

// lanes is the number of threads that can pass values without workgroup memory.
func (d Device) lanes() int { return max(d.SubgroupSize, 1) }

// ViewWords is the longest view that can be bound, wherever it starts.
func (d Device) ViewWords() int { return min(d.BindingBytes/4, 1<<29) - d.AlignBytes/4 - Granule }

// leaf makes leaves short enough to give a large GPU many threads, and otherwise as long as it can.
func (d Device) leaf(s fuse.Shape) int {
	points := s.Rows * s.Cols
	affordable := floorPow2(max(safeTurns/(1+s.Turns+s.Depth), 1)) // elements for one thread
	switch {
	case s.IsStage:
		return d.stageLeaf(s.Cols, s.Rows)
	case s.Depth > 0 && !d.storesSums(s):
		return d.pairLeaf(s)
	case s.Sink == fuse.Scan:
		return d.scanRounds(s.Items) * roundCols
	case s.Sink == fuse.Tally, s.Sink == fuse.Combine:
		groups := 512
		if s.Across { // several rows share a workgroup
			groups = 1024
		}
		wanted := min(max(floorPow2(points/groups), 1<<13, ceilPow2(8*s.Items)), longestFloatTally)
		if s.IsExact { // a leaf that is shorter than its table takes more memory and time than its points
			wanted = max(wanted, min(ceilPow2(s.Items), floorPow2(d.ViewWords()/8)))
		}
		if d.Software {
			return min(wanted, threads*affordable/2)
		}
		return wanted
	case s.Sink == fuse.Best:
		wanted := min(max(floorPow2(points/1024), 1<<14, ceilPow2(16*s.Items)), 1<<18, threads*affordable)
		if d.Software {
			wanted = min(wanted, 1<<14)
		}
		return max(wanted, ceilPow2(2*s.Items))
	}
	perThread := min(max(floorPow2(points>>21), fuse.MaxChain), maxPerThread)
	switch {
	case s.Turns+s.Depth > 0:
	case points <= threads*maxPerThread/2: // a second dispatch would cost more
		perThread = maxPerThread
	case s.Across: // whose teams are small, and leave many states
		perThread = max(perThread, min(floorPow2(points>>17), maxPerThread/2))
	default: // a thread should have enough to repay its merges
		perThread = max(perThread, min(floorPow2(points>>16), maxPerThread/4))
	}
	// A row that is one leaf can be a stage. A short one takes a workgroup less time than another dispatch does.
	const shortRow = 1 << 14
	if !s.Across && (s.Rows >= fewRows || s.Cols <= shortRow) && s.Cols <= d.heldWords() {
		perThread = max(perThread, ceilPow2(s.Cols)/threads)
	}
	return widestTeam(s.Across, s.Rows) * min(perThread, affordable)
}

// widestTeam is the most threads that share a leaf. Across the rows, neighbouring threads take neighbouring rows.
func widestTeam(across bool, rows int) int {
	if across {
		return threads / min(ceilPow2(rows), 64)
	}
	return threads
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
func ceilPow2(n int) int   { return 1 << bits.Len(uint(max(n, 1)-1)) }
func floorPow2(n int) int  { return 1 << (bits.Len(uint(max(n, 1))) - 1) }
func log2(n int) int       { return bits.Len(uint(n)) - 1 }
