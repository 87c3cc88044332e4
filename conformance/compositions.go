package conformance

import (
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/millrace-go/millrace/conformance/internal/compose"
)

var compositionTests = []test{{"Compositions", compositions}}

// compositions tries the first few seeds, or with MILLRACE_COMPOSE=1000,30m those from 1000 on for half an hour.
func compositions(s *suite) {
	const mostFailures = 5
	first, goesOn := s.seedsToTry()
	seed := first
	for failures := 0; failures < mostFailures && (seed == first || goesOn(seed)); seed++ {
		if err := compose.Check(s.Context(), s.backend, seed); err != nil {
			s.Error(err)
			failures++
		}
	}
	s.Logf("tried the seeds from %d to %d", first, seed-1)
}

func (s *suite) seedsToTry() (first uint64, goesOn func(seed uint64) bool) {
	setting := os.Getenv("MILLRACE_COMPOSE")
	if setting == "" {
		count := uint64(150)
		if !s.backend.Limits().Shared {
			count = 30 // a GPU takes long to compile
		}
		if testing.Short() {
			count /= 10
		}
		return 0, func(seed uint64) bool { return seed < count }
	}
	seedText, durationText, _ := strings.Cut(setting, ",")
	first, badSeed := strconv.ParseUint(seedText, 10, 64)
	duration, badDuration := time.ParseDuration(durationText)
	if badSeed != nil || badDuration != nil {
		s.Fatalf("MILLRACE_COMPOSE is %q; give a seed and a time, as in 1000,30m", setting)
	}
	deadline := time.Now().Add(duration)
	return first, func(uint64) bool { return time.Now().Before(deadline) }
}
