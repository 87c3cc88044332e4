package step

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/internal/array"
	"github.com/millrace-go/millrace/internal/exec"
)

// runner is the state of one run.
type runner struct {
	ctx     context.Context
	graph   fuse.Graph
	session exec.Session
	built   map[*Step]array.Array
	// compactions holds each by its mask and value, also after it has become a source.
	compactions map[[2]*fuse.Node]*fuse.Node
	// temporaries holds what was computed on the way and stays on the backend.
	temporaries []*exec.Held
	// isOnce says that the run has read a stream or handed out a chunk, and so cannot be repeated.
	isOnce bool

	arrays []array.Array // a store to cut short slices from
	wants  []exec.Want
}

// failure carries an error up to the run, past the builders in between.
type failure struct{ error }

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func catch(err *error) {
	switch caught := recover().(type) {
	case nil:
	case failure:
		*err = caught.error
	default:
		panic(caught)
	}
}

func (r *runner) explains() bool { return r.session.Report != nil }

// longChain is the depth from which growing the stack and the maps would cost more than the steps do.
const longChain = 256

func (r *runner) build(s *Step) array.Array {
	a, ok := r.built[s]
	if !ok {
		r.buildChainBefore(s)
		a = s.op.build(r, s)
		r.built[s] = a
	}
	return a
}

// buildChainBefore builds a long run of Local steps that leads to s from its start, and not by recursion.
func (r *runner) buildChainBefore(s *Step) {
	var chain []*Step
	for ; s.depth >= longChain; s = s.in[0] {
		_, isLocal := s.op.(*Local)
		if _, isBuilt := r.built[s.in[0]]; isBuilt || !isLocal {
			break
		}
		chain = append(chain, s.in[0])
	}
	for _, link := range slices.Backward(chain) {
		r.build(link)
	}
}

// reserve makes room for a chain, before anything is built.
func (r *runner) reserve(depth int) {
	if depth >= longChain {
		r.built = make(map[*Step]array.Array, depth)
		r.graph.Reserve(depth)
	}
}

func (r *runner) all(steps []*Step) []array.Array {
	if cap(r.arrays)-len(r.arrays) < len(steps) {
		r.arrays = make([]array.Array, 0, max(len(steps), 32))
	}
	start := len(r.arrays)
	r.arrays = r.arrays[:start+len(steps)]
	arrays := slices.Clip(r.arrays[start:])
	for k, s := range steps {
		arrays[k] = r.build(s)
	}
	return arrays
}

func (r *runner) sides(s *Step) []array.Array { return r.dense(r.all(s.in[s.inStep:])) }

// aligned returns all the inputs of s, with those that it reads in step row for row.
func (r *runner) aligned(s *Step, dense bool) array.Chunk {
	in := r.all(s.in[:s.inStep])
	if !inStep(in, dense) {
		r.dense(in)
	}
	for _, a := range in {
		check(CheckLengths(in[0].Rows, a.Rows))
	}
	return array.Chunk{Graph: &r.graph, In: in, Side: r.sides(s)}
}

// inStep reports whether arrays go together as they are.
func inStep(arrays []array.Array, dense bool) bool {
	first := arrays[0]
	differs := func(a array.Array) bool { return a.Mask != first.Mask || a.Rows != first.Rows }
	return !slices.ContainsFunc(arrays, differs) && (first.Mask == nil || !dense)
}

// CheckLengths returns an error if two inputs that are read in step are known to differ.
func CheckLengths(a, b int) error {
	if a != b && a != Unknown && b != Unknown {
		return fmt.Errorf("%w: inputs that are read in step have the lengths %d and %d", ErrShape, a, b)
	}
	return nil
}

// compacted returns the node for the elements of a that are really there.
func (r *runner) compacted(a array.Array) *fuse.Node {
	if a.Mask == nil {
		return a.Value
	}
	pair := [2]*fuse.Node{a.Mask, a.Value}
	if r.compactions[pair] == nil {
		r.compactions[pair] = r.graph.Compact(a.Mask, a.Value)
	}
	return r.compactions[pair]
}

// dense runs the compactions that rid arrays of their masks.
func (r *runner) dense(arrays []array.Array) []array.Array {
	var nodes []*fuse.Node
	for _, a := range arrays {
		if a.Mask != nil {
			nodes = append(nodes, r.compacted(a))
		}
	}
	r.settle(nodes)
	for k, a := range arrays {
		if a.Mask != nil {
			arrays[k], nodes = array.Column(nodes[0]), nodes[1:]
		}
	}
	return arrays
}

// settle computes nodes and turns them into sources: on the backend if they fit there.
func (r *runner) settle(nodes []*fuse.Node) {
	var wants []exec.Want
	for _, n := range nodes {
		if !n.IsSettled() && !slices.ContainsFunc(wants, func(w exec.Want) bool { return w.Node == n }) {
			wants = append(wants, exec.Want{Node: n, Keep: true})
		}
	}
	if wants == nil {
		return
	}
	err := r.session.Evaluate(&r.graph, wants)
	if errors.Is(err, backend.ErrMemory) {
		for k, w := range wants {
			wants[k] = exec.Want{Node: w.Node}
		}
		err = r.session.Evaluate(&r.graph, wants)
	}
	check(err)
	for _, w := range wants {
		if w.Held != nil {
			r.temporaries = append(r.temporaries, w.Held)
		}
		w.Node.Become(w.Len, r.dataOf(w))
	}
}

func (r *runner) dataOf(w exec.Want) fuse.Data {
	switch {
	case r.explains():
		return new(exec.Filler)
	case w.Held != nil:
		return w.Held
	}
	return exec.SliceOf(w.Words)
}

// discard frees the temporaries but for the first keep.
func (r *runner) discard(keep int) {
	for _, held := range r.temporaries[keep:] {
		r.session.Discard(held)
	}
	clear(r.temporaries[keep:])
	r.temporaries = r.temporaries[:keep]
	clear(r.compactions)
}
