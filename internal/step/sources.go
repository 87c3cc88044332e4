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
	op     *Stream
	filled chan filling
}

// filling is a chunk, which lasts until the next is received. The last says how the stream ended.
type filling struct {
	words    []uint32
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
	return chunk{array.Column(s.graph.Source(types, len(f.words), exec.SliceOf(f.words))), f.last}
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
	// Two blocks take turns. A shared pool would keep one for each processor.
	block, used := scratch.Get(sizes.next()), 0
	var inUse *scratch.Block
	end := filling{last: true}
	defer func() {
		end.words, end.panicked = block.Words[:used], recover()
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
			if !send(filling{words: block.Words}) {
				return
			}
			block, inUse, used = resized(inUse, sizes.next()), block, 0
		}
	}
}

func resized(block *scratch.Block, words int) *scratch.Block {
	if block != nil && len(block.Words) == words {
		return block
	}
	if block != nil {
		block.Release()
	}
	return scratch.Get(words)
}

func isClosed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}
