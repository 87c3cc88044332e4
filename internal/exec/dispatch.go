package exec

import (
	"fmt"
	"slices"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/internal/lower"
	"github.com/millrace-go/millrace/wgsl"
)

// checkDispatches refuses a result that is too large, before its zeros are made.
func (f *frame) checkDispatches() error {
	for _, d := range f.program.Dispatches {
		out := &f.data[d.Data].(*graph.Launch).Shader.Bindings[d.Result]
		if bytes := int64(f.slots[d.Rows]) * int64(out.Stride); bytes > 4*int64(f.session.limits.ViewWords) {
			return f.tooLargeToBind(out, bytes)
		}
	}
	return nil
}

func (f *frame) tooLargeToBind(b *wgsl.Binding, bytes int64) error {
	return fmt.Errorf("%w: the binding %s has %d bytes, and the most on %s is %d",
		backend.ErrMemory, b.Name, bytes, f.session.backend.Name(), 4*int64(f.session.limits.ViewWords))
}

// doDispatch launches a user's shader. It can reach any element at any time, so all bindings lie whole on the backend.
func (f *frame) doDispatch(d *lower.Dispatch, frees []int) error {
	given := f.data[d.Data].(*graph.Launch)
	launch := backend.Launch{Shader: given.Shader, Workgroups: given.Workgroups}
	defer f.dropResults()
	for _, b := range d.Bindings {
		f.results = append(f.results, f.use(b.Registers[0]))
	}
	for k, b := range d.Bindings {
		declared := &given.Shader.Bindings[k]
		count := f.slots[b.Rows] * f.slots[b.Cols] * b.Size / declared.Stride
		if err := graph.FillsBinding(declared, k == d.Result, f.slots[d.Rows], count); err != nil {
			return misfit{error: err, step: d.Step}
		}
		bound, err := f.fitBinding(k, declared, k == d.Result, slices.Contains(frees, b.Registers[0]))
		if err != nil {
			return err
		}
		if s := f.results[k]; !s.isPinned {
			s.isPinned = true
			defer func() { s.isPinned = false }() // before dropResults
		}
		bound.Count = count
		launch.Bindings = append(launch.Bindings, bound)
	}
	if err := f.session.queue.(backend.Launcher).Launch(&launch); err != nil {
		return f.session.fatal(err)
	}
	for _, register := range d.Registers {
		f.results[d.Result].users++
		f.assign(register, f.results[d.Result])
	}
	return nil
}

// fitBinding makes f.results[k] fit for a binding. isLast says that no later action reads its register.
func (f *frame) fitBinding(k int, b *wgsl.Binding, isResult, isLast bool) (bound backend.Binding, err error) {
	const ownUses = 2 // by its register, and by the launch
	s, isChanged := f.results[k], b.IsWritten || isResult
	isPrivate := isLast && s.users == ownUses && !s.isOnHost && s.host == nil && s.kept == nil
	isOnHostAlone := s.buffer == nil && s.kept == nil && s.words > 0
	room := max(s.words, wordsFor(b.Stride)) // an index is clamped to the first element, even if there is none
	switch {
	case s.words > f.session.limits.ViewWords:
		return bound, f.tooLargeToBind(b, 4*int64(s.words))
	case !isChanged && isOnHostAlone && b.Count > 0 && s.words <= backend.MostInlineWords:
		bound.Words = make([]uint32, s.words)
		return bound, f.readHost(bound.Words, s, 0)
	case !isChanged && isOnHostAlone: // it stays there, for later turns
		err = f.insist(room, func() error { return f.mirror(s) })
	case s.buffer == nil || s.words == 0 || isChanged && !isPrivate:
		f.results[k], err = f.copyOf(s, room)
		f.drop(s)
	}
	bound.View = f.results[k].view(0, room)
	return bound, err
}

// copyOf returns a new store on the backend, with the words of s. If there are none, it has some room all the same.
func (f *frame) copyOf(s *store, room int) (*store, error) {
	copied := f.newStore(0)
	return copied, f.insist(room, func() error {
		if s.words == 0 {
			return f.relocate(copied, room)
		}
		return f.placeCopy(copied, s)
	})
}
