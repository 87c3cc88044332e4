package auto

import (
	"context"
	"fmt"
	"sync"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/backend/cpu"
)

// guarded is a CPU backend that can be closed.
type guarded struct {
	*cpu.Backend
	gate backend.Gate
}

type guardedQueue struct {
	backend.Queue
	gate *backend.Gate
}

var guardedQueues = sync.Pool{New: func() any { return new(guardedQueue) }}

func (g *guarded) Begin(ctx context.Context) (backend.Queue, error) {
	if !g.gate.Enter() {
		return nil, fmt.Errorf("the auto backend is %w", backend.ErrClosed)
	}
	q, err := g.Backend.Begin(ctx)
	if err != nil {
		g.gate.Leave()
		return nil, err
	}
	guard := guardedQueues.Get().(*guardedQueue)
	guard.Queue, guard.gate = q, &g.gate
	return guard, nil
}

func (q *guardedQueue) End() {
	q.Queue.End()
	q.gate.Leave()
	q.Queue, q.gate = nil, nil
	guardedQueues.Put(q)
}
