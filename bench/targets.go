package main

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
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
	// onePass says that ours must also be a single kernel.
	onePass bool
	// mostSeconds and mostHeld, if not 0, bound our time, and our bytes beyond the inputs.
	mostSeconds float64
	mostHeld    int64
	// showsAccuracy adds how far each side is from float64.
	showsAccuracy bool
	// traffic, if not 0, is the bytes that must be read and written. It is shown in GB/s, and as a share
	// of cardBandwidth if that is known.
	traffic, cardBandwidth float64
}

// targetLists holds what -targets can name. A list with a dash in its name is a part of the one before the dash.
var targetLists = map[string]func(cores int) []target{
	"cpu": cpuTargets, "cpu-types": cpuTypeTargets,
	"gpu": gpuTargets, "gpu-types": gpuTypeTargets, "vulkan": vulkanTargets,
	"matrix": matrixTargets, "matrix-gpu": matrixGPUTargets, "matrix-hard": matrixHardTargets,
	"matrix-cpu": matrixCPUTargets,

	"tables": tableTargets, "tables-cpu": tableCPUTargets, "tables-gpu": tableGPUTargets,
	"tables-interop": interopTargets,
}

func targetNames() string { return strings.Join(slices.Sorted(maps.Keys(targetLists)), ", ") }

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

func onCPU(name string, n, threads int) measure.Case {
	return measure.Case{Workload: name, N: n, Runner: "cpu", Threads: threads, Host: true}
}

// withAVX2 reports some cases again in AVX2, beside the Go loop, where the CPU has wider vectors.
func withAVX2(cases ...measure.Case) (targets []target) {
	if cpu.ISAs()[0] != "avx512" {
		return nil
	}
	for _, c := range cases {
		targets = append(targets, against(onRunner(c, "cpu-avx2"), versus{{"loop", 0}})...)
	}
	return targets
}

func cpuTargets(cores int) []target {
	bandwidth := measure.Case{Workload: "read", N: 3e7, Runner: "search", Threads: cores, Host: true}
	copying := measure.Case{Workload: "copy", N: 3e7, Runner: "copy", Threads: cores, Host: true}
	again := onCPU("sum-again", 600, 1)
	return slices.Concat(
		against(onCPU("sum", 1e5, 1), versus{{"loop", 12}, {"vek", 2}, {"numpy", 3}}),
		against(onCPU("chain", 1e5, 1), versus{{"loop", 12}, {"vek", 2}, {"numpy", 3}}),
		against(onCPU("explog", 1e5, 1), versus{{"loop", 25}, {"vek", 2}, {"numpy", 3}}),
		against(onCPU("black-scholes", 1e5, 1), versus{{"loop", 15}}),
		beside(onCPU("sum", 3e7, cores), bandwidth, 0.85),
		beside(onCPU("chain", 3e7, cores), bandwidth, 0.85),
		against(onCPU("sum", 3e7, cores), versus{{"numba", 1}}),
		against(onCPU("chain", 3e7, cores), versus{{"numba", 1}}),
		against(onCPU("explog", 3e7, cores), versus{{"numpy", 3}, {"numexpr", 10}, {"numba", 1}}),
		beside(onCPU("map", 3e7, cores), copying, 0.8),
		against(onCPU("sum", 1000, 1), versus{{"numpy", 1}}),
		[]target{{ours: again, peers: []measure.Case{onRunner(again, "loop")}, speedup: 1, allocatesNothing: true}},
		against(onCPU("sum", 2000, 1), versus{{"loop", 1}}),
		against(onCPU("sum", 5000, 1), versus{{"loop", 1}}),
		beside(onCPU("new-length", 1<<14, 1), onCPU("same-length", 1<<14, 1), 1/1.5),
		beside(onCPU("function", 1e5, 1), onCPU("inline", 1e5, 1), 0),
		against(onCPU("mandelbrot", 2048, 1), versus{{"loop", 4}}),
		against(onCPU("compact", 1e7, 1), versus{{"loop", 4}, {"numpy", 0}}),
		against(onCPU("query6", 1e7, 1), versus{{"loop", 4}, {"numpy", 0}}),
		against(onCPU("running-sum", 1e7, 1), versus{{"loop", 1.5}, {"numpy", 0}}),
		against(onCPU("histogram", 1e7, 1), versus{{"loop", 1}, {"numpy", 0}}),
		against(onCPU("sort", 1e7, 1), versus{{"loop", 5}, {"numpy", 0}}),
		against(onCPU("eml", 1e5, 1), versus{{"loop", 15}}),
		withAVX2(onCPU("sum", 1e5, 1), onCPU("chain", 1e5, 1), onCPU("explog", 1e5, 1), onCPU("black-scholes", 1e5, 1)),
		cpuTypeTargets(cores),
	)
}

func cpuTypeTargets(cores int) []target {
	sum, expLog := onCPU("sum-float64", 1e5, 1), onCPU("explog-float64", 1e5, 1)
	gamma, structs, columns := onCPU("gamma", 1e7, 1), onCPU("trades", 1e6, 1), onCPU("trades-zipped", 1e6, 1)
	return slices.Concat(
		against(sum, versus{{"loop", 6}, {"numpy", 0}}),
		against(expLog, versus{{"loop", 8}, {"numpy", 2}}),
		against(onCPU("matmul-float64", 1024, cores), versus{{"numpy", 0.8}, {"gonum", 0}}),
		against(gamma, versus{{"loop", 10}, {"table", 0}}),
		against(structs, versus{{"loop", 2}, {"branchless", 0}}),
		against(columns, versus{{"loop", 5}, {"branchless", 0}}),
		withAVX2(sum, expLog, gamma, structs, columns),
	)
}

// keptOnGPU returns what makes the cases whose data is kept on the GPU.
func keptOnGPU(cores int) func(name string, n int) measure.Case {
	return func(name string, n int) measure.Case {
		return measure.Case{Workload: name, N: n, Runner: "gpu", Threads: cores}
	}
}

func torch(speedup float64) versus { return versus{{"torch", speedup}} }

func gpuTargets(cores int) []target {
	on := keptOnGPU(cores)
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
	for _, sums := range rowAndColumnSums(on) {
		all = append(all, againstTorch(sums, torch(1))...)
	}
	return slices.Concat(all,
		againstTorch(on("nearest-narrow", 1<<22), versus{{"torch", 0}, {"torch-addmm", 4}}),
		againstTorch(on("density", 1e5), torch(10)),
		againstTorch(on("entropy", 4096), torch(3)),
		againstTorch(on("eml", 1<<24), torch(10)),
		gpuTypeTargets(cores),
	)
}

func gpuTypeTargets(cores int) []target {
	const gib = 1 << 30
	on := keptOnGPU(cores)
	singles, bytes, halves := on("sum", gib/4), on("byte-sum", gib), on("half-sum", gib/2)
	bodies := on("n-body", 1<<15)
	forms := []measure.Case{
		onRunner(bodies, "torch"), onRunner(bodies, "torch-compile"), onRunner(bodies, "torch-axes-compile"),
	}
	return slices.Concat(
		againstTorch(on("sum-float64", gib/8), torch(1)),
		againstTorch(on("explog-float64", gib/8), torch(1)),
		againstTorch(on("sum-int64", gib/8), torch(1)),
		againstTorch(bytes, torch(0)),
		beside(bytes, singles, 1/1.25),
		againstTorch(halves, torch(0)),
		beside(halves, singles, 1/1.25),
		against(on("sort-int64", 1<<26), torch(0.8)),
		against(on("sort-float64", 1<<26), torch(0.8)),
		[]target{{ours: bodies, peers: forms, speedup: 2, onePass: true}},
	)
}

// vulkanTargets are those that only Vulkan can reach. Each is timed on wgpu too.
func vulkanTargets(cores int) (all []target) {
	on := func(name string, n int) measure.Case { return onRunner(keptOnGPU(cores)(name, n), "vulkan") }
	add := func(targets []target) {
		all = slices.Concat(all, targets, against(targets[0].ours, versus{{"wgpu", 0}}))
	}
	streaming := func(ours measure.Case, bytesEach float64) []target {
		targets := againstTorch(ours, torch(1.05))
		targets[0].traffic = bytesEach * float64(ours.N)
		return targets
	}
	fromHost := on("sum", 1<<28)
	fromHost.Host = true
	add(against(on("sum", 1024), torch(1.5)))
	add(streaming(on("sum", 1<<28), 4))
	add(streaming(on("explog", 1<<28), 4))
	add(streaming(on("black-scholes", 1<<26), 16))
	for _, sums := range rowAndColumnSums(on) {
		add(againstTorch(sums, torch(1)))
	}
	add(againstTorch(on("running-sum", 1<<28), torch(1.25)))
	add(againstTorch(on("compact", 1<<28), torch(3)))
	add(againstTorch(on("argsort", 1<<26), torch(1.1)))
	add(against(fromHost, torch(5)))
	firstCall := against(on("new-expression", 1024), versus{{"wgpu", 0}})
	firstCall[0].mostSeconds = 30e-3
	return append(all, firstCall...)
}

func rowAndColumnSums(on func(name string, n int) measure.Case) (cases []measure.Case) {
	for _, shape := range []measure.Case{on("tall", 1<<20), on("wide", 1<<20), on("narrow", 1<<24)} {
		cases = append(cases, on("row-sums-"+shape.Workload, shape.N), on("column-sums-"+shape.Workload, shape.N))
	}
	return cases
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
		lines += fmt.Sprintf("%s\t%d\t%s\t%s\t%s\t%s\t%s\t", t.ours.Workload, t.ours.N, report.Label(t.ours),
			report.Duration(ours.Median), name, report.Duration(peer.Median), t.verdict(ours, peer))
		if t.showsAccuracy && ours.Timed() {
			lines += accuracies(ours, peer)
		}
		lines += "\n"
	}
	if _, err := io.WriteString(table, lines); err != nil {
		return err
	}
	return table.Flush()
}

// accuracies gives our figure, and then the peer's.
func accuracies(ours, peer measure.Result) string {
	name, figure := "error", func(r measure.Result) string { return fmt.Sprintf("%.1e", r.Error) }
	if ours.Indices > 0 {
		name = fmt.Sprintf("of %d indices, wrong", ours.Indices)
		figure = func(r measure.Result) string { return fmt.Sprintf("%.2g%%", float64(100*r.Wrong)/float64(r.Indices)) }
	}
	if !peer.Timed() {
		return name + " " + figure(ours)
	}
	return name + " " + figure(ours) + " against " + figure(peer)
}

// fastestPeer returns the first peer, with no time, if none was timed.
func (t target) fastestPeer(found map[measure.Case]measure.Result) measure.Result {
	peers := []measure.Result{{Case: t.peers[0]}}
	for _, c := range t.peers {
		peers = append(peers, found[c])
	}
	return fastest(peers)
}

// fastest returns the first of some results if none has a time, and the zero Result of none.
func fastest(results []measure.Result) (best measure.Result) {
	for k, r := range results {
		if k == 0 || r.Timed() && (!best.Timed() || r.Median < best.Median) {
			best = r
		}
	}
	return best
}

// verdict returns the last three columns of a row.
func (t target) verdict(ours, peer measure.Result) string {
	speed, goal := "", fmt.Sprintf("%.2f×", t.speedup)
	if ours.Timed() && peer.Timed() {
		speed = fmt.Sprintf("%.2f×", peer.Median/ours.Median)
	}
	switch {
	case ours.Timed() && t.mostSeconds > 0:
		goal = report.Duration(t.mostSeconds)
	case speed == "":
		return "\t\tnot measured"
	case t.speedup == 0:
		return speed + "\t\t"
	}
	word := "met"
	if peer.Median/ours.Median < t.speedup || t.breaksALimit(ours) {
		word = "SHORT"
	}
	if t.mostHeld > 0 {
		word += fmt.Sprintf(", holding %d MiB", ours.Extra>>20)
	}
	if t.allocatesNothing {
		word += fmt.Sprintf(", with %d allocations", ours.Allocations)
	}
	if t.onePass {
		word += fmt.Sprintf(", passes: %d", ours.Kernels)
	}
	if rate := t.traffic / ours.Median / 1e9; rate > 0 {
		word += fmt.Sprintf(", %.0f GB/s", rate)
		if t.cardBandwidth > 0 {
			word += fmt.Sprintf(", %.0f%% of the card's", 100*rate/t.cardBandwidth)
		}
	}
	return speed + "\t" + goal + "\t" + word
}

func (t target) breaksALimit(ours measure.Result) bool {
	return t.allocatesNothing && ours.Allocations > 0 || t.onePass && ours.Kernels != 1 ||
		t.mostSeconds > 0 && ours.Median > t.mostSeconds || t.mostHeld > 0 && ours.Extra >= t.mostHeld
}
