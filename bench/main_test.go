package main

import (
	"context"
	"errors"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/millrace-go/millrace/bench/internal/measure"
	"github.com/millrace-go/millrace/bench/internal/report"
	"github.com/millrace-go/millrace/bench/internal/workload"
)

func bench(t *testing.T, args ...string) (string, error) {
	var out strings.Builder
	err := run(t.Context(), append([]string{"-time", "1ms"}, args...), &out, io.Discard)
	return out.String(), err
}

func TestEveryWorkloadGivesTheRightAnswer(t *testing.T) {
	file := filepath.Join(t.TempDir(), "results.json")
	if out, err := bench(t, "-workloads", "all", "-n", "37", "-backends", "cpu,loop", "-json", file); err != nil {
		t.Fatal(err, out)
	}
	results, err := report.Load[[]measure.Result](file)
	want := len(workload.All()) + 1
	for _, w := range workload.All() {
		if w.Loop != nil {
			want++
		}
	}
	if err != nil || len(results) != want {
		t.Errorf("got %d results and the error %v, want %d", len(results), err, want)
	}
}

func TestAnInterruptedRunReportsWhatItHasMeasured(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	args := []string{"-time", "1ms", "-workloads", "sum,explog,sort", "-n", "37", "-backends", "cpu,numpy"}
	var out strings.Builder
	if err := run(ctx, args, &out, interrupter{"explog", cancel}); !errors.Is(err, context.Canceled) {
		t.Errorf("the error is %v", err)
	}
	got := strings.Join(strings.Fields(out.String()), " ")
	for _, want := range []string{
		"sum 37 cpu",
		"FAILED: explog, n = 37, on cpu: the run was interrupted",
		"skipped cpu: the run was interrupted",
		"skipped numpy: the run was interrupted",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("there is no %q in\n%s", want, &out)
		}
	}
}

func TestAWrongAnswerIsRefused(t *testing.T) {
	w := workload.Named("sum")
	want := w.Want(w.Data(1000, workload.Data{}))
	right := want.Probes[0].Want
	for value, isRight := range map[float64]bool{right: true, right * 1.0001: false} {
		if err := want.Check(want.Sample(workload.List[float64]{value}), want.Own); (err == nil) != isRight {
			t.Errorf("%v for %v gives %v", value, right, err)
		}
	}
}

func TestOutputs(t *testing.T) {
	charts := t.TempDir()
	for want, args := range map[string][]string{
		"BenchmarkFlow/work=sum/n=1024/on=cpu/threads=1": {
			"-workloads", "sum", "-n", "2^10", "-threads", "1", "-format", "bench",
		},
		"skipped numpy": {
			"-workloads", "sum", "-n", "10,100,1e3", "-peers", "-python", "no-such-python",
			"-svg", charts, "-backends", "cpu,loop",
		},
		"expr      100 ": {"-expr", "sin(x) * f32(i)", "-n", "100"},
	} {
		out, err := bench(t, append([]string{"-backends", "cpu"}, args...)...)
		if err != nil || !strings.Contains(out, want) {
			t.Errorf("%v gives the error %v and\n%s", args, err, out)
		}
	}
	if files, _ := filepath.Glob(charts + "/*.svg"); len(files) != 2 {
		t.Errorf("the charts are %v", files)
	}
}

func TestTargetsAreJudged(t *testing.T) {
	ours := measure.Case{Workload: "sum", N: 1, Runner: "gpu"}
	targets := againstTorch(ours, versus{{"torch", 2}})
	targets[0].allocatesNothing = true
	for _, c := range []struct {
		want            string
		eager, compiled float64
		allocations     int
	}{
		{"torch 3 s 3.00× 2.00× met", 3, 4, 0},
		{"torch 3 s 3.00× 2.00× met", 3, 0, 0},
		{"torch-compile 1.5 s 1.50× 2.00× SHORT", 3, 1.5, 0},
		{"SHORT, with 2 allocations", 3, 4, 2},
		{"not measured", 0, 0, 0},
	} {
		results := []measure.Result{{Case: ours, Median: 1, Runs: 1, Allocations: c.allocations}}
		for runner, seconds := range map[string]float64{"torch": c.eager, "torch-compile": c.compiled} {
			if seconds > 0 {
				results = append(results, measure.Result{Case: onRunner(ours, runner), Median: seconds, Runs: 1})
			}
		}
		var out strings.Builder
		err := printTargets(&out, targets, results)
		if got := strings.Join(strings.Fields(out.String()), " "); err != nil || !strings.Contains(got, c.want) {
			t.Errorf("got %q and %v, want %q", got, err, c.want)
		}
	}
}

func TestPassesAreJudged(t *testing.T) {
	peer := measure.Result{Median: 3, Runs: 1}
	for kernels, want := range map[int]string{1: "met, passes: 1", 3: "SHORT, passes: 3"} {
		ours := measure.Result{Median: 1, Runs: 1, Kernels: kernels}
		if got := (target{speedup: 2, onePass: true}).verdict(ours, peer); !strings.HasSuffix(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTimeAndMemoryAreJudged(t *testing.T) {
	ours, peer := measure.Result{Median: 2e-3, Runs: 1, Extra: 3 << 20}, measure.Result{Median: 1, Runs: 1}
	for want, got := range map[string]string{
		"3 ms\tmet":            target{mostSeconds: 3e-3}.verdict(ours, measure.Result{}),
		"500.00×\t1 ms\tSHORT": target{mostSeconds: 1e-3}.verdict(ours, peer),
		"met, holding 3 MiB":   target{speedup: 2, mostHeld: 4 << 20}.verdict(ours, peer),
		"SHORT, holding 3 MiB": target{speedup: 2, mostHeld: 2 << 20}.verdict(ours, peer),
	} {
		if !strings.HasSuffix(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestEveryTargetCanBeMeasured(t *testing.T) {
	for list, define := range targetLists {
		for _, c := range casesOf(define(2), true) {
			w := workload.Named(c.Workload)
			if err := w.CheckSize(c.N); err != nil {
				t.Errorf("%s: %v", list, err)
			}
			known := slices.Concat(measure.Peers, measure.GPURunners, []string{"cpu", "cpu-avx2", "loop"})
			if !slices.Contains(known, c.Runner) && w.Libraries[c.Runner] == nil {
				t.Errorf("%s: %s has no runner %s", list, w.Name, c.Runner)
			}
		}
	}
}

func TestSizesShrinkWhereMemoryIsShort(t *testing.T) {
	for room, want := range map[int]int{8000: 1000, 7999: 500, 2000: 250, 0: 1} {
		if got := shrunk(onCPU("sum-float64", 1000, 1), func(bytes int) bool { return bytes <= room }); got.N != want {
			t.Errorf("%d bytes have room for %d values, want %d", room, got.N, want)
		}
	}
}

func TestPolarsAndDuckDBGiveTheRightAnswers(t *testing.T) {
	python := pythonWithNumPy(t)
	if err := exec.Command(python, "-c", "import duckdb, polars").Run(); err != nil {
		t.Skipf("%s lacks DuckDB or Polars; name another in MILLRACE_PYTHON", python)
	}
	out, err := bench(t, "-workloads", "query1,few-groups-int64", "-n", "500", "-threads", "1", "-python", python,
		"-backends", strings.Join(measure.TablePeers, ","), "-format", "bench")
	if timed := strings.Count(out, "/n=500/"); err != nil || timed != 2*len(measure.TablePeers) {
		t.Errorf("got the error %v and\n%s", err, out)
	}
}

func TestBadFlags(t *testing.T) {
	for want, args := range map[string][]string{
		"no workload": {"-workloads", "x"}, "whole number": {"-n", "1.5"},
		"no format": {"-format", "x"}, "no trial": {"-trials", "x"},
		"write pow": {"-expr", "x ** 2"}, "takes sizes": {"-workloads", "matmul", "-n", "1e6"},
		"targets are": {"-targets", "x"},
	} {
		if _, err := bench(t, args...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v gives the error %v", args, err)
		}
	}
}
