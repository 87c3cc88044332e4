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
	"time"

	"github.com/millrace-go/millrace/bench/internal/workload"
	"github.com/millrace-go/millrace/bench/peers"
)

// request and reply are the lines that peers/main.py reads and writes.
type request struct {
	Case
	Inputs []workload.Input `json:"inputs"`
	Places []int            `json:"places"`
	Time   float64          `json:"time"`
	// Form and Shape are set in a survey. There Task can ask for less than a measurement.
	Form  string         `json:"form"`
	Shape workload.Shape `json:"shape"`
	Task  string         `json:"task"`
	OnGPU bool           `json:"on_gpu"`
}

type reply struct {
	On, Skipped, Failed string
	First               float64
	Seconds             []float64
	workload.Sample
	Probes []workload.Probe
}

// interpreter is a Python process that answers requests. It starts with the first, and anew after it has died.
type interpreter struct {
	program     string
	environment []string

	folder     string
	command    *exec.Cmd
	requests   *json.Encoder
	replies    *json.Decoder
	complaints bytes.Buffer
	// polarsThreads is how many the process has given to Polars, which keeps them for good, or else 0.
	polarsThreads int
}

func (p *interpreter) start() (err error) {
	if p.folder, err = os.MkdirTemp("", "millrace-peers"); err != nil {
		return err
	}
	if err := os.CopyFS(p.folder, peers.Files); err != nil {
		return err
	}
	command := exec.Command(p.program, filepath.Join(p.folder, "main.py"))
	// These two make OpenBLAS pick a slower kernel than the processor has.
	command.Env = slices.DeleteFunc(append(os.Environ(), p.environment...), func(v string) bool {
		return strings.HasPrefix(v, "OPENBLAS_CORETYPE=") || strings.HasPrefix(v, "OPENBLAS_L2_SIZE=")
	})
	p.complaints.Reset()
	command.Stderr, command.WaitDelay = &p.complaints, time.Second
	in, inErr := command.StdinPipe()
	out, outErr := command.StdoutPipe()
	if err := cmp.Or(inErr, outErr, command.Start()); err != nil {
		return err
	}
	p.command, p.requests, p.replies = command, json.NewEncoder(in), json.NewDecoder(out)
	return nil
}

// ask always gives a reply, which says so if the process did not start, died or outlasted ctx.
func (p *interpreter) ask(ctx context.Context, question request) (got reply) {
	if strings.HasPrefix(question.Runner, "polars") {
		if p.polarsThreads != 0 && p.polarsThreads != question.Threads {
			p.stop()
		}
		p.polarsThreads = question.Threads
	}
	if p.command == nil {
		if err := p.start(); err != nil {
			p.stop()
			return reply{Skipped: fmt.Sprintf("%s did not run the peers: %v", p.program, err)}
		}
	}
	process := p.command.Process
	defer context.AfterFunc(ctx, func() { _ = process.Kill() })()
	err := p.requests.Encode(question)
	if err == nil {
		err = p.replies.Decode(&got)
	}
	if err = cmp.Or(context.Cause(ctx), err); err != nil {
		p.stop()
		text := p.complaints.String()
		return reply{Failed: fmt.Sprintf("%s ended: %v %s", p.program, err, text[max(len(text)-300, 0):])}
	}
	if strings.Contains(got.Failed, "CUDA error") { // after which every call fails
		p.stop()
	}
	return got
}

func (p *interpreter) stop() {
	if p.command != nil {
		_ = p.command.Process.Kill()
		_ = p.command.Wait() // which tells of the kill
	}
	_ = os.RemoveAll(p.folder)
	p.command, p.folder = nil, ""
}
