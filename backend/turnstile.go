package backend

import (
	"context"
	"sync"
)

// Turnstile lets runs share a backend, and lets one of them have it alone. The zero Turnstile is empty.
type Turnstile struct {
	mu sync.Mutex
	// sharing counts the runs inside, and claims those that are alone or wait to be.
	sharing, claims int
	isTaken         bool
	// changed, if not nil, is closed at the next change.
	changed chan struct{}
}

// Enter waits until no run is alone or wants to be. Unless it fails, Leave must follow.
func (t *Turnstile) Enter(ctx context.Context) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	for t.claims > 0 {
		if err := t.wait(ctx); err != nil {
			return err
		}
	}
	t.sharing++
	return nil
}

// Claim is for a run that has entered and shares the backend. It waits until all others have left or claim it too,
// and then for its turn among those. Whether it fails or not, Leave must follow.
func (t *Turnstile) Claim(ctx context.Context) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.sharing--
	t.claims++
	t.signal()
	for t.sharing > 0 || t.isTaken {
		if err := t.wait(ctx); err != nil {
			t.claims--
			t.sharing++
			t.signal()
			return err
		}
	}
	t.isTaken = true
	return nil
}

// IsClaimed reports whether some run is alone or wants to be.
func (t *Turnstile) IsClaimed() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.claims > 0
}

// Leave ends what Enter began. isAlone says whether a Claim has succeeded since.
func (t *Turnstile) Leave(isAlone bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if isAlone {
		t.claims--
		t.isTaken = false
	} else {
		t.sharing--
	}
	t.signal()
}

func (t *Turnstile) signal() {
	if t.changed != nil {
		close(t.changed)
		t.changed = nil
	}
}

// wait lets go of the lock until something changes.
func (t *Turnstile) wait(ctx context.Context) error {
	if t.changed == nil {
		t.changed = make(chan struct{})
	}
	changed := t.changed
	t.mu.Unlock()
	defer t.mu.Lock()
	select {
	case <-changed:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
