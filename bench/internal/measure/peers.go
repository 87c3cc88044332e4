package measure

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/millrace-go/millrace/bench/internal/workload"
	"github.com/millrace-go/millrace/bench/peers"
)

// CPUPeers and GPUPeers are the runners that are written in Python, and Peers is all of them.
var (
	CPUPeers = []string{"numpy", "numexpr", "numba", "sklearn", "sklearn-elkan", "faiss", "faiss-shards"}
	GPUPeers = []string{
		"torch", "torch-compile", "torch-tf32", "torch-addmm", "torch-addmm-compile", "torch-addmm-tf32",
		"torch-axes-compile", "cupy",
	}
	Peers = slices.Concat(CPUPeers, GPUPeers)
)

// NoForm is why a peer skips a workload that it has no version of.
const NoForm = "it has no form of this workload"

// request and reply are the lines that peers/main.py reads and writes.
type request struct {
	Case
	Inputs []workload.Input `json:"inputs"`
	Places []int            `json:"places"`
	Time   float64          `json:"time"`
}

type reply struct {
	On, Skipped, Failed string
	First               float64
	Seconds             []float64
	workload.Sample
}

// runPeers fills in results from one Python process, which makes the same inputs by itself.
func (m *Meter) runPeers(ctx context.Context, results []*Result) {
	if len(results) == 0 {
		return
	}
	done := 0
	err := m.python(ctx, results, func(got reply) {
		r := results[done]
		r.On, r.Skipped, r.Failed, r.First = got.On, got.Skipped, got.Failed, got.First
		if want := m.reference(r.Case); len(got.Seconds) > 0 {
			r.summarise(got.Seconds)
			if err := r.judge(got.Sample, want, want.Peer); err != nil {
				r.Failed = err.Error()
			}
		}
		if done++; done < len(results) {
			m.Progress(done, len(results), results[done].Case)
		}
	})
	for _, r := range results[done:] {
		r.Skipped = fmt.Sprintf("%s did not run the peers: %v", m.Python, err)
	}
}

func (m *Meter) python(ctx context.Context, results []*Result, each func(reply)) error {
	folder, err := os.MkdirTemp("", "millrace-peers")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder) //nolint:errcheck // nothing can be done about it
	if err := os.CopyFS(folder, peers.Files); err != nil {
		return err
	}
	var requests, complaints bytes.Buffer
	for _, r := range results {
		ask := request{r.Case, m.workload(r.Workload).Inputs(r.N), m.reference(r.Case).Places(), m.Time.Seconds()}
		if err := json.NewEncoder(&requests).Encode(ask); err != nil {
			return err
		}
	}
	command := exec.CommandContext(ctx, m.Python, filepath.Join(folder, "main.py"))
	// These two make OpenBLAS pick a slower kernel than the processor has.
	command.Env = slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "OPENBLAS_CORETYPE=") || strings.HasPrefix(v, "OPENBLAS_L2_SIZE=")
	})
	command.Stdin, command.Stderr = &requests, &complaints
	out, err := command.StdoutPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		return err
	}
	for decoder := json.NewDecoder(out); err == nil && decoder.More(); {
		var got reply
		if err = decoder.Decode(&got); err == nil {
			each(got)
		}
	}
	if err = cmp.Or(command.Wait(), err); err != nil {
		text := complaints.String()
		return fmt.Errorf("%w: %s", err, text[max(len(text)-300, 0):])
	}
	return nil
}
