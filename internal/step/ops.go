package step

import (
	"fmt"
	"iter"
	"math"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/internal/array"
	"github.com/millrace-go/millrace/internal/exec"
	"github.com/millrace-go/millrace/wgsl"
)

// Source is data in memory: see package exec. With no Data it counts from 0.
type Source struct {
	Type wgsl.Type
	Data fuse.Data
}

func (op *Source) build(r *runner, s *Step) array.Array {
	n := s.Rows * s.Cols
	if op.Data == nil {
		return array.Column(r.graph.Iota(n))
	}
	if held, ok := op.Data.(*exec.Held); ok {
		check(r.session.Hold(held))
	}
	return array.Array{Value: r.graph.Source(array.Types(op.Type), n, op.Data), Rows: s.Rows, Cols: s.Cols}
}

// Stream is a source that is read once, chunk by chunk.
type Stream struct {
	Type   wgsl.Type
	Chunks iter.Seq2[[]uint32, error]
}

func (*Stream) build(*runner, *Step) array.Array { panic("step: a stream is never built whole") }

// Local makes each row of its result from the same row of the inputs that it reads in step.
type Local struct {
	Build func(in array.Chunk) array.Array
	// Check, if not nil, refuses inputs that Build cannot take.
	Check func(in array.Chunk) error
	// Dense says that Build takes no mask, and Indexes that it counts rows in a uint32 too.
	Dense, Indexes bool
	// Masks says that the result has a mask.
	Masks bool
}

func (op *Local) build(r *runner, s *Step) array.Array {
	return op.apply(r.aligned(s, op.Dense || op.Indexes))
}

func (op *Local) apply(in array.Chunk) array.Array {
	if op.Check != nil {
		check(op.Check(in))
	}
	if op.Indexes {
		checkIndexes(in)
	}
	return op.Build(in)
}

func checkIndexes(in array.Chunk) { check(CheckIndexes(in.First + in.In[0].Rows)) }

// CheckIndexes returns an error unless a uint32 can index n elements.
func CheckIndexes(n int) error {
	if int64(n) > math.MaxUint32+1 {
		return fmt.Errorf("%w: a u32 index cannot count %d elements", exec.ErrOverflow, n)
	}
	return nil
}

// Whole needs all of its inputs at once. They are side inputs.
type Whole struct {
	Name  string
	Build func(g *fuse.Graph, in []array.Array) (array.Array, error)
}

func (op *Whole) build(r *runner, s *Step) array.Array {
	result, err := op.Build(&r.graph, r.sides(s))
	check(err)
	return result
}

// Reduce summarises the inputs that it reads in step. Its result is a flow.
type Reduce struct{ *array.Summary }

// worthStopping is the length from which a search runs in chunks, so that it can stop early.
const worthStopping = 1 << 18

func (op Reduce) build(r *runner, s *Step) array.Array {
	rows := s.in[0].Rows
	if op.Decided != nil && (rows == Unknown || rows > worthStopping) && !r.explains() {
		r.stream(searchPace, []*Step{s}, nil)
		return r.built[s]
	}
	in := r.aligned(s, op.Positional)
	if op.Indexes {
		checkIndexes(in)
	}
	return array.Column(op.Whole(in))
}

// Scan gives the running result of an op.
type Scan struct{ *array.Call }

func (op *Scan) build(r *runner, s *Step) array.Array {
	return array.Column(op.Scan(r.aligned(s, true)))
}

// Slice skips some rows and takes some of the rest.
type Slice struct{ Skip, Take int }

// All is the Take of a Slice that only skips.
const All = math.MaxInt

func (op *Slice) build(r *runner, s *Step) array.Array {
	if op.Take != All && s.carried && s.Rows == Unknown && !r.explains() { // stop filtering once there are enough
		all := &collector{step: s}
		r.stream(searchPace, nil, []*collector{all})
		return all.array(r)
	}
	in := r.aligned(s, true).In[0]
	skip := min(op.Skip, in.Rows)
	return in.Slice(&r.graph, skip, min(op.Take, in.Rows-skip))
}

// Concat joins flows.
type Concat struct{}

func (Concat) build(r *runner, s *Step) array.Array {
	parts := make([]*fuse.Node, len(s.in))
	for k, in := range r.dense(r.all(s.in)) {
		parts[k] = in.Value
	}
	return array.Column(r.graph.Concat(parts...))
}

// Regroup makes a matrix of a flow: a row of Width elements starts at every Stride.
type Regroup struct{ Width, Stride int }

func (op *Regroup) build(r *runner, s *Step) array.Array {
	rows, left := op.apply(&r.graph, r.aligned(s, true).In[0])
	check(op.CheckLeft(left.Rows))
	return rows
}

// RowsIn returns how many rows a flow of n elements gives.
func (op *Regroup) RowsIn(n int) int {
	if n < op.Width {
		return 0
	}
	return (n-op.Width)/op.Stride + 1
}

// CheckLeft returns an error if n elements cannot be left after the last row.
func (op *Regroup) CheckLeft(n int) error {
	if op.Stride == op.Width && n%op.Width != 0 {
		return fmt.Errorf("%w: rows of %d leave %d elements over", ErrShape, op.Width, n%op.Width)
	}
	return nil
}

func (op *Regroup) apply(g *fuse.Graph, in array.Array) (rows, left array.Array) {
	n := op.RowsIn(in.Rows)
	rows = array.Array{Value: g.View(in.Value, n, op.Width, 0, op.Stride, 1), Rows: n, Cols: op.Width}
	return rows, in.Slice(g, n*op.Stride, in.Rows-n*op.Stride)
}
