// Package workload defines what the harness times. Each workload is written once,
// with its inputs, its flow, its plain Go loop and the right answer in float64.
package workload

import (
	"fmt"
	"slices"
)

// Workload is one job, at any size n.
type Workload struct {
	Name string
	// About says what is computed, and what n counts.
	About string
	// Main puts the workload in the default run.
	Main bool
	// Size is the default n, and MaxSize the largest. A MaxSize of 0 means 2^30.
	Size, MaxSize int

	Inputs func(n int) []Input
	// records, if set, joins the inputs into one array, of structs or in a file, which Go then reads in their place.
	records func(d Data) array
	// Flow builds the flow and runs it. Both are timed.
	Flow func(r *Run) error
	// Lap, if set, does the steady runs in place of Flow and times them itself, for
	// a step that can only be had as a part of a longer call.
	Lap func(r *Run) (seconds float64, err error)
	// Loop is what a Go programmer would write by hand, for one thread.
	Loop Native
	// Libraries holds the same job written with other Go libraries, or by hand with a trick.
	Libraries map[string]Native
	// Want is nil for a workload of the survey, whose answer comes from a peer.
	Want func(d Data) Reference

	Drawn
}

// Native sets up a job in Go and returns the function to time. It allocates
// outputs beforehand, as a flow into a reused slice does.
type Native func(d Data, threads int) func() Answer

// All returns every workload.
func All() []*Workload {
	return slices.Concat(
		sums, maps, calls, iterations, functions, algebra, sorts, products, searches, clusterings, learning,
		narrowTypes, trades, keyed, formats, denseProducts, []*Workload{query1, noise, nBody, read},
	)
}

// Named returns a workload of [All], and panics if there is none.
func Named(name string) *Workload {
	all := All()
	return all[slices.IndexFunc(all, func(w *Workload) bool { return w.Name == name })]
}

func (w *Workload) asMain() *Workload {
	w.Main = true
	return w
}

func (w *Workload) withLibrary(name string, job Native) *Workload {
	w.Libraries = map[string]Native{name: job}
	return w
}

// CheckSize refuses an n that the workload cannot run at.
func (w *Workload) CheckSize(n int) error {
	largest := w.MaxSize
	if largest == 0 {
		largest = 1 << 30
	}
	if n < 1 || n > largest {
		return fmt.Errorf("%s takes sizes from 1 to %d, not %d (it is %s)", w.Name, largest, n, w.About)
	}
	return nil
}
