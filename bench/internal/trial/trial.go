// Package trial holds the trials of size and load that take too long to be tests.
package trial

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/bench/internal/measure"
)

// Trial is a promise that can be put to the test on a backend.
type Trial struct {
	Name, About string
	// run returns what it measured, and an error if the promise does not hold.
	run func(ctx context.Context, b backend.Backend) (string, error)
}

// All lists the trials.
var All = []Trial{
	{"stream", "16 GiB through a map and a reduction, in under 512 MiB", streamSixteen},
	{"past-2^32", "Count, Sum64, ArgMax and Find on a stream of over 2^32 elements", pastFourBillion},
	{"scaling", "ten times the elements, steps or outputs take at most 12 times the time and memory", scaling},
	{"long", "a job of over 5 s is right, and a cancel in the middle of one returns within 100 ms", longJob},
	{"runs", "memory stays flat over 100,000 runs", manyRuns},
	{"expressions", "memory stays flat over 10,000 distinct expressions", manyExpressions},
	{"auto", "auto is within 1.25 times the better backend (runs once, on a real GPU)", choices},
}

// Run runs the named trials on each backend.
func Run(ctx context.Context, out io.Writer, names, runners []string) error {
	var errs []error
	for _, name := range names {
		if name != "all" && !slices.ContainsFunc(All, func(t Trial) bool { return t.Name == name }) {
			return fmt.Errorf("there is no trial %q; see -list", name)
		}
	}
	for _, t := range All {
		for _, runner := range runners {
			isAsked := slices.Contains(names, t.Name) || names[0] == "all"
			if !isAsked || runner == "loop" || t.Name == "auto" && runner != "gpu" {
				continue
			}
			b, closeIt, err := measure.Open(runner, 0)
			if err != nil {
				return err
			}
			seen, err := t.run(ctx, b)
			verdict := "holds"
			if err != nil {
				verdict = "FAILS: " + err.Error()
				errs = append(errs, fmt.Errorf("the trial %s fails on %s", t.Name, runner))
			}
			indented := strings.ReplaceAll(seen, "\n", "\n  ")
			_, err = fmt.Fprintf(out, "%s on %s %s\n  %s\n", t.Name, b.Name(), verdict, indented)
			errs = append(errs, err, closeIt())
		}
	}
	return errors.Join(errs...)
}

// fastest returns the least time of a few runs.
func fastest(runs int, work func() error) (least float64, err error) {
	for k := 0; k < runs && err == nil; k++ {
		start := time.Now()
		if err = work(); k == 0 || time.Since(start).Seconds() < least {
			least = time.Since(start).Seconds()
		}
	}
	return least, err
}

// unless returns an error if a promise does not hold.
func unless(holds bool, format string, args ...any) error {
	if holds {
		return nil
	}
	return fmt.Errorf(format, args...)
}
