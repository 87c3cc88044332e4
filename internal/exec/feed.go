package exec

import (
	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/internal/lower"
)

// pull puts the next chunk of a stream in its registers, if one is wanted.
func (f *frame) pull(feed lower.Feed, r **reader, pace int) error {
	f.dropBanks(feed.Memory)
	f.slots[feed.Rows] = 0
	if f.slots[feed.Wanted] == 0 {
		return nil
	}
	if *r == nil {
		*r = startReader(f.data[feed.Data].(*graph.Sequence), pace*feed.Size, f.session.copiers(), feed.IsEager)
		f.isCommitted = f.isCommitted || feed.IsOnce
	}
	chunk, isReady := (*r).take()
	if !isReady { // the sequence may use or close the backend while it keeps the run waiting
		if err := f.pause(); err != nil {
			return err
		}
		var err error
		if chunk, err = (*r).await(f.ctx); err != nil {
			return err
		}
		if err := f.session.begin(); err != nil {
			return err
		}
	}
	if chunk.panicked != nil {
		panic(chunk.panicked)
	}

	f.bindMemory(feed.Memory, chunk.memory)
	f.slots[feed.Rows] = len(chunk.memory) / feed.Size
	if chunk.isLast {
		f.slots[feed.Ended] = 1
	}
	return chunk.err
}

func (f *frame) dropBanks(m *lower.Memory) {
	for _, bank := range m.Banks {
		f.assign(bank.Register, nil)
	}
}

func (f *frame) stopReaders(loop *lower.Loop, readers []*reader) {
	for k, r := range readers {
		if r == nil {
			continue
		}
		f.dropBanks(loop.Feeds[k].Memory)
		r.stop()
	}
	for _, r := range readers {
		if r != nil {
			r.awaitEnd(f.ctx)
		}
	}
}
