package ml

import (
	"context"
	"io"

	"github.com/millrace-go/millrace/flow"
)

// shelf holds the results of one run for later ones: on the backend, or on the host.
type shelf struct {
	isOnHost bool
	outputs  []flow.Output
	// Once the run is over, each of these makes a variable stand for its result.
	replacements []func()
	kept         []io.Closer
}

// shelve adds to the variables that the run computes and replaces.
func shelve[T any](s *shelf, variables ...*flow.Flow[T]) {
	for _, f := range variables {
		if s.isOnHost {
			var values []T
			s.add(f.To(&values), func() { *f = flow.From(values).On(f.Backend()) })
		} else {
			var kept *flow.Kept[T]
			s.add(f.KeepTo(&kept), func() { *f, s.kept = kept.Flow, append(s.kept, kept) })
		}
	}
}

func (s *shelf) add(out flow.Output, replace func()) {
	s.outputs, s.replacements = append(s.outputs, out), append(s.replacements, replace)
}

// fill is that run, with some more outputs.
func (s *shelf) fill(ctx context.Context, more ...flow.Output) error {
	if err := flow.Run(ctx, append(s.outputs, more...)...); err != nil {
		return err
	}
	for _, replace := range s.replacements {
		replace()
	}
	return nil
}

func (s *shelf) clear() {
	for _, kept := range s.kept {
		_ = kept.Close()
	}
}
