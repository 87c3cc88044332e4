package measure

import (
	"runtime"
	"time"
)

func timed(work func() error) (seconds float64, err error) { return timedBatch(1, work) }

// timedBatch returns the mean time of some calls in a row.
func timedBatch(calls int, work func() error) (seconds float64, err error) {
	start := time.Now()
	for k := 0; k < calls && err == nil; k++ {
		err = work()
	}
	return time.Since(start).Seconds() / float64(calls), err
}

// steadyCalls times work in batches that are long enough to hide the clock. It has a twin in peers/main.py.
func (m *Meter) steadyCalls(r *Result, work func() error) error {
	const shortestBatch = 20e-6
	calls := 1
	return m.steady(r, func() (lap, error) {
		seconds, err := timedBatch(calls, work)
		for err == nil && seconds*float64(calls) < shortestBatch {
			calls *= 2
			seconds, err = timedBatch(calls, work)
		}
		return lap{seconds: seconds, calls: calls}, err
	})
}

// lap is the mean time of some calls.
type lap struct {
	seconds float64
	calls   int
}

// steady runs laps for the meter's time: at least one, and five unless that takes ten times as long.
func (m *Meter) steady(r *Result, next func() (lap, error)) error {
	const fewest, most = 5, 20000
	all, calls := make([]float64, 0, most), 0
	runtime.GC()
	before := allocations()
	for start := time.Now(); len(all) < most; {
		done, err := next()
		if err != nil {
			return err
		}
		all, calls = append(all, done.seconds), calls+done.calls
		if spent := time.Since(start); spent > m.Time && len(all) >= fewest || spent > 10*m.Time {
			break
		}
	}
	r.Allocations = int((allocations() - before) / uint64(calls))
	m.summarise(r, all)
	return nil
}

func allocations() uint64 {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.Mallocs
}
