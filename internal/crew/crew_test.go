package crew

import (
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func TestEachMemberWorksOnce(t *testing.T) {
	var callers sync.WaitGroup
	for caller := range 8 {
		callers.Go(func() {
			for round := range 300 {
				calls := make([]int, 2+(caller+round)%9)
				Do(len(calls), func(member int) { calls[member]++ })
				if slices.Min(calls) != 1 || slices.Max(calls) != 1 {
					t.Errorf("the members were called %v times", calls)
				}
				if round%16 == 0 {
					time.Sleep(linger) // so that offers meet goroutines that are leaving
				}
			}
		})
	}
	callers.Wait()
	for start := time.Now(); idle.Load() > 0; time.Sleep(linger) {
		if time.Since(start) > 10*time.Second {
			t.Fatalf("%d goroutines are left", idle.Load())
		}
	}
}

// A bubble ends only when its goroutines have, and its clock waits for them.
func TestUnderAFakeClock(t *testing.T) {
	for range 20 {
		Do(4, func(int) {})
		synctest.Test(t, func(t *testing.T) {
			calls := make([]int, 8)
			if Do(len(calls), func(member int) { calls[member]++ }); slices.Min(calls) != 1 {
				t.Errorf("the members were called %v times", calls)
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
