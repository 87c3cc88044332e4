package main

import (
	"fmt"
	"maps"
	"math"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/millrace-go/millrace/bench/internal/measure"
	"github.com/millrace-go/millrace/bench/internal/workload"
)

// numbers parses a list such as 1000,1e6,2^24.
func numbers(list string) (all []int, err error) {
	for text := range strings.SplitSeq(list, ",") {
		exponent, isPower := strings.CutPrefix(strings.TrimSpace(text), "2^")
		n, err := strconv.ParseFloat(exponent, 64)
		if isPower {
			n = math.Exp2(n)
		}
		if err != nil || n < 1 || n > 1<<40 || n != math.Floor(n) {
			return nil, fmt.Errorf("%q is not a whole number above 0, such as 1000, 1e6 or 2^24", text)
		}
		all = append(all, int(n))
	}
	return all, nil
}

func (o options) runners() []string {
	switch {
	case o.backends != "":
		return strings.Split(o.backends, ",")
	case !measure.HasGPU():
		return []string{"cpu", "loop"}
	}
	return []string{"cpu", "gpu", "loop"}
}

func (o options) chosen() (chosen []*workload.Workload, err error) {
	all := workload.All()
	switch o.workloads {
	case "":
		return slices.DeleteFunc(all, func(w *workload.Workload) bool { return !w.Main && o.targets == "" }), nil
	case "all":
		return all, nil
	}
	for name := range strings.SplitSeq(o.workloads, ",") {
		k := slices.IndexFunc(all, func(w *workload.Workload) bool { return w.Name == name })
		if k < 0 {
			return nil, fmt.Errorf("there is no workload %q; see -list", name)
		}
		chosen = append(chosen, all[k])
	}
	return chosen, nil
}

// plan returns what the options ask to have measured.
func (o options) plan(meter *measure.Meter) (targets []target, cases []measure.Case, err error) {
	chosen, err := o.chosen()
	switch {
	case err != nil:
		return nil, nil, err
	case o.targets != "":
		define := targetLists[o.targets]
		if define == nil {
			return nil, nil, fmt.Errorf("the targets are %s, not %q", targetNames(), o.targets)
		}
		targets = slices.DeleteFunc(define(runtime.GOMAXPROCS(0)), func(t target) bool {
			return !slices.Contains(chosen, workload.Named(t.ours.Workload))
		})
		for k := range targets {
			targets[k].cardBandwidth = o.cardBandwidth
		}
		return targets, casesOf(targets, o.peers), nil
	case o.expr != "":
		custom, err := workload.Expression(o.expr)
		if err != nil {
			return nil, nil, err
		}
		meter.Custom = map[string]*workload.Workload{custom.Name: custom}
		if chosen = []*workload.Workload{custom}; o.sizes == "" {
			o.sizes = "2^10,2^12,2^14,2^16,2^18,2^20,2^22,2^24"
		}
	}
	for _, w := range chosen {
		more, err := o.casesFor(w)
		if err != nil {
			return nil, nil, err
		}
		cases = append(cases, more...)
	}
	return nil, append(cases, bandwidthCases(cases)...), nil
}

func (o options) casesFor(w *workload.Workload) (cases []measure.Case, err error) {
	sizes := []int{w.Size}
	if o.sizes != "" {
		if sizes, err = numbers(o.sizes); err != nil {
			return nil, err
		}
	}
	threads, err := numbers(o.threads)
	if err != nil {
		return nil, err
	}
	runners := slices.DeleteFunc(o.runners(), func(r string) bool { return r == "loop" && w.Loop == nil })
	if o.peers {
		runners = slices.Concat(runners, slices.Sorted(maps.Keys(w.Libraries)), measure.Peers)
	}
	for _, n := range sizes {
		if err := w.CheckSize(n); err != nil {
			return nil, err
		}
		for _, runner := range runners {
			c := measure.Case{Workload: w.Name, N: n, Runner: runner, Threads: 1, Host: true}
			cases = append(cases, o.variants(c, threads)...)
		}
	}
	return cases, nil
}

// variants returns c for each number of threads, or for a GPU with its data in each place of interest.
func (o options) variants(c measure.Case, threads []int) (cases []measure.Case) {
	switch {
	case c.Runner == "loop":
		return []measure.Case{c}
	case c.OnGPU():
		kept := c
		if kept.Host = o.host; o.expr != "" && !o.host {
			return []measure.Case{kept, c}
		}
		return []measure.Case{kept}
	}
	for _, c.Threads = range threads {
		cases = append(cases, c)
	}
	return cases
}

// bandwidthCases measures the memory of the host, and of the GPU if some case runs there.
func bandwidthCases(cases []measure.Case) []measure.Case {
	host := measure.Case{Workload: "read", N: 1 << 26, Runner: "search", Threads: runtime.GOMAXPROCS(0), Host: true}
	if slices.ContainsFunc(cases, measure.Case.OnOurGPU) {
		return []measure.Case{host, {Workload: "read", N: 1 << 26, Runner: "gpu", Threads: 1}}
	}
	return []measure.Case{host}
}
