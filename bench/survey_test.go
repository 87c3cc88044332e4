package main

import (
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/millrace-go/millrace/bench/internal/measure"
	"github.com/millrace-go/millrace/bench/internal/report"
	"github.com/millrace-go/millrace/bench/internal/workload"
)

// pythonWithNumPy returns the interpreter that MILLRACE_PYTHON names, or python3.
func pythonWithNumPy(t *testing.T) string {
	python := os.Getenv("MILLRACE_PYTHON")
	if python == "" {
		python = "python3"
	}
	if err := exec.Command(python, "-c", "import numpy, threadpoolctl").Run(); err != nil {
		if os.Getenv("CI") != "" {
			t.Fatalf("%s lacks NumPy or threadpoolctl: %v", python, err)
		}
		t.Skipf("%s lacks NumPy or threadpoolctl; name another in MILLRACE_PYTHON", python)
	}
	return python
}

func smallSurvey(t *testing.T, args ...string) (found findings, text, file string) {
	t.Helper()
	file = filepath.Join(t.TempDir(), "survey.json")
	common := []string{"-survey", "-backends", "cpu", "-threads", "1", "-n", "3001", "-time", "1us", "-json", file}
	text, err := bench(t, append(common, args...)...)
	if err != nil {
		t.Fatal(err, text)
	}
	if found, err = report.Load[findings](file); err != nil {
		t.Fatal(err)
	}
	return found, text, file
}

func TestTheSurveyAgreesWithNumPy(t *testing.T) {
	found, _, _ := smallSurvey(t, "-python", pythonWithNumPy(t), "-against", "numpy", "-shape", "trees=3,width=37")
	checked := 0
	for _, r := range found.Rows {
		if answer := found.Answers[r.Ours.Workload]; len(answer.Probes) > 0 {
			checked++
		} else if answer.Unknown && answer.Lacking != "numpy has no form of it" {
			t.Errorf("%s: %s", r.Ours.Workload, answer.Lacking)
		}
		for _, peer := range r.Peers {
			if peer.Failed != "" {
				t.Errorf("%s, by %s: %s", peer.Workload, peer.Runner, peer.Failed)
			}
		}
	}
	if len(found.Rows) != found.Planned || checked < 9*found.Planned/10 {
		t.Errorf("of %d rows, %d ran and %d were checked", found.Planned, len(found.Rows), checked)
	}
}

func TestASavedSurveyLendsItsPeersAndAnswers(t *testing.T) {
	found, _, file := smallSurvey(t, "-python", pythonWithNumPy(t), "-against", "numpy", "-workloads", "relu")
	_, text, _ := smallSurvey(t, "-peers=false", "-against", "numpy", "-workloads", "relu", "-compare", file)
	if !strings.Contains(text, "1 speeds, each") || !strings.Contains(text, "against before") ||
		strings.Contains(text, "unchecked") {
		t.Errorf("got\n%s", text)
	}

	found.Answers["relu/n=3001"].Probes[7].Want += 0.01
	if err := report.Save(file, found); err != nil {
		t.Fatal(err)
	}
	text, err := bench(t, "-survey", "-backends", "cpu", "-n", "3001", "-peers=false",
		"-workloads", "relu,tanh", "-compare", file)
	if err == nil || !strings.Contains(text, "FAILED: wrong answer") || !strings.Contains(text, "2 of 2 rows") {
		t.Errorf("a wrong answer gives the error %v and\n%s", err, text)
	}
}

func TestASurveyGoesOnWithoutItsPeers(t *testing.T) {
	for python, want := range map[string]string{"no-such-python": "did not run the peers", "false": "numpy failed"} {
		found, text, _ := smallSurvey(t, "-python", python, "-against", "numpy", "-workloads", "relu,tanh")
		if len(found.Rows) != 2 || !strings.Contains(text, "unchecked") || !strings.Contains(text, want) {
			t.Errorf("with %s, got\n%s", python, text)
		}
	}
}

// interrupter cancels when the progress line names something.
type interrupter struct {
	at     string
	cancel func()
}

func (i interrupter) Write(line []byte) (int, error) {
	if strings.Contains(string(line), i.at) {
		i.cancel()
	}
	return len(line), nil
}

func TestAnInterruptedSurveyKeepsItsRows(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	file := filepath.Join(t.TempDir(), "survey.json")
	args := []string{"-survey", "-backends", "cpu", "-peers=false", "-workloads", "relu,tanh,adam", "-json", file}
	if err := run(ctx, args, io.Discard, interrupter{"adam", cancel}); err == nil {
		t.Error("there is no error")
	}
	if text, err := bench(t, "-survey", "-from", file); err != nil || !strings.Contains(text, "2 of 3 rows") {
		t.Errorf("got the error %v and\n%s", err, text)
	}
}

func TestASurveyIsSummarised(t *testing.T) {
	timed := func(runner string, seconds float64) measure.Result {
		c := measure.Case{Workload: "w/n=1", Runner: runner}
		return measure.Result{Case: c, Median: seconds, First: seconds, Runs: 1}
	}
	wrong := timed("torch-compile", 0.001)
	wrong.Failed = "wrong answer"
	found := findings{Rows: []row{
		{Ours: timed("vulkan", 0.01), Peers: []measure.Result{timed("torch", 5)}},
		{Ours: timed("vulkan", 1), Peers: []measure.Result{timed("torch", 3), timed("torch-compile", 0.4)}},
		{Ours: timed("vulkan", 0.1), Peers: []measure.Result{timed("torch", 0.2), wrong}},
		{Ours: timed("vulkan", 0.1), Peers: []measure.Result{timed("torch", 1)}, Target: 20},
	}}
	var out strings.Builder
	if err := found.print(&out, findings{}); err != nil {
		t.Fatal(err)
	}
	got := strings.Join(strings.Fields(out.String()), " ")
	for _, want := range []string{
		"geometric mean of 3 speeds, each at most 10× 2× 1.5× met", // the cube root of 10 × 0.4 × 2
		"rows under 0.9× 1 0 SHORT",
		"worst on vulkan shape time first call peer time speed w n=1 1 s 1 s torch-compile 400 ms 0.4×",
		"torch-compile failed: wrong answer",
		"1 s 500 ms SHORT, with 1 rows above it",
		"10.00× 20.00× SHORT",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("%q is not in\n%s", want, &out)
		}
	}
}

func TestNeighboursShareTheirOtherSizes(t *testing.T) {
	o, _ := parse([]string{"-survey", "-backends", "cpu", "-workloads", "min-by,new-trees"}, io.Discard)
	plan, err := o.planSurvey()
	if err != nil {
		t.Fatal(err)
	}
	pairs := slices.DeleteFunc(plan.targets, func(t target) bool { return t.speedup == 0 })
	for _, pair := range pairs {
		_, ours := workload.Describe(pair.ours.Workload)
		if _, other := workload.Describe(pair.peers[0].Workload); ours != other || pair.ours.Threads != 1 {
			t.Errorf("%v stands beside %v", pair.ours, pair.peers[0])
		}
	}
	if len(pairs) != 4 {
		t.Errorf("there are %d pairs", len(pairs))
	}
}

func TestBadSurveyFlags(t *testing.T) {
	for want, args := range map[string][]string{
		"no workload":     {"-workloads", "x"},
		"has a size":      {"-shape", "x=1"},
		"whole number":    {"-shape", "cols=a"},
		"peers of":        {"-against", "x"},
		"at least 1":      {"-draws", "0"},
		"reading results": {"-compare", "no-such-file"},
	} {
		if _, err := bench(t, append(args, "-survey")...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v gives the error %v", args, err)
		}
	}
}
