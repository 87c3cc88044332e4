package main

import (
	"io"
	"path/filepath"
	"strings"
	"testing"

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
	results, err := report.Load(file)
	if want := 2*len(workload.All()) + 1; err != nil || len(results) != want {
		t.Errorf("got %d results and the error %v, want %d", len(results), err, want)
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
		"BenchmarkFlow/work=sum/n=1024/on=cpu/threads=1": {"-workloads", "sum", "-n", "2^10", "-threads", "1", "-format", "bench"},
		"skipped numpy":  {"-workloads", "sum", "-n", "10,100,1e3", "-peers", "-python", "no-such-python", "-svg", charts, "-backends", "cpu,loop"},
		"expr      100 ": {"-expr", "sin(x) * f32(i)", "-n", "100"},
	} {
		if out, err := bench(t, append([]string{"-backends", "cpu"}, args...)...); err != nil || !strings.Contains(out, want) {
			t.Errorf("%v gives the error %v and\n%s", args, err, out)
		}
	}
	if files, _ := filepath.Glob(charts + "/*.svg"); len(files) != 2 {
		t.Errorf("the charts are %v", files)
	}
}

func TestBadFlags(t *testing.T) {
	for want, args := range map[string][]string{
		"no workload": {"-workloads", "x"}, "whole number": {"-n", "1.5"}, "no format": {"-format", "x"}, "no trial": {"-trials", "x"},
		"write pow": {"-expr", "x ** 2"}, "takes sizes": {"-workloads", "matmul", "-n", "1e6"}, "cpu or gpu": {"-targets", "x"},
	} {
		if _, err := bench(t, args...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v gives the error %v", args, err)
		}
	}
}
