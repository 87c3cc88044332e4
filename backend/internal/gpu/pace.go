package gpu

import (
	"slices"
	"sync/atomic"
	"time"

	"github.com/millrace-go/millrace/backend/internal/gpu/driver"
)

// workRange bounds the operations in a window.
type workRange struct{ least, most float64 }

// The least is well short of a desktop's watchdog on the slowest adapter of a kind, and the most takes a tenth
// of a second on the fastest. Software has no watchdog.
var workPerWindow = [...]workRange{
	driver.Discrete:   {least: 4e9, most: 2e12},
	driver.Integrated: {least: 2e9, most: 4e10},
	driver.Other:      {least: 2e9, most: 4e10},
	driver.Software:   {least: 4e8, most: 4e8},
}

const (
	// windowTime is how long a window should take at most.
	windowTime = 100 * time.Millisecond
	// slowTime is how long a submission must be seen to take for windows to shrink. Watchdogs allow 2 s.
	slowTime = 400 * time.Millisecond
)

// pace sizes windows by the time that submissions take. It learns from polls that runs make anyway.
type pace struct {
	bounds   workRange
	present  atomic.Int64 // operations; it is read without the device's lock
	inFlight []submission // the oldest first
}

type submission struct {
	number uint64
	work   float64
	madeAt time.Time
}

func (p *pace) start(bounds workRange) {
	p.bounds = bounds
	p.set(bounds.least)
}

func (p *pace) work() float64 { return float64(p.present.Load()) }

func (p *pace) set(work float64) {
	p.present.Store(int64(min(max(work, p.bounds.least), p.bounds.most)))
}

// observe is told the number of the latest submission that has ended. One that has ended shows
// only that the device is at least so fast, and one that has not shows that it is at most so fast.
func (p *pace) observe(finished uint64, now time.Time) {
	for len(p.inFlight) > 0 && p.inFlight[0].number <= finished {
		p.set(max(p.work(), p.inFlight[0].affordable(now)))
		p.inFlight = slices.Delete(p.inFlight, 0, 1)
	}
	if len(p.inFlight) > 0 && now.Sub(p.inFlight[0].madeAt) > slowTime {
		p.set(min(p.work(), p.inFlight[0].affordable(now)))
	}
}

// affordable is the work that fits windowTime, if s has taken until now.
func (s submission) affordable(now time.Time) float64 {
	return s.work * windowTime.Seconds() / max(now.Sub(s.madeAt), time.Microsecond).Seconds()
}
