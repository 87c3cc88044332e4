package measure

import (
	"context"
	"slices"
)

// CPUPeers, TablePeers and GPUPeers are the runners that are written in Python, and Peers is all of them.
var (
	CPUPeers   = []string{"numpy", "numexpr", "numba", "sklearn", "sklearn-elkan", "faiss", "faiss-shards"}
	TablePeers = []string{"polars", "polars-streaming", "duckdb"}
	GPUPeers   = []string{
		"torch", "torch-compile", "torch-tf32", "torch-addmm", "torch-addmm-compile", "torch-addmm-tf32",
		"torch-axes-compile", "cupy",
	}
	Peers = slices.Concat(CPUPeers, TablePeers, GPUPeers, SurveyCPUPeers, []string{"torch-cpu-compile"})
)

// NoForm is why a peer skips a workload that it has no version of.
const NoForm = "it has no form of this workload"

func (m *Meter) request(c Case) request {
	w := m.workload(c.Workload)
	return request{
		Case: c, Inputs: w.Inputs(c.N), Time: m.Time.Seconds(), Form: w.Form, Shape: w.Shape, OnGPU: c.OnGPU(),
	}
}

// peer fills in a result from Python, which makes the same inputs by itself.
func (m *Meter) peer(ctx context.Context, r *Result) {
	ctx, cancel := m.limited(ctx)
	defer cancel()
	ask, want := m.request(r.Case), m.reference(r.Case)
	ask.Places = want.Places()
	got, hasFailed := m.mishaps[r.Case]
	if !hasFailed {
		got = m.interpreterFor(r.Workload).ask(ctx, ask)
	}
	r.On, r.Skipped, r.Failed, r.First = got.On, got.Skipped, got.Failed, got.First
	if len(got.Seconds) == 0 {
		return
	}
	m.summarise(r, got.Seconds)
	if err := r.judge(got.Sample, want, want.Peer); err != nil {
		r.Failed = err.Error()
	}
}

// interpreterFor returns the process that has prepared a workload, or else the first.
func (m *Meter) interpreterFor(name string) *interpreter {
	if p := m.preparedBy[name]; p != nil {
		return p
	}
	if len(m.interpreters) == 0 {
		m.interpreters = append(m.interpreters, &interpreter{program: m.Python})
	}
	return m.interpreters[0]
}
