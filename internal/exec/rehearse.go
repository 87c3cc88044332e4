package exec

import (
	"math"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/internal/lower"
)

// A rehearsal goes through a program as a run does, with its very plans, but touches no data.
// What only data tells it takes at its worst: a filter keeps everything, and a search finds
// nothing. A stream it takes to be one chunk.

// watcher is told what a rehearsal meets.
type watcher interface {
	// stage is told of a plan, while the values of its tape are in the frame, and of how often it runs.
	stage(stage *lower.Stage, plan *lower.Plan, times float64)
	dispatch(d *lower.Dispatch, times float64)
	// loop is told of a loop before its stages, and loopEnded after them, with how many turns it took.
	loop(loop *lower.Loop)
	loopEnded(loop *lower.Loop, turns int)
}

type rehearsal struct {
	frame   *frame
	limits  *fuse.Limits
	watcher watcher
	// chunks is how many a stream is taken to stand for.
	chunks float64
}

const (
	// maxRehearsedTurns is the most turns of a loop that are gone through.
	maxRehearsedTurns = 256
	// maxRehearsedLen is how far a state is followed. At its worst it can double in each turn.
	maxRehearsedLen = 1 << 28
)

func (r *rehearsal) run() error {
	r.frame.resetSlots()
	return r.actions(r.frame.program.Actions, 1)
}

func (r *rehearsal) actions(actions lower.Actions, times float64) (err error) {
	for k := 0; k < len(actions) && err == nil; k++ {
		switch action := &actions[k]; {
		case action.Loop != nil:
			err = r.loop(action.Loop, times)
		case action.Dispatch != nil:
			r.watcher.dispatch(action.Dispatch, times)
		default:
			err = r.stage(action.Stage, times)
		}
	}
	return err
}

func (r *rehearsal) stage(stage *lower.Stage, times float64) error {
	f := r.frame
	plan, err := f.plan(stage, r.limits)
	if err == nil {
		r.watcher.stage(stage, plan, times)
		f.setSlots(plan)
	}
	return err
}

func (r *rehearsal) loop(loop *lower.Loop, times float64) error {
	slots := r.frame.slots
	loop.Start(slots, r.frame.isOnDevice(r.limits))
	if loop.Feeds != nil {
		times *= r.chunks
	}

	r.watcher.loop(loop)
	turns, earlierLen := 0, graph.Unknown
	for ; turns < maxRehearsedTurns; turns++ {
		if err := r.stage(loop.Control, times); err != nil {
			return err
		}
		if slots[loop.More] == 0 {
			break
		}
		for _, feed := range loop.Feeds {
			slots[feed.Rows] = slots[feed.Wanted] * slots[loop.Pace]
			slots[feed.Ended] |= slots[feed.Wanted]
		}
		alike := 1
		if loop.Turns != graph.NoSlot {
			// Once the length has settled, these turns stand for all that go at the same pace.
			length := 0
			for _, place := range loop.State {
				length += slots[place.Rows]
			}
			if length == earlierLen || length > maxRehearsedLen || turns > maxRehearsedTurns/2 {
				alike += (slots[loop.Turns] - slots[loop.Begun]) / slots[loop.Pace]
				slots[loop.Begun] += (alike - 1) * slots[loop.Pace]
			}
			earlierLen = length
		}
		if err := r.actions(loop.Body, times*float64(alike)); err != nil {
			return err
		}
	}
	r.watcher.loopEnded(loop, turns)
	return nil
}

// outputBytes returns the size of the outputs that go to the host, and of those that are kept, after a rehearsal.
func (f *frame) outputBytes() (onHost, kept float64) {
	for k := range f.outputs {
		place := &f.program.Outputs[k]
		elements := float64(f.slots[place.Rows]) * float64(f.slots[place.Cols])
		bytes := 4 * math.Ceil(elements*float64(f.outputs[k].Node.Type.Size)/4)
		if place.Want == graph.ToKeep {
			kept += bytes
		} else {
			onHost += bytes
		}
	}
	return onHost, kept
}
