package fake

import (
	"errors"
	"fmt"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/internal/scratch"
)

// garbage is a NaN as a float, and out of range as an index or a count.
const garbage = 0xffbadbad

func spoil(words []uint32) {
	for k := range words {
		words[k] = garbage
	}
}

type buffer struct {
	device *Device
	words  []uint32       // nil once it is freed
	block  *scratch.Block // behind words
	state  state
}

// state is ordinary, or says how far a buffer from AllocToFetch has come.
type state uint8

const (
	ordinary state = iota
	awaitsKernel
	awaitsFetch
	awaitsFree
)

// findRoom returns ErrMemory if the budget has not that many words left. The lock is held.
func (d *Device) findRoom(words int) error {
	if words > d.budget-d.heldWords {
		d.counts.Refusals++
		return fmt.Errorf("%w: %d more words would pass the budget of %d", backend.ErrMemory, words, d.budget)
	}
	d.counts.PeakWords = max(d.counts.PeakWords, d.heldWords+words)
	d.stats.PeakBytesHeld = max(d.stats.PeakBytesHeld, 4*int64(d.heldWords+words))
	return nil
}

func (b *buffer) Release() {
	d := b.device
	d.mu.Lock()
	defer d.mu.Unlock()
	if b.words == nil {
		_ = d.breach("Free", errors.New("the buffer has been freed before"))
		return
	}
	d.heldWords -= len(b.words)
	b.block.Release()
	b.words, b.block = nil, nil
}

// wordsOf is for a view that has been checked.
func wordsOf(v backend.View) []uint32 { return v.Buffer.(*buffer).words[v.Offset:][:v.Len] }
