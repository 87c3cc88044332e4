package main

import (
	"fmt"
	"io"
	"slices"
	"text/tabwriter"

	"github.com/millrace-go/millrace/backend/cpu"
	"github.com/millrace-go/millrace/bench/internal/measure"
	"github.com/millrace-go/millrace/bench/internal/report"
)

// target says that one case should be some times as fast as the fastest of some others.
// With 0 the ratio is only reported.
type target struct {
	ours    measure.Case
	peers   []measure.Case
	speedup float64
	// allocatesNothing says that ours must also make no allocation.
	allocatesNothing bool
}

func beside(ours, peer measure.Case, speedup float64) []target {
	return []target{{ours: ours, peers: []measure.Case{peer}, speedup: speedup}}
}

func onRunner(c measure.Case, runner string) measure.Case {
	c.Runner = runner
	return c
}

// versus holds what speed is wanted against each runner.
type versus []struct {
	runner  string
	speedup float64
}

func against(ours measure.Case, peers versus) (targets []target) {
	for _, p := range peers {
		targets = append(targets, beside(ours, onRunner(ours, p.runner), p.speedup)...)
	}
	return targets
}

// againstTorch is against for forms in PyTorch, each at the better of eager and compiled.
func againstTorch(ours measure.Case, forms versus) []target {
	targets := against(ours, forms)
	for k, form := range forms {
		targets[k].peers = append(targets[k].peers, onRunner(ours, form.runner+"-compile"))
	}
	return targets
}

func cpuTargets(cores int) []target {
	on := func(name string, n, threads int) measure.Case {
		return measure.Case{Workload: name, N: n, Runner: "cpu", Threads: threads, Host: true}
	}
	bandwidth := measure.Case{Workload: "read", N: 3e7, Runner: "search", Threads: cores, Host: true}
	copying := measure.Case{Workload: "copy", N: 3e7, Runner: "copy", Threads: cores, Host: true}
	again := on("sum-again", 600, 1)
	all := slices.Concat(
		against(on("sum", 1e5, 1), versus{{"loop", 12}, {"vek", 2}, {"numpy", 3}}),
		against(on("chain", 1e5, 1), versus{{"loop", 12}, {"vek", 2}, {"numpy", 3}}),
		against(on("explog", 1e5, 1), versus{{"loop", 25}, {"vek", 2}, {"numpy", 3}}),
		against(on("black-scholes", 1e5, 1), versus{{"loop", 15}}),
		beside(on("sum", 3e7, cores), bandwidth, 0.85),
		beside(on("chain", 3e7, cores), bandwidth, 0.85),
		against(on("sum", 3e7, cores), versus{{"numba", 1}}),
		against(on("chain", 3e7, cores), versus{{"numba", 1}}),
		against(on("explog", 3e7, cores), versus{{"numpy", 3}, {"numexpr", 10}, {"numba", 1}}),
		beside(on("map", 3e7, cores), copying, 0.8),
		against(on("sum", 1000, 1), versus{{"numpy", 1}}),
		[]target{{ours: again, peers: []measure.Case{onRunner(again, "loop")}, speedup: 1, allocatesNothing: true}},
		against(on("sum", 2000, 1), versus{{"loop", 1}}),
		against(on("sum", 5000, 1), versus{{"loop", 1}}),
		beside(on("new-length", 1<<14, 1), on("same-length", 1<<14, 1), 1/1.5),
		beside(on("function", 1e5, 1), on("inline", 1e5, 1), 0),
		against(on("mandelbrot", 2048, 1), versus{{"loop", 4}}),
		against(on("compact", 1e7, 1), versus{{"loop", 4}, {"numpy", 0}}),
		against(on("query6", 1e7, 1), versus{{"loop", 4}, {"numpy", 0}}),
		against(on("running-sum", 1e7, 1), versus{{"loop", 1.5}, {"numpy", 0}}),
		against(on("histogram", 1e7, 1), versus{{"loop", 1}, {"numpy", 0}}),
		against(on("sort", 1e7, 1), versus{{"loop", 5}, {"numpy", 0}}),
		against(on("eml", 1e5, 1), versus{{"loop", 15}}),
		against(on("matmul", 1024, cores), versus{{"numpy", 0.8}, {"gonum", 0}}),
		against(on("kmeans-narrow", 200000, cores), versus{{"sklearn", 1.3}}),
	)
	if cpu.ISAs()[0] == "avx512" {
		for _, name := range []string{"sum", "chain", "explog", "black-scholes"} {
			all = append(all, against(onRunner(on(name, 1e5, 1), "cpu-avx2"), versus{{"loop", 0}})...)
		}
	}
	return all
}

func gpuTargets(cores int) []target {
	on := func(name string, n int) measure.Case {
		return measure.Case{Workload: name, N: n, Runner: "gpu", Threads: cores}
	}
	torch := func(speedup float64) versus { return versus{{"torch", speedup}} }
	fromHost := on("sum", 1<<28)
	fromHost.Host = true
	all := slices.Concat(
		againstTorch(on("sum", 1<<28), torch(1)),
		againstTorch(on("explog", 1<<28), torch(1)),
		beside(on("stats", 1<<28), on("sum", 1<<28), 1/1.3),
		againstTorch(on("stats", 1<<28), torch(0)),
		againstTorch(fromHost, torch(3)),
		againstTorch(on("black-scholes", 1<<26), torch(1)),
		againstTorch(on("sum", 1024), torch(1/1.3)),
		beside(on("new-expression", 1024), on("sum", 1024), 0),
		beside(on("new-length", 1<<14), on("same-length", 1<<14), 1/1.5),
		against(on("pi", 1<<31), versus{{"cpu", 0}}),
		against(on("mandelbrot", 8192), versus{{"cupy", 1 / 1.2}}),
		againstTorch(on("query6", 1<<26), torch(1)),
		againstTorch(on("histogram-equal", 1<<28), torch(1)),
		againstTorch(on("histogram", 1<<28), torch(3)),
		againstTorch(on("histogram-4096", 1<<28), torch(3)),
		againstTorch(on("compact", 1<<28), torch(1.5)),
		againstTorch(on("running-sum", 1<<28), torch(0.9)),
		againstTorch(on("top-100", 1<<28), torch(2)),
		againstTorch(on("argsort", 1<<26), torch(0.6)),
	)
	for _, turns := range []measure.Case{on("turns", 1e4), on("turns-with-mean", 1e4)} {
		all = slices.Concat(all, against(turns, versus{{"torch", 2}, {"torch-compile", 0}}))
	}
	for _, shape := range []measure.Case{on("tall", 1<<20), on("wide", 1<<20), on("narrow", 1<<24)} {
		for _, sums := range []string{"row-sums-", "column-sums-"} {
			all = append(all, againstTorch(on(sums+shape.Workload, shape.N), torch(1))...)
		}
	}
	return slices.Concat(all,
		againstTorch(on("matmul", 4096), torch(0.8)),
		againstTorch(on("nearest", 1<<20), versus{{"torch", 1.25}, {"torch-addmm", 0}}),
		againstTorch(on("nearest-narrow", 1<<22), versus{{"torch", 0}, {"torch-addmm", 4}}),
		beside(on("kmeans", 1<<20), on("nearest", 1<<20), 1/1.25),
		againstTorch(on("nearest-10", 1<<20), versus{{"torch-addmm", 1.2}}),
		againstTorch(on("density", 1e5), torch(10)),
		againstTorch(on("entropy", 4096), torch(3)),
		againstTorch(on("eml", 1<<24), torch(10)),
	)
}

func casesOf(targets []target, withPeers bool) (cases []measure.Case) {
	for _, t := range targets {
		for _, c := range slices.Concat([]measure.Case{t.ours}, t.peers) {
			if !slices.Contains(cases, c) && (withPeers || !slices.Contains(measure.Peers, c.Runner)) {
				cases = append(cases, c)
			}
		}
	}
	return cases
}

func printTargets(out io.Writer, targets []target, results []measure.Result) error {
	found := map[measure.Case]measure.Result{}
	for _, r := range results {
		found[r.Case] = r
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	lines := "workload\tn\ton\ttime\tpeer\ttime\tspeed\ttarget\t\n"
	for _, t := range targets {
		ours, peer := found[t.ours], t.fastestPeer(found)
		name := peer.Runner
		if peer.Workload != t.ours.Workload {
			name += " " + peer.Workload
		}
		lines += fmt.Sprintf("%s\t%d\t%s\t%s\t%s\t%s\t%s\n", t.ours.Workload, t.ours.N, report.Label(t.ours),
			report.Duration(ours.Median), name, report.Duration(peer.Median), t.verdict(ours, peer))
	}
	if _, err := io.WriteString(table, lines); err != nil {
		return err
	}
	return table.Flush()
}

// fastestPeer returns the first peer, with no time, if none was timed.
func (t target) fastestPeer(found map[measure.Case]measure.Result) measure.Result {
	fastest := measure.Result{Case: t.peers[0]}
	for _, c := range t.peers {
		if r := found[c]; r.Timed() && (!fastest.Timed() || r.Median < fastest.Median) {
			fastest = r
		}
	}
	return fastest
}

// verdict returns the last three columns of a row.
func (t target) verdict(ours, peer measure.Result) string {
	speed := peer.Median / ours.Median
	switch {
	case !ours.Timed() || !peer.Timed():
		return "\t\tnot measured"
	case t.speedup == 0:
		return fmt.Sprintf("%.2f×\t\t", speed)
	}
	word := "met"
	if speed < t.speedup || t.allocatesNothing && ours.Allocations > 0 {
		word = "SHORT"
	}
	if t.allocatesNothing {
		word += fmt.Sprintf(", with %d allocations", ours.Allocations)
	}
	return fmt.Sprintf("%.2f×\t%.2f×\t%s", speed, t.speedup, word)
}
