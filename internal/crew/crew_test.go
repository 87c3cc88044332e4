package crew

import (
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// count does tasks, and returns how often each was done.
func count(members, tasks int) []int {
	calls := make([]int, tasks)
	Do(members, tasks, func(m Member) {
		for task := range m.Tasks {
			calls[task]++
		}
	})
	return calls
}

func isAnyAwake() bool {
	for helper := range isAwake {
		if isAwake[helper].Load() {
			return true
		}
	}
	return false
}

func TestEachTaskIsDoneOnce(t *testing.T) {
	var callers sync.WaitGroup
	for caller := range 8 {
		callers.Go(func() {
			for round := range 300 {
				calls := count(1+(caller+round)%9, 1+round*7%200)
				if slices.Min(calls) != 1 || slices.Max(calls) != 1 {
					t.Errorf("the tasks were done %v times", calls)
				}
				if round%16 == 0 {
					time.Sleep(linger) // so that jobs meet helpers that are leaving
				}
			}
		})
	}
	callers.Wait()
	for start := time.Now(); isAnyAwake(); time.Sleep(linger) {
		if time.Since(start) > 10*time.Second {
			t.Fatal("a helper is left")
		}
	}
}

// The members wait for each other here, so that the test hangs if a helper sleeps through a job.
func TestEveryHelperComes(t *testing.T) {
	const members = 5
	for round := range 200 {
		var arrived sync.WaitGroup
		arrived.Add(members)
		seen := make([]int, members)
		Do(members, members, func(m Member) {
			arrived.Done()
			arrived.Wait()
			seen[m.Number]++
		})
		if slices.Min(seen) != 1 || slices.Max(seen) != 1 {
			t.Fatalf("the members came %v times", seen)
		}
		time.Sleep(linger * time.Duration(round%20) / 10)
	}
}

func TestOnlyLargeOrRepeatedWorkIsShared(t *testing.T) {
	time.Sleep(100 * linger)
	for _, c := range []struct {
		what        string
		nanoseconds float64
		want        int
	}{{"a microsecond", 1e3, 1}, {"ten of them, after a rest", 1e4, 1}, {"a day", 1e14, 16}} {
		if got := Members(c.nanoseconds, 16); got != c.want {
			t.Errorf("%s has %d members, want %d", c.what, got, c.want)
		}
	}
	most := 0
	for range 100 {
		most = max(most, Members(1e4, 16))
	}
	if most < 2 {
		t.Error("a run of small jobs is not shared")
	}
}

// A bubble ends only when its goroutines have, and its clock waits for them.
func TestUnderAFakeClock(t *testing.T) {
	for range 20 {
		count(4, 4)
		synctest.Test(t, func(t *testing.T) {
			if calls := count(8, 100); slices.Min(calls) != 1 {
				t.Errorf("the tasks were done %v times", calls)
			}
		})
	}
}

func TestCopy(t *testing.T) {
	src := make([]uint32, 1<<20+3)
	for k := range src {
		src[k] = uint32(k + 1)
	}
	for _, threads := range []int{1, 3, 100} {
		dst := make([]uint32, len(src)+1)
		if Copy(dst, src, threads); !slices.Equal(dst, append(src, 0)) {
			t.Errorf("the copy on %d threads differs", threads)
		}
	}
}
