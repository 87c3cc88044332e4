package exec

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/millrace-go/millrace/internal/crew"
	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/internal/scratch"
)

// reader cuts a stream anew. A goroutine fills the next chunk while the loop computes this one.
type reader struct {
	// isEager says that any elements at hand make a chunk. Otherwise only the last can be short.
	isEager bool
	// threads is how many may copy what the sequence yields.
	threads int
	// filled and emptied wake the loop and the goroutine. ended is closed when the sequence has returned.
	filled, emptied, ended chan struct{}

	mu sync.Mutex
	// Three blocks take turns, so that the sequence goes on while the loop wakes up.
	// A shared pool would keep one for each processor.
	filling, next, inUse *scratch.Block
	// size is the bytes in a whole chunk.
	size int
	// used counts the bytes in filling. Next is full and waits for the loop if isReady, and is otherwise free.
	used    int
	isReady bool
	// end is what follows the elements, once hasEnded.
	end chunk
	// isParked says that the sequence waits for the loop, and not for something of its own.
	hasEnded, isParked, isStopped bool
}

// chunk lasts until the next is taken.
type chunk struct {
	memory   []byte
	isLast   bool
	err      error
	panicked any
}

var errGoexit = errors.New("the sequence of a Stream has ended its goroutine")

func startReader(sequence *graph.Sequence, size, threads int, isEager bool) *reader {
	r := &reader{isEager: isEager, threads: threads, size: size}
	r.filling, r.next, r.inUse = scratch.Get(wordsFor(size)), scratch.Get(wordsFor(size)), scratch.Get(wordsFor(size))
	r.filled, r.emptied, r.ended = make(chan struct{}, 1), make(chan struct{}, 1), make(chan struct{})
	go r.read(sequence)
	return r
}

func (r *reader) memory(b *scratch.Block) []byte { return graph.Recast[byte](b.Words)[:r.size] }

func wake(signal chan struct{}) {
	select {
	case signal <- struct{}{}:
	default:
	}
}

func (r *reader) read(sequence *graph.Sequence) {
	end := chunk{isLast: true, err: errGoexit}
	defer func() {
		end.panicked = recover()
		r.mu.Lock()
		r.end, r.hasEnded = end, true
		r.mu.Unlock()
		wake(r.filled)
		close(r.ended)
	}()
	end.err = sequence.Chunks(r.put)
}

// put reports whether the loop wants more.
func (r *reader) put(memory []byte) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	for len(memory) > 0 && !r.isStopped {
		n := crew.Copy(r.memory(r.filling)[r.used:], memory, r.threads)
		memory, r.used = memory[n:], r.used+n
		for !r.isStopped && r.used == r.size {
			r.passOn()
		}
		if r.isEager {
			wake(r.filled)
		}
	}
	return !r.isStopped
}

// passOn hands a full block to the loop, or waits until the loop has taken the one before.
func (r *reader) passOn() {
	if !r.isReady {
		r.filling, r.next, r.used, r.isReady = r.next, r.filling, 0, true
		wake(r.filled)
		return
	}
	r.isParked = true
	r.mu.Unlock()
	<-r.emptied
	r.mu.Lock()
	r.isParked = false
}

// take returns the next chunk, if there is one yet.
func (r *reader) take() (c chunk, ok bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	defer wake(r.emptied)
	if r.isReady {
		r.inUse, r.next, r.isReady = r.next, r.inUse, false
		return chunk{memory: r.memory(r.inUse)}, true
	}
	if !r.hasEnded && (!r.isEager || r.used == 0) {
		return c, false
	}
	// A loop that can end early meets a failure only if it needs what lies beyond.
	if r.hasEnded && (r.end.err == nil || !r.isEager || r.used == 0) {
		c = r.end
	}
	c.memory = r.memory(r.filling)[:r.used]
	r.filling, r.inUse, r.used = r.inUse, r.filling, 0
	return c, true
}

func (r *reader) await(ctx context.Context) (chunk, error) {
	for {
		if c, ok := r.take(); ok {
			return c, nil
		}
		select {
		case <-r.filled:
		case <-ctx.Done():
			return chunk{}, ctx.Err()
		}
	}
}

// stop ends the sequence at its next yield. No chunk may be in use.
func (r *reader) stop() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.isStopped = true
	r.filling.Release()
	r.next.Release()
	r.inUse.Release()
	wake(r.emptied)
}

// patience is how long a run waits for a stopped sequence that is busy or blocked.
const patience = 50 * time.Millisecond

// awaitEnd lets a stopped sequence return before the run does, unless it is blocked.
func (r *reader) awaitEnd(ctx context.Context) {
	select {
	case <-r.ended:
	case <-ctx.Done():
	case <-time.After(patience):
		r.mu.Lock()
		isParked := r.isParked
		r.mu.Unlock()
		if isParked { // it has only not been scheduled yet
			r.awaitEnd(ctx)
		}
	}
}
