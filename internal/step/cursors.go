package step

import (
	"fmt"
	"slices"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/internal/array"
	"github.com/millrace-go/millrace/internal/exec"
)

// maxBacklog is how many elements one input can run ahead of another that is read in step with it.
const maxBacklog = 1 << 25

// aligner cuts the chunks of several inputs to the same rows.
type aligner struct {
	side    []array.Array
	backlog []chunk
	rows    int // so far
}

func (s *streamer) newAligner(step *Step) aligner {
	side := s.sides(step)
	nodes := make([]*fuse.Node, len(side))
	for k, a := range side {
		nodes[k] = a.Value
	}
	s.settle(nodes)
	return aligner{side: side, backlog: make([]chunk, step.inStep)}
}

func (a *aligner) wants(k int) bool { return !a.backlog[k].last && a.backlog[k].Rows == 0 }

// align returns the rows that all inputs have reached. Its In is nil until each has given something.
func (a *aligner) align(s *streamer, in []chunk, dense bool) (rows array.Chunk, last bool) {
	arrays, ready := make([]array.Array, len(in)), true
	for k, c := range in {
		arrays[k] = c.Array
		ready = ready && c.Value != nil && a.backlog[k].Rows == 0
		a.backlog[k].last = a.backlog[k].last || c.last
	}
	if !ready || !inStep(arrays, dense) {
		arrays = a.catchUp(s, s.dense(arrays))
	}
	rows = array.Chunk{Graph: &s.graph, In: arrays, Side: a.side, First: a.rows}
	if arrays != nil {
		a.rows += arrays[0].Rows
	}
	hasEnded := func(c chunk) bool { return c.last && c.Rows == 0 }
	if slices.ContainsFunc(a.backlog, hasEnded) && slices.ContainsFunc(a.backlog, func(c chunk) bool { return c.Rows > 0 }) && !s.explains() {
		check(fmt.Errorf("%w: of the inputs that are read in step, one ends after %d elements and another goes on", ErrShape, a.rows))
	}
	return rows, !slices.ContainsFunc(a.backlog, func(c chunk) bool { return !c.last })
}

func (a *aligner) catchUp(s *streamer, in []array.Array) []array.Array {
	common, complete := All, true
	for k := range in {
		waiting := &a.backlog[k].Array
		*waiting = appended(&s.graph, *waiting, in[k])
		common, complete = min(common, waiting.Rows), complete && waiting.Value != nil
	}
	for k := range in {
		waiting := &a.backlog[k].Array
		if waiting.Value == nil {
			continue
		}
		in[k], *waiting = waiting.Slice(&s.graph, 0, common), waiting.Slice(&s.graph, common, waiting.Rows-common)
		if waiting.Value.Len > maxBacklog && !s.explains() {
			check(fmt.Errorf("inputs that are read in step have drifted over %d elements apart: %w", maxBacklog, errTwoPasses))
		}
		s.carry(&waiting.Value)
	}
	if !complete {
		return nil
	}
	return in
}

func appended(g *fuse.Graph, a, b array.Array) array.Array {
	switch {
	case b.Value == nil:
		return a
	case a.Value == nil:
		return b
	}
	return array.Array{Value: g.Concat(a.Value, b.Value), Rows: a.Rows + b.Rows, Cols: a.Cols}
}

type mapping struct {
	aligner
	op *Local
}

func (c *mapping) advance(s *streamer, in []chunk) chunk {
	rows, last := c.align(s, in, c.op.Dense || c.op.Indexes)
	if rows.In == nil {
		return chunk{}
	}
	return chunk{c.op.apply(rows), last}
}

// tree holds the results of chunks as the digits of a binary counter, so that errors grow with the logarithm of their number.
type tree struct {
	peaks []*fuse.Node
	count int
}

func (t *tree) push(s *streamer, n *fuse.Node, merge func(earlier, later *fuse.Node) *fuse.Node) {
	for carries := t.count; carries%2 == 1; carries /= 2 {
		n, t.peaks = merge(t.peaks[len(t.peaks)-1], n), t.peaks[:len(t.peaks)-1]
	}
	t.peaks, t.count = append(t.peaks, n), t.count+1
	s.carry(&t.peaks[len(t.peaks)-1])
}

// total returns nil if nothing has been pushed.
func (t *tree) total(merge func(earlier, later *fuse.Node) *fuse.Node) (n *fuse.Node) {
	for _, peak := range slices.Backward(t.peaks) {
		if n == nil {
			n = peak
		} else {
			n = merge(peak, n)
		}
	}
	return n
}

type scanning struct {
	aligner
	op     *Scan
	totals tree
}

func (c *scanning) advance(s *streamer, in []chunk) chunk {
	rows, last := c.align(s, in, true)
	combine := func(earlier, later *fuse.Node) *fuse.Node { return c.op.Combine(rows, earlier, later) }
	running := c.op.Scan(rows)
	if running.Len == 0 {
		return chunk{array.Column(running), last}
	}
	before := c.totals.total(combine)
	c.totals.push(s, s.graph.Slice(running, running.Len-1, 1), combine)
	if before != nil {
		running = combine(before, running)
	}
	return chunk{array.Column(running), last}
}

type reducing struct {
	aligner
	op            Reduce
	parts, counts tree
	latest        array.Chunk
}

func (c *reducing) merge(earlier, later *fuse.Node) *fuse.Node {
	return c.op.Merge(c.latest, earlier, later)
}

func (c *reducing) addCounts(a, b *fuse.Node) *fuse.Node {
	return array.AddCounts(c.latest.Graph, a, b)
}

func (c *reducing) advance(s *streamer, in []chunk) chunk {
	rows, last := c.align(s, in, c.op.Positional)
	if rows.In == nil {
		return chunk{}
	}
	c.latest = rows
	if c.op.Indexes {
		checkIndexes(rows)
	}
	if rows.In[0].Rows > 0 {
		c.parts.push(s, c.op.Parts(rows), c.merge)
	}
	if rows.In[0].Rows > 0 && c.op.Finish != nil {
		c.counts.push(s, array.CountOf(rows), c.addCounts)
	}
	return chunk{last: last}
}

func (c *reducing) isSatisfied() bool {
	if c.op.Decided == nil || c.parts.count == 0 {
		return false
	}
	newest, ok := c.parts.peaks[len(c.parts.peaks)-1].Data().(exec.Slice)
	return ok && c.op.Decided(newest.Words())
}

func (c *reducing) result() array.Array {
	all := c.parts.total(c.merge)
	switch {
	case all == nil:
		all = c.op.Whole(c.latest)
	case c.op.Finish != nil:
		all = c.op.Finish(c.latest, all, c.counts.total(c.addCounts))
	}
	return array.Column(all)
}

type regrouping struct {
	eager
	op   *Regroup
	left array.Array
}

func (c *regrouping) advance(s *streamer, in []chunk) chunk {
	var rows array.Array
	rows, c.left = c.op.apply(&s.graph, appended(&s.graph, c.left, s.dense([]array.Array{in[0].Array})[0]))
	if in[0].last && !s.explains() {
		check(c.op.CheckLeft(c.left.Rows))
	}
	s.carry(&c.left.Value)
	return chunk{rows, in[0].last}
}

// trimming counts its Slice down.
type trimming struct {
	eager
	Slice
}

func (c *trimming) advance(s *streamer, in []chunk) chunk {
	rows := s.dense([]array.Array{in[0].Array})[0]
	skip := min(c.Skip, rows.Rows)
	take := min(c.Take, rows.Rows-skip)
	c.Skip -= skip
	c.Take -= take
	return chunk{rows.Slice(&s.graph, skip, take), in[0].last || c.Take == 0}
}

type joining struct{ current int }

func (c *joining) wants(k int) bool { return k == c.current }

func (c *joining) advance(_ *streamer, in []chunk) chunk {
	for _, early := range in[c.current+1:] {
		if early.Value != nil {
			check(fmt.Errorf("a later part of a Concat comes from a stream that is needed sooner: %w", errTwoPasses))
		}
	}
	part := in[c.current]
	if part.last {
		c.current++
	}
	return chunk{part.Array, c.current == len(in)}
}

// collector brings the chunks of a step to the host. It hands them to yield if there is one, and gathers them otherwise.
type collector struct {
	eager
	step  *Step
	yield func([]uint32) bool

	all, buffer []uint32
	shape       array.Array
	rows        int
	isStopped   bool
}

func (c *collector) isSatisfied() bool { return c.isStopped }

func (c *collector) advance(s *streamer, in []chunk) chunk {
	c.shape = in[0].Array
	s.compute(s.compacted(c.shape), c.buffer, func(w exec.Want) {
		c.buffer = w.Words
		switch {
		case c.yield == nil && c.shape.Mask != nil:
			c.all, c.rows = append(c.all, w.Words...), c.rows+w.Len
		case c.yield == nil:
			c.all, c.rows = append(c.all, w.Words...), c.rows+c.shape.Rows
		case w.Len > 0:
			s.isOnce = true
			s.session.Pause() // the caller may close what the run uses
			c.isStopped = !c.yield(w.Words)
		}
	})
	return chunk{last: in[0].last}
}

func (c *collector) array(r *runner) array.Array {
	data := r.dataOf(exec.Want{Words: c.all})
	return array.Array{Value: r.graph.Source(c.shape.Value.Types, c.rows*c.shape.Cols, data), Rows: c.rows, Cols: c.shape.Cols}
}
