package exec

import (
	"slices"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/internal/lower"
)

// turnsPerWait is how many turns are queued before a look at their faults.
const turnsPerWait = 1024

// doLoop is the one loop: of streams, of chunks that are handed out, of early stops and of Iterate.
func (f *frame) doLoop(loop *lower.Loop) error {
	loop.Start(f.slots, f.isOnDevice(&f.session.limits.Limits))
	if loop.Turns != graph.NoSlot {
		f.repeating++
		defer func() { f.repeating-- }()
	}
	readers := make([]*reader, len(loop.Feeds))
	defer f.stopReaders(loop, readers)

	lookout := lookout{Stop: loop.Stop}
	for turn := 1; ; turn++ {
		if err := f.ctx.Err(); err != nil {
			return err
		}
		if err := f.doStage(loop.Control); err != nil || f.slots[loop.More] == 0 {
			return err
		}
		if hasEnded, err := lookout.hasEnded(f, turn-1); hasEnded || err != nil {
			return err
		}
		goesOn, err := f.doTurn(loop, readers)
		if err == nil && goesOn && turn%turnsPerWait == 0 {
			err = f.session.wait()
		}
		if err != nil || !goesOn {
			return err
		}
	}
}

// isOnDevice reports whether a backend with these limits has its own memory, and no input has to be sent there.
func (f *frame) isOnDevice(limits *fuse.Limits) bool {
	return !limits.Shared && !slices.ContainsFunc(f.program.Inputs, func(in lower.Input) bool {
		kept, isKept := f.data[in.Data].(*Kept)
		return !isKept || kept.memory.owner.Limits().Shared
	})
}

func (f *frame) doTurn(loop *lower.Loop, readers []*reader) (goesOn bool, err error) {
	for k, feed := range loop.Feeds {
		if err := f.pull(feed, &readers[k], f.slots[loop.Pace]); err != nil {
			return false, err
		}
	}
	if err := f.doActions(loop.Body); err != nil {
		return false, err
	}
	if loop.HandsOut {
		return f.handOut()
	}
	return true, f.letOthersIn()
}

// letOthersIn gives runs that wait for the backend their turn.
func (f *frame) letOthersIn() error {
	if !f.session.isCrowded() {
		return nil
	}
	if err := f.pause(); err != nil {
		return err
	}
	return f.session.begin()
}

// pause lets go of the backend. If memory is short it lets go of that too, or no other run would be alone.
func (f *frame) pause() error {
	for f.session.isCrowded() {
		s := f.largestMovable()
		if s == nil {
			break
		}
		if err := f.evict(s); err != nil {
			return err
		}
	}
	return f.session.pause()
}

// handOut gives the caller the chunk of this turn. It reports whether the caller wants more.
func (f *frame) handOut() (bool, error) {
	register := f.program.Outputs[0].Registers[0]
	if s := f.registers[register]; s == nil || s.words == 0 {
		return true, f.letOthersIn()
	}
	s, err := f.toHost(0)
	defer f.drop(s)
	if err != nil {
		return false, err
	}
	f.assign(register, nil)
	f.unload(s)
	if err := f.pause(); err != nil { // the caller may use or close the backend
		return false, err
	}
	memory, size := graph.Recast[byte](s.host), f.outputs[0].Node.Type.Size
	if s.block == nil {
		f.outputs[0].Memory = memory // for the next turn
	}
	f.isCommitted = true
	for chunk := range slices.Chunk(memory[:f.outputSize(0)], max(4*lower.ChunkWords/size, 1)*size) {
		if !f.yield(chunk) {
			return false, nil
		}
	}
	return true, f.session.begin()
}
