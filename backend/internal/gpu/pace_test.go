package gpu

import (
	"testing"
	"time"

	"github.com/millrace-go/millrace/backend/internal/gpu/driver"
)

// card simulates a GPU that runs one window after another, and is polled every 100 µs.
type card struct {
	pace
	now      time.Time
	finished uint64
}

func (c *card) runWindow(operationsPerSecond float64) time.Duration {
	c.inFlight = append(c.inFlight, submission{number: c.finished + 1, work: c.work(), madeAt: c.now})
	took := time.Duration(c.work() / operationsPerSecond * float64(time.Second))
	for end := c.now.Add(took); c.now.Before(end); c.now = c.now.Add(100 * time.Microsecond) {
		c.observe(c.finished, c.now)
	}
	c.finished++
	c.observe(c.finished, c.now)
	return took
}

func TestWindowsFollowTheSpeedOfTheCard(t *testing.T) {
	var fast, slow card
	bounds := workPerWindow[driver.Discrete]
	fast.start(bounds)
	pastTheMost := 2 * bounds.most / windowTime.Seconds()
	if took := fast.runWindow(pastTheMost); took > time.Millisecond || fast.work() != bounds.most {
		t.Errorf("after %v a fast card has windows of %g, want %g", took, fast.work(), bounds.most)
	}
	fast.runWindow(1e12) // another kernel is far slower for each operation
	if took := fast.runWindow(1e12); took > 2*windowTime {
		t.Errorf("after a slow window, the next takes %v", took)
	}

	slow.start(bounds)
	for range 20 {
		if took := slow.runWindow(1e10); took > time.Second/2 {
			t.Fatalf("a window takes a slow card %v", took)
		}
	}
}
