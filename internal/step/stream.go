package step

import (
	"slices"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/internal/array"
	"github.com/millrace-go/millrace/internal/exec"
)

// Streaming runs in rounds. In each, sources that are wanted give a chunk, every
// step builds its graph for that chunk, and one plan computes the outputs and what
// the steps carry into the next round. So chunks fuse exactly as whole flows do.

// pace is how many words the chunks of a source hold. They double from first to last.
// The cuts depend on nothing else, so neither do the bits of a result.
type pace struct{ first, last int }

var (
	chunkPace  = pace{1 << 14, 1 << 22}
	searchPace = pace{1 << 18, 1 << 28}
)

func (p *pace) next() int {
	size := p.first
	p.first = min(2*size, p.last)
	return size
}

// chunk is what a step gives in a round. Its Value is nil if it gives nothing.
type chunk struct {
	array.Array
	last bool
}

// cursor is the state of a step between rounds.
type cursor interface {
	// wants reports whether input k must advance for the step to get on.
	wants(k int) bool
	advance(s *streamer, in []chunk) chunk
}

// tap is a cursor with its inputs.
type tap struct {
	cursor
	in  []*tap
	out chunk

	isRoot, isDone     bool
	isNeeded, isWanted bool // in this round
}

type streamer struct {
	*runner
	pace
	taps    []*tap // each after its inputs
	streams map[any]*tap
	// after holds what to do with each of wants, once the round has computed it.
	wants []exec.Want
	after []func(exec.Want)
	stops []func()
}

// stream feeds collectors to their end, and builds reductions.
func (r *runner) stream(p pace, reductions []*Step, collectors []*collector) {
	s := &streamer{runner: r, pace: p, streams: map[any]*tap{}}
	defer func() {
		for _, stop := range s.stops {
			stop()
		}
	}()
	shared := map[*Step]*tap{}
	var reducers []*reducing
	for _, step := range reductions {
		c := &reducing{aligner: s.newAligner(step), op: step.op.(Reduce)}
		s.add(c, s.inputs(step, shared)).isRoot = true
		reducers = append(reducers, c)
	}
	for _, c := range collectors {
		s.add(c, []*tap{s.tapOf(c.step, shared)}).isRoot = true
	}

	const likelyChunks = 256
	r.session.Weight = likelyChunks
	for keep := len(r.temporaries); s.demand(); r.discard(keep) {
		s.round()
	}
	for k, step := range reductions {
		r.built[step] = reducers[k].result()
	}
}

func (s *streamer) add(c cursor, in []*tap) *tap {
	s.taps = append(s.taps, &tap{cursor: c, in: in})
	return s.taps[len(s.taps)-1]
}

func (s *streamer) inputs(step *Step, shared map[*Step]*tap) (taps []*tap) {
	for _, in := range step.in[:step.inStep] {
		taps = append(taps, s.tapOf(in, shared))
	}
	return taps
}

// tapOf returns the tap for a step. Steps that do not come from a stream can be computed
// again, so beneath a step that sets its own pace they get taps of their own.
func (s *streamer) tapOf(step *Step, shared map[*Step]*tap) *tap {
	var key any = step
	if source, ok := step.op.(*Stream); ok {
		key = source
	}
	t := s.streams[key]
	if !step.streams {
		t = shared[step]
	}
	if t != nil {
		return t
	}
	if t = s.newTap(step, shared); step.streams {
		s.streams[key] = t
	} else {
		shared[step] = t
	}
	return t
}

func (s *streamer) newTap(step *Step, shared map[*Step]*tap) *tap {
	if _, isBuilt := s.built[step]; !step.streams && (isBuilt || !step.carried) {
		return s.add(s.newSlicing(step), nil)
	}
	var c cursor
	switch op := step.op.(type) {
	case *Stream:
		c = &reading{op: op}
	case *Local:
		c = &mapping{s.newAligner(step), op}
	case *Scan:
		c = &scanning{aligner: s.newAligner(step), op: op}
	case *Regroup:
		c = &regrouping{op: op}
	case *Slice:
		c, shared = &trimming{Slice: *op}, map[*Step]*tap{}
	default:
		var parts []*tap
		for _, in := range step.in {
			parts = append(parts, s.tapOf(in, map[*Step]*tap{}))
		}
		return s.add(&joining{}, parts)
	}
	return s.add(c, s.inputs(step, shared))
}

// demand marks the taps that take part in the next round. It reports whether there are any.
func (s *streamer) demand() (more bool) {
	for _, t := range s.taps {
		t.isNeeded, t.isWanted = t.isRoot, t.isRoot
	}
	for _, t := range slices.Backward(s.taps) {
		if t.isDone || !t.isNeeded {
			continue
		}
		more = true
		for k, in := range t.in {
			in.isNeeded = true
			in.isWanted = in.isWanted || t.isWanted && t.wants(k)
		}
	}
	return more
}

func (s *streamer) round() {
	for _, t := range s.taps {
		in, isFed := make([]chunk, len(t.in)), t.isWanted && t.in == nil
		for k, from := range t.in {
			in[k], isFed = from.out, isFed || from.out.Value != nil
		}
		t.out = chunk{}
		if isFed && t.isNeeded && !t.isDone {
			t.out = t.advance(s, in)
			t.isDone = t.out.last
		}
	}
	check(s.session.Evaluate(&s.graph, s.wants))
	for k, want := range s.wants {
		s.after[k](want)
	}
	for _, t := range s.taps {
		if root, ok := t.cursor.(interface{ isSatisfied() bool }); ok && root.isSatisfied() {
			t.isDone = true
		}
	}
	s.wants, s.after = nil, nil
	s.graph.Forget()
}

// compute asks for the words of a node by the end of the round.
func (s *streamer) compute(n *fuse.Node, into []uint32, then func(exec.Want)) {
	s.wants, s.after = append(s.wants, exec.Want{Node: n, Words: into}), append(s.after, then)
}

// carry makes *n last beyond the round, and beyond the chunks that it is computed from.
func (s *streamer) carry(n **fuse.Node) {
	s.compute(*n, nil, func(w exec.Want) { *n = s.graph.Source(w.Node.Types, w.Len, s.dataOf(w)) })
}
