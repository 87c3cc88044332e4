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

// target says that one case should be some times as fast as another. With 0 the ratio is only reported.
type target struct {
	ours, peer measure.Case
	speedup    float64
}

// versus holds what speed is wanted against each runner.
type versus []struct {
	runner  string
	speedup float64
}

func against(ours measure.Case, peers versus) (targets []target) {
	for _, p := range peers {
		peer := ours
		peer.Runner = p.runner
		targets = append(targets, target{ours, peer, p.speedup})
	}
	return targets
}

func cpuTargets(cores int) []target {
	on := func(name string, n, threads int) measure.Case {
		return measure.Case{Workload: name, N: n, Runner: "cpu", Threads: threads, Host: true}
	}
	bandwidth := measure.Case{Workload: "read", N: 3e7, Runner: "search", Threads: cores, Host: true}
	copying := measure.Case{Workload: "copy", N: 3e7, Runner: "copy", Threads: cores, Host: true}
	all := slices.Concat(
		against(on("sum", 1e5, 1), versus{{"loop", 12}, {"vek", 2}, {"numpy", 3}}),
		against(on("chain", 1e5, 1), versus{{"loop", 12}, {"vek", 2}, {"numpy", 3}}),
		against(on("explog", 1e5, 1), versus{{"loop", 25}, {"vek", 2}, {"numpy", 3}}),
		against(on("black-scholes", 1e5, 1), versus{{"loop", 15}}),
		[]target{{on("sum", 3e7, cores), bandwidth, 0.85}, {on("chain", 3e7, cores), bandwidth, 0.85}},
		against(on("sum", 3e7, cores), versus{{"numba", 1}}),
		against(on("chain", 3e7, cores), versus{{"numba", 1}}),
		against(on("explog", 3e7, cores), versus{{"numpy", 3}, {"numexpr", 10}, {"numba", 1}}),
		[]target{{on("map", 3e7, cores), copying, 0.8}},
		against(on("sum", 1000, 1), versus{{"numpy", 1}}),
		against(on("sum", 5000, 1), versus{{"loop", 1}}),
		[]target{{on("function", 1e5, 1), on("inline", 1e5, 1), 0}},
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
			narrow := on(name, 1e5, 1)
			narrow.Runner = "cpu-avx2"
			all = append(all, against(narrow, versus{{"loop", 0}})...)
		}
	}
	return all
}

func gpuTargets(cores int) []target {
	on := func(name string, n int) measure.Case {
		return measure.Case{Workload: name, N: n, Runner: "gpu", Threads: cores}
	}
	fromHost, piOnCPU := on("sum", 1<<28), on("pi", 1<<31)
	fromHost.Host, piOnCPU.Runner = true, "cpu"
	all := slices.Concat(
		against(on("sum", 1<<28), versus{{"torch-compile", 1}, {"torch", 0}}),
		against(on("explog", 1<<28), versus{{"torch-compile", 1}, {"torch", 0}}),
		[]target{{on("stats", 1<<28), on("sum", 1<<28), 1 / 1.3}},
		against(fromHost, versus{{"torch", 3}}),
		against(on("black-scholes", 1<<26), versus{{"torch-compile", 1}}),
		against(on("sum", 1024), versus{{"torch", 1 / 1.3}}),
		[]target{{on("new-expression", 1024), on("sum", 1024), 0}, {on("pi", 1<<31), piOnCPU, 0}},
		against(on("mandelbrot", 8192), versus{{"cupy", 1 / 1.2}}),
		against(on("query6", 1<<26), versus{{"torch-compile", 1}}),
		against(on("histogram-equal", 1<<28), versus{{"torch", 1}}),
		against(on("histogram", 1<<28), versus{{"torch", 3}}),
		against(on("histogram-4096", 1<<28), versus{{"torch", 3}}),
		against(on("compact", 1<<28), versus{{"torch", 1.5}}),
		against(on("running-sum", 1<<28), versus{{"torch", 0.9}}),
		against(on("top-100", 1<<28), versus{{"torch", 2}}),
		against(on("argsort", 1<<26), versus{{"torch", 0.6}}),
	)
	for _, shape := range []measure.Case{on("tall", 1<<20), on("wide", 1<<20), on("narrow", 1<<24)} {
		for _, sums := range []string{"row-sums-", "column-sums-"} {
			all = append(all, against(on(sums+shape.Workload, shape.N), versus{{"torch", 1}})...)
		}
	}
	return slices.Concat(all,
		against(on("matmul", 4096), versus{{"torch", 0.8}}),
		against(on("nearest", 1<<20), versus{{"torch", 1.25}, {"torch-addmm", 0}}),
		against(on("nearest-narrow", 1<<22), versus{{"torch-addmm", 4}}),
		[]target{{on("kmeans", 1<<20), on("nearest", 1<<20), 1 / 1.25}},
		against(on("nearest-10", 1<<20), versus{{"torch-addmm", 1.2}}),
		against(on("density", 1e5), versus{{"torch", 10}}),
		against(on("entropy", 4096), versus{{"torch", 3}}),
		against(on("eml", 1<<24), versus{{"torch", 10}}),
	)
}

func casesOf(targets []target, withPeers bool) (cases []measure.Case) {
	for _, t := range targets {
		for _, c := range []measure.Case{t.ours, t.peer} {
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
		ours, peer, name := found[t.ours], found[t.peer], t.peer.Runner
		if t.peer.Workload != t.ours.Workload {
			name += " " + t.peer.Workload
		}
		lines += fmt.Sprintf("%s\t%d\t%s\t%s\t%s\t%s\t", t.ours.Workload, t.ours.N, report.Label(t.ours), report.Duration(ours.Median), name, report.Duration(peer.Median))
		switch speed := peer.Median / ours.Median; {
		case !ours.Timed() || !peer.Timed():
			lines += "\t\tnot measured\n"
		case t.speedup == 0:
			lines += fmt.Sprintf("%.2f×\t\t\n", speed)
		default:
			lines += fmt.Sprintf("%.2f×\t%.2f×\t%s\n", speed, t.speedup, map[bool]string{true: "met", false: "SHORT"}[speed >= t.speedup])
		}
	}
	if _, err := io.WriteString(table, lines); err != nil {
		return err
	}
	return table.Flush()
}
