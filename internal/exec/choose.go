package exec

import (
	"errors"
	"fmt"

	"github.com/millrace-go/millrace/backend"
)

// chooseAndRun does the program on b, or on the backends that b chooses.
func (f *frame) chooseAndRun(b backend.Backend) error {
	var chooser backend.Chooser
	if chooser, f.isChosen = b.(backend.Chooser); !f.isChosen {
		return f.runOn(b)
	}
	limits := chooser.Limits()
	job, err := f.estimate(limits)
	if err != nil {
		return err
	}
	chosen, reason := chooser.Choose(*job)
	if job.NeedsShaders && !chosen.Limits().Shaders {
		return fmt.Errorf("%w: Dispatch needs a GPU, and %v", errors.ErrUnsupported, reason)
	}
	if actions := f.program.Actions; len(actions) == 1 && actions[0].Loop == nil && chosen.Limits() == limits {
		f.rehearsed = f.estimator.plan
	}
	err = f.runOn(chosen)
	if err != nil && f.session.hasFailed && !f.isCommitted && !job.NeedsShaders {
		if other := chooser.Fallback(chosen, err); other != nil {
			f.end()
			return f.runOn(other)
		}
	}
	return err
}
