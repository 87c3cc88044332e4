package exec

import (
	"context"
	"sync"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/internal/lower"
)

// frame is the state of one run of a program. It keeps its memory for the next.
type frame struct {
	ctx     context.Context
	outputs []Output
	yield   func([]byte) bool

	listing graph.Listing
	program *Program
	// arguments and data are the values of the listing.
	arguments []int
	data      []any

	session session
	// isChosen says that a chooser has picked the backend.
	isChosen bool
	// isCommitted says that the run has read a stream or handed out a chunk, and so cannot be repeated.
	isCommitted bool
	// repeating counts the Iterates that are under way.
	repeating int
	// mayLag says that a loop can run turns before it knows that they are wanted, and hasLagged that one has.
	mayLag, hasLagged bool

	slots     []int
	registers []*store
	// values are those of the tape of the present stage.
	values []int
	// rehearsed, if not nil, is the plan of the only stage, whose values an estimate has left there.
	rehearsed *lower.Plan
	// isAliased says for each output whether its destination may be an input, or that of another.
	isAliased []bool
	regions   []region
	// results holds those of the present stage, and then those of the run.
	results []*store
	spare   []*store

	kernels   kernelRunner
	estimator estimator
}

var frames = sync.Pool{New: func() any {
	f := new(frame)
	f.kernels.frame, f.kernels.session = f, &f.session
	return f
}}

func newFrame(ctx context.Context) *frame {
	f := frames.Get().(*frame)
	f.ctx = ctx
	return f
}

func (f *frame) release() {
	f.end()
	for k := range f.outputs {
		out := &f.outputs[k]
		out.Node, out.Memory, out.Kept, out.into, out.Value = nil, nil, nil, nil, [2]uint32{}
	}
	f.outputs, f.ctx, f.yield, f.program, f.data, f.arguments = f.outputs[:0], nil, nil, nil, nil, nil
	f.listing.Reset()
	frames.Put(f)
}

// findProgram finds the program and its values. A single output remembers them.
func (f *frame) findProgram() (err error) {
	if len(f.outputs) == 1 {
		out := &f.outputs[0]
		if m := remembered(out.Node, out.Want); m != nil {
			m = m.withValues(out.Node)
			f.program, f.arguments, f.data = m.program, m.slots, m.data
			return nil
		}
	}
	for k := range f.outputs {
		f.listing.Add(f.outputs[k].Node, f.outputs[k].Want)
	}
	if err = graph.CheckReaders(f.listing.Data); err != nil {
		return err
	}
	if f.program, err = compile(f.ctx, &f.listing); err != nil {
		return err
	}
	f.arguments, f.data = f.listing.Slots, f.listing.Data
	if len(f.outputs) == 1 {
		remember(f.outputs[0].Node, &f.program.firstMemos[f.outputs[0].Want])
	}
	return nil
}

func (f *frame) run(b backend.Backend) error {
	if err := f.ctx.Err(); err != nil {
		return err
	}
	if err := f.findProgram(); err != nil {
		return err
	}
	f.mayLag, f.hasLagged = f.yield == nil && !f.hasStreams(), false
	err := f.chooseAndRun(b)
	if _, ok := err.(unlocated); ok && f.hasLagged { // it may stem from a turn past the end
		f.end()
		f.mayLag = false
		err = f.chooseAndRun(b)
	}
	if failure, ok := err.(unlocated); ok { // one that a stream has wrapped is not this run's
		return failure.located(f.program, f.outputs)
	}
	return err
}

func (f *frame) hasStreams() bool { return len(f.program.Memories) > len(f.program.Inputs) }

func (f *frame) resetSlots() {
	resize(&f.slots, f.program.Slots)
	clear(f.slots[copy(f.slots, f.arguments):])
}

// resize gives a list n elements: those in its memory if they fit, and otherwise zeros.
func resize[T any](list *[]T, n int) {
	if cap(*list) < n {
		*list = make([]T, n)
	}
	*list = (*list)[:n]
}

func (f *frame) runOn(b backend.Backend) error {
	if err := f.program.refusal(b); err != nil {
		return err
	}
	f.session.ctx, f.session.backend, f.session.limits = f.ctx, b, b.Limits()
	f.isCommitted, f.repeating = false, 0
	f.resetSlots()
	resize(&f.registers, f.program.Registers) // which end has left empty
	if err := f.checkDispatches(); err != nil {
		return err
	}
	if err := f.session.begin(); err != nil {
		return err
	}
	for k := range f.program.Inputs {
		if err := f.bindInput(&f.program.Inputs[k]); err != nil {
			return err
		}
	}
	f.findAliases()
	if err := f.doActions(f.program.Actions); err != nil {
		return err
	}
	if f.yield != nil {
		return nil
	}
	return f.deliver()
}

// end frees what the run holds.
func (f *frame) end() {
	f.kernels.end()
	f.dropResults()
	for register, s := range f.registers {
		if s != nil {
			f.assign(register, nil)
		}
	}
	f.registers = f.registers[:0]
	f.session.end()
	f.session, f.rehearsed, f.estimator.plan = session{}, nil, nil
}

func (f *frame) doActions(actions lower.Actions) (err error) {
	for k := range actions {
		action := &actions[k]
		switch {
		case action.Loop != nil:
			err = f.doLoop(action.Loop)
		case action.Dispatch != nil:
			err = f.doDispatch(action.Dispatch, action.Frees)
		default:
			err = f.doStage(action.Stage)
		}
		if err != nil {
			return err
		}
		for _, register := range action.Frees {
			f.assign(register, nil)
		}
	}
	return nil
}
