package lower_test

import (
	"context"
	"errors"
	"reflect"

	"github.com/millrace-go/millrace/flow"
	"github.com/millrace-go/millrace/internal/exec"
	"github.com/millrace-go/millrace/internal/fake"
	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/internal/lower"
)

// wantOf returns what package flow would hand to the executor, and shows to no one else.
func wantOf(out flow.Output) *exec.Output {
	return (*exec.Output)(reflect.ValueOf(&out).Elem().FieldByName("want").Addr().UnsafePointer())
}

func list(outs ...flow.Output) *graph.Listing {
	listing := new(graph.Listing)
	for _, out := range outs {
		listing.Add(wantOf(out).Node, wantOf(out).Want)
	}
	return listing
}

// walk goes through a script as a run does. It plans each stage afresh, and has no data.
type walk struct {
	ctx   context.Context
	slots []int
	// streamRows is the length of every stream.
	streamRows int
	// part, if not nil, says how much of the most a filter keeps, or an eager stream has at hand.
	part func(most int) int
	// visit is shown each plan, with the slots that it was made for and the values of its tape.
	visit func(stage *lower.Stage, plan *lower.Plan, slots, values []int)
}

func (w *walk) through(script *lower.Script, listing *graph.Listing) error {
	w.slots = make([]int, script.Slots)
	copy(w.slots, listing.Slots)
	if w.part == nil {
		w.part = func(most int) int { return most }
	}
	return w.actions(script.Actions)
}

func (w *walk) compile(listing *graph.Listing) error {
	script, err := lower.NewScript(w.ctx, listing.Graph())
	if err != nil {
		return err
	}
	return w.through(script, listing)
}

func (w *walk) actions(actions lower.Actions) (err error) {
	for k := 0; k < len(actions) && err == nil; k++ {
		if loop := actions[k].Loop; loop != nil {
			err = w.loop(loop)
		} else {
			err = w.stage(actions[k].Stage)
		}
	}
	return err
}

func (w *walk) stage(stage *lower.Stage) error {
	plan, err := stage.Plan(w.ctx, &fake.Planner, w.slots)
	if err != nil {
		return err
	}
	values := make([]int, plan.Tape.Len())
	if !plan.Tape.Replay(w.slots, values) {
		return errors.New("a plan does not hold for the slots that it was made for")
	}
	w.visit(stage, plan, w.slots, values)
	for _, c := range plan.Checks {
		if err := c.Rule(c.A.In(values), c.B.In(values)); err != nil {
			return err
		}
	}
	for _, set := range plan.Sets {
		w.slots[set.Slot] = set.Value.In(values)
	}
	kept := map[int]int{} // the columns of a compaction have one length
	for _, r := range plan.Results {
		if r.Count == graph.NoSlot {
			continue
		}
		most := plan.Kernels.Buffers[r.From].Words.In(values)
		if _, isKnown := kept[most]; !isKnown {
			kept[most] = w.part(most)
		}
		w.slots[r.Count] = kept[most]
	}
	return nil
}

func (w *walk) loop(loop *lower.Loop) error {
	for _, counter := range loop.Counters {
		w.slots[counter] = 0
	}
	for read := make([]int, len(loop.Feeds)); ; {
		if err := w.stage(loop.Control); err != nil || w.slots[loop.More] == 0 {
			return err
		}
		for k, feed := range loop.Feeds {
			rows := w.slots[feed.Wanted] * min(w.slots[loop.Pace], w.streamRows-read[k])
			if feed.IsEager && rows > 0 {
				rows = max(w.part(rows), 1)
			}
			w.slots[feed.Rows] = rows
			if read[k] += rows; read[k] == w.streamRows && w.slots[feed.Wanted] > 0 {
				w.slots[feed.Ended] = 1
			}
		}
		if err := w.actions(loop.Body); err != nil {
			return err
		}
	}
}
