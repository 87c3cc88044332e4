package gpu

import (
	"errors"
	"math/rand/v2"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/backend/internal/gpu/driver"
)

var errDropped = errors.New("the GPU has dropped work, perhaps for lack of memory: try a lower MemoryBudget")

// stamps shows that a run's dispatches have run, on a device that can drop them and report nothing.
// Each run of dispatches ends with one more, which adds to a word, and Wait checks the sum.
type stamps struct {
	command command
	buffer  *buffer
	// value is odd and random, so that the sum is not what some stale buffer holds.
	value, want uint32
	got         [1]uint32
}

func (q *queue) startStamps() error {
	b, err := q.getCleared()
	if err != nil {
		return err
	}
	value := rand.Uint32() | 1
	dispatch := q.granted.Shaders.Stamp(value)
	q.device.mu.Lock()
	defer q.device.mu.Unlock()
	p, err := q.usePipeline(dispatch)
	if err != nil {
		q.Free(b)
		return q.failure(err)
	}
	bindings := []driver.Range{{Buffer: b.Buffer, Words: b.words}}
	q.stamps = &stamps{command: commandOf(dispatch, p, dispatch.Uniforms, bindings), buffer: b, value: value}
	return nil
}

// insert returns a batch with its stamps.
func (s *stamps) insert(batch []command) (stamped []command) {
	for k, c := range batch {
		stamped = append(stamped, c)
		if c.pipeline != nil && (k+1 == len(batch) || batch[k+1].pipeline == nil) {
			stamped = append(stamped, s.command)
			s.want += s.value
		}
	}
	return stamped
}

func (q *queue) fetchStamps() error {
	return q.Fetch(q.stamps.got[:], backend.View{Buffer: q.stamps.buffer, Len: 1})
}

// checkStamps is called once they have been fetched.
func (q *queue) checkStamps() error {
	q.device.mu.Lock()
	defer q.device.mu.Unlock()
	defer q.endStamps()
	if q.stamps.got[0] != q.stamps.want {
		return q.failure(errDropped)
	}
	return nil
}

// endStamps is called with the lock held.
func (q *queue) endStamps() {
	q.Free(q.stamps.buffer)
	q.stamps.command.pipeline.drop()
	q.stamps = nil
}
