package step

import (
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/internal/array"
	"github.com/millrace-go/millrace/internal/exec"
	"github.com/millrace-go/millrace/internal/scratch"
)

// eager is for cursors that always want their input.
type eager struct{}

func (eager) wants(int) bool { return true }

// slicing gives a step of known length in chunks.
type slicing struct {
	eager
	pace
	whole array.Array
	given int
}

func (s *streamer) newSlicing(step *Step) *slicing {
	whole := s.build(step)
	var parts []*fuse.Node
	for _, n := range []*fuse.Node{whole.Value, whole.Mask} {
		if n != nil {
			n.StoredParts(func(part *fuse.Node) { parts = append(parts, part) })
		}
	}
	s.settle(parts)
	return &slicing{pace: s.pace, whole: whole}
}

func (c *slicing) advance(s *streamer, _ []chunk) chunk {
	rows := min(max(c.next()/max(c.whole.Cols, 1), 1), c.whole.Rows-c.given)
	if s.explains() {
		rows = c.whole.Rows
	}
	part := c.whole.Slice(&s.graph, c.given, rows)
	c.given += rows
	return chunk{part, c.given == c.whole.Rows}
}

// reading cuts a stream anew. A goroutine fills the next chunk while a round computes this one.
type reading struct {
	eager
	op      *Stream
	filled  chan filling
	current *scratch.Block
}

// filling is a chunk. The last says how the stream ended.
type filling struct {
	block    *scratch.Block
	last     bool
	err      error
	panicked any
}

func (c *reading) advance(s *streamer, _ []chunk) chunk {
	types := array.Types(c.op.Type)
	if s.explains() {
		return chunk{array.Column(s.graph.Source(types, s.last, new(exec.Filler))), true}
	}
	if c.filled == nil {
		c.start(s)
	}
	if c.current != nil {
		c.current.Release()
	}
	var f filling
	select {
	case f = <-c.filled:
	case <-s.ctx.Done():
		check(s.ctx.Err())
	}
	if f.panicked != nil {
		panic(f.panicked)
	}
	check(f.err)
	c.current = f.block
	return chunk{array.Column(s.graph.Source(types, len(f.block.Words), exec.SliceOf(f.block.Words))), f.last}
}

func (c *reading) start(s *streamer) {
	s.isOnce = true
	c.filled = make(chan filling)
	stop, stopped, ctx := make(chan struct{}), make(chan struct{}), s.ctx
	s.stops = append(s.stops, func() {
		close(stop)
		select { // a cancelled run does not wait for a stream that blocks
		case <-stopped:
		case <-ctx.Done():
		}
	})
	go func(sizes pace) {
		defer close(stopped)
		c.fill(sizes, stop)
	}(s.pace)
}

func (c *reading) fill(sizes pace, stop <-chan struct{}) {
	send := func(f filling) bool {
		select {
		case c.filled <- f:
			return true
		case <-stop:
			return false
		}
	}
	block, used := scratch.Get(sizes.next()), 0
	end := filling{last: true}
	defer func() {
		block.Words = block.Words[:used]
		end.block, end.panicked = block, recover()
		send(end)
	}()
	for words, err := range c.op.Chunks {
		if end.err = err; err != nil || isClosed(stop) {
			return
		}
		for len(words) > 0 {
			n := copy(block.Words[used:], words)
			if words, used = words[n:], used+n; used < len(block.Words) {
				continue
			}
			if !send(filling{block: block}) {
				return
			}
			block, used = scratch.Get(sizes.next()), 0
		}
	}
}

func isClosed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}
