package gputest

import (
	"errors"
	"testing"

	"github.com/millrace-go/millrace/backend/internal/gpu/driver"
	"github.com/millrace-go/millrace/flow"
)

// copyCounter counts the copies and clears that a device is given.
type copyCounter struct {
	driver.Device
	copies int
}

func (c *copyCounter) Submit(commands []driver.Command) error {
	for _, command := range commands {
		if command.Pipeline == nil {
			c.copies++
		}
	}
	return c.Device.Submit(commands)
}

func TestFaultsTakeNoCommandsAndDoNotLinger(t *testing.T) {
	onEachDriver(t, testFaultsTakeNoCommandsAndDoNotLinger)
}

func testFaultsTakeNoCommandsAndDoNotLinger(t *testing.T, open opener) {
	b := open(Options{})
	counter := &copyCounter{Device: *b.Driver()}
	*b.Driver() = counter
	table, err := flow.Range(100).On(b).Keep(t.Context())
	must(t, err)
	t.Cleanup(func() { _ = table.Close() })

	isClear := false
	for _, shift := range []uint32{0, 0, 1000, 0, 0, 1000, 1000, 0} {
		counter.copies = 0
		got, err := table.Map("t[x / 2u + shift]", flow.Vars{"t": table, "shift": shift}).Max().Get(t.Context())
		if shift == 0 && (err != nil || got != 49) || shift > 0 && !errors.Is(err, flow.ErrIndex) {
			t.Errorf("a shift of %d gives %d and the error %v", shift, got, err)
		}
		if isClear && b.Granted().WritesToHost && counter.copies > 0 {
			t.Errorf("a run after one without faults makes %d copies", counter.copies)
		}
		isClear = err == nil
	}
}
