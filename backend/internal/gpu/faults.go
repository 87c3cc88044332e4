package gpu

import (
	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/backend/internal/gpu/driver"
	"github.com/millrace-go/millrace/backend/internal/gpu/shader"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// faults is where the kernels of a run report theirs. Those that only flag them share one buffer, which if it
// can lies in host memory and stays zero from run to run: it then takes no command of its own. The others read
// theirs too, which would be slow across the bus.
type faults struct{ flagged, shared faultBuffer }

type faultBuffer struct {
	buffer  *buffer // nil until a kernel needs it
	fetched [shader.FaultWords]uint32
}

// flagsClass is that of no other buffer.
var flagsClass = class{driver.Download, shader.FaultWords}

// faultsOfJob returns the buffer that the job being recorded binds.
func (q *queue) faultsOfJob() *faultBuffer {
	if q.job.FlagsFaults {
		return &q.faults.flagged
	}
	return &q.faults.shared
}

func (q *queue) prepareFaults() (err error) {
	switch f := q.faultsOfJob(); {
	case !q.job.HasFaults || f.buffer != nil:
	case q.job.FlagsFaults && q.granted.WritesToHost:
		f.buffer, err = q.getFlags()
	default:
		f.buffer, err = q.getCleared()
	}
	return err
}

func (q *queue) getFlags() (*buffer, error) {
	b, err := q.getUnfetched(flagsClass)
	if err != nil {
		return nil, err
	}
	if !b.isClear {
		q.recordClear(b)
	}
	b.isClear = false
	return b, nil
}

// fetchFaults has them arrive with the run's results.
func (q *queue) fetchFaults() error {
	for _, f := range [...]*faultBuffer{&q.faults.flagged, &q.faults.shared} {
		clear(f.fetched[:])
		if f.buffer == nil {
			continue
		}
		if err := q.Fetch(f.fetched[:], backend.View{Buffer: f.buffer, Len: len(f.fetched)}); err != nil {
			return err
		}
		q.freeFaults(f)
	}
	return nil
}

func (q *queue) freeFaults(f *faultBuffer) {
	if f.buffer != nil {
		q.Free(f.buffer)
		f.buffer = nil
	}
}

// met returns those that have been fetched.
func (f *faults) met() (all ir.Fault) {
	for k := range shader.FaultWords {
		all |= ir.Fault(f.flagged.fetched[k] | f.shared.fetched[k])
	}
	return all
}
