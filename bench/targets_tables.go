package main

import (
	"slices"

	"github.com/millrace-go/millrace/bench/internal/measure"
	"github.com/millrace-go/millrace/bench/internal/workload"
	"github.com/millrace-go/millrace/internal/scratch"
)

// The targets for tables, and for data that comes from Arrow, NumPy's files and gonum.

func tableTargets(cores int) []target {
	return slices.Concat(tableCPUTargets(cores), tableGPUTargets(cores), interopTargets(cores))
}

// fitting halves the size of a case until this machine has room for some copies of its inputs, which peers make.
func fitting(c measure.Case) measure.Case {
	const copies, wordBytes = 5, 4
	return shrunk(c, func(bytes int) bool { return scratch.Check(bytes/wordBytes*copies) == nil })
}

func shrunk(c measure.Case, fits func(bytes int) bool) measure.Case {
	for c.N > 1 && !fits(workload.Named(c.Workload).InputBytes(c.N)) {
		c.N /= 2
	}
	return c
}

func tableCPUTargets(cores int) []target {
	query := fitting(onCPU("query1", 6e7, cores))
	all := slices.Concat(againstFastest(query, 2, measure.TablePeers...), againstLoop(query, 0))
	names := []string{"few-groups-float64", "few-groups-int64", "many-groups-float64", "many-groups-int64"}
	for _, name := range names {
		sums := fitting(onCPU(name, 1e7, cores))
		all = slices.Concat(all, againstFastest(sums, 1, measure.TablePeers...), againstLoop(sums, 3))
	}
	return all
}

// againstLoop gives the Go loop the one thread that it has.
func againstLoop(ours measure.Case, speedup float64) []target {
	return beside(ours, onRunner(onCPU(ours.Workload, ours.N, 1), "loop"), speedup)
}

func tableGPUTargets(cores int) []target {
	on := func(name string, n int) measure.Case { return fitting(keptOnGPU(cores)(name, n)) }
	return slices.Concat(
		against(on("few-groups", 1<<26), torch(1.5)),
		against(on("many-groups", 1<<26), torch(1.5)),
		against(on("search-sorted", 1<<26), torch(1)),
		against(on("unique", 1<<26), torch(1)),
		againstTorch(on("normal-sum", 1<<28), torch(2)),
	)
}

func interopTargets(cores int) []target {
	column, file := fitting(onCPU("arrow-sum", 1e7, cores)), fitting(onCPU("npy-sum", 1<<26, cores))
	reading := onCPU("npy-count", file.N, cores)
	neverBehind := func(name string, sizes ...int) (targets []target) {
		for _, n := range sizes {
			targets = append(targets, against(onCPU(name, n, cores), versus{{"gonum", 0.9}})...)
		}
		return targets
	}
	return slices.Concat(
		beside(column, onCPU("sum", column.N, cores), 1/1.1),
		beside(file, onRunner(reading, "read-buffer"), 1/1.2),
		beside(file, onRunner(reading, "read-file"), 1/1.2),
		against(onCPU("dense-mul", 1024, cores), versus{{"gonum", 8}}),
		neverBehind("dense-mul", 2, 32, 40, 256),
		neverBehind("dense-mul-transposed", 2, 32, 40, 256),
		neverBehind("dense-mul-thin", 256, 8192),
		neverBehind("dense-mul-flat", 256, 8192),
		neverBehind("dense-mul-deep", 256, 8192),
		neverBehind("dense-mul-shallow", 64, 256, 2048),
	)
}
