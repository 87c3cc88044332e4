package main

import (
	"slices"

	"github.com/millrace-go/millrace/bench/internal/measure"
	"github.com/millrace-go/millrace/bench/internal/workload"
)

// The targets for products, searches and k-means. Rows that share their data follow each other.

// dataForms end the names of the workloads on uniform and on clustered data.
var dataForms = []string{"", "-clustered"}

func matrixTargets(cores int) []target {
	return slices.Concat(matrixGPUTargets(cores), matrixHardTargets(cores), matrixCPUTargets(cores))
}

func withAccuracy(targets []target) []target {
	for k := range targets {
		targets[k].showsAccuracy = true
	}
	return targets
}

// againstFastest is a target beside the fastest of some runners.
func againstFastest(ours measure.Case, speedup float64, runners ...string) []target {
	var peers []measure.Case
	for _, runner := range runners {
		peers = append(peers, onRunner(ours, runner))
	}
	return []target{{ours: ours, peers: peers, speedup: speedup}}
}

func matrixGPUTargets(cores int) (all []target) {
	const points = 1 << 20
	for _, form := range dataForms {
		on := func(name string, n int) measure.Case { return keptOnGPU(cores)(name+form, n) }
		product := func(name string, n int, speedup float64) []target {
			return against(on(name, n), versus{{"torch", speedup}, {"torch-tf32", 0}})
		}
		ten := against(on("nearest-10", points), versus{{"torch-addmm", 15}, {"torch-addmm-tf32", 0}})
		ten[0].mostHeld = 1 << 30
		kMeans := against(on("kmeans", points), versus{{"torch-addmm", 0}, {"torch-addmm-tf32", 0}})
		kMeans[0].mostSeconds = 3e-3
		all = slices.Concat(all, withAccuracy(slices.Concat(
			product("matmul", 4096, 2),
			product("matmul", 2048, 1.3),
			product("matmul-ragged", 2048, 1.3),
			product("matmul-transposed", 2048, 1.3),
			againstTorch(on("nearest", points), versus{{"torch-addmm", 4}}),
			against(on("nearest", points), versus{{"torch-addmm-tf32", 0}}),
			ten,
		)), kMeans)
	}
	return all
}

// matrixHardTargets are beside wgpu, which has no matrix units and so takes the exact route.
func matrixHardTargets(cores int) (all []target) {
	for _, name := range slices.Concat(workload.HardForms("nearest"), workload.HardForms("nearest-10")) {
		ours := onRunner(keptOnGPU(cores)(name, 1<<20), "vulkan")
		all = append(all, against(ours, versus{{"wgpu", 1 / 1.5}})...)
	}
	return all
}

func matrixCPUTargets(cores int) (all []target) {
	for _, form := range dataForms {
		all = slices.Concat(all,
			withAccuracy(against(onCPU("matmul"+form, 1024, cores), versus{{"numpy", 1}})),
			againstFastest(onCPU("kmeans-narrow"+form, 200000, cores), 2, "sklearn", "sklearn-elkan"),
			withAccuracy(againstFastest(onCPU("nearest-10-few"+form, 200000, cores), 1.5, "faiss", "faiss-shards")),
		)
	}
	return all
}
