package driver

import (
	"errors"
	"fmt"
	"sync/atomic"
)

// The failures that callers tell apart.
var (
	ErrMemory = errors.New("the device is out of memory")
	ErrLost   = errors.New("the device is lost")
)

// ErrSkip is an injected fault that leaves a call out, and reports nothing.
var ErrSkip = errors.New("skipped")

// Monitor stands between a device and its API. It is safe for concurrent use.
type Monitor struct {
	// Objects counts what the device has made and not freed, but for its layouts.
	Objects atomic.Int64

	isLost atomic.Bool
	fault  atomic.Pointer[func(call string) error]
}

// Inject is for tests. fault is asked before each call that can fail, on any goroutine, and its error takes
// the place of the call.
func (m *Monitor) Inject(fault func(call string) error) { m.fault.Store(&fault) }

// Try makes a call, unless an earlier one has given ErrLost: a library may end the process
// when such a device is given work.
func (m *Monitor) Try(name string, call func() error) error {
	if m.isLost.Load() {
		return ErrLost
	}
	var err error
	if fault := m.fault.Load(); fault != nil && *fault != nil {
		err = (*fault)(name)
	}
	if err == nil {
		err = call()
	}
	switch {
	case err == nil, errors.Is(err, ErrSkip):
		return nil
	case errors.Is(err, ErrLost):
		m.isLost.Store(true)
		return ErrLost
	}
	return fmt.Errorf("%s: %w", name, err)
}
