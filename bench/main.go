// Command bench shows what millrace gains on this machine. It times workloads on each
// backend beside a hand-written Go loop, and checks every answer before it shows a time.
//
//	go -C bench run .                              the main workloads
//	go -C bench run . -expr 'exp(-x * x)'          your own expression, and where the GPU overtakes the CPU
//	go -C bench run . -workloads sum,sort -n 1e7 -peers
//	go -C bench run . -targets cpu -peers          the project's speed targets
//	go -C bench run . -survey -seed 7              every operation, in random shapes, beside its fastest peer
package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/pprof"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/millrace-go/millrace/bench/internal/measure"
	"github.com/millrace-go/millrace/bench/internal/report"
	"github.com/millrace-go/millrace/bench/internal/trial"
	"github.com/millrace-go/millrace/bench/internal/workload"
)

type options struct {
	workloads, sizes, backends, threads string
	expr, targets, trials               string
	format, jsonFile, charts, redraw    string
	python, profile                     string
	peers, host, list, fastest          bool
	time                                time.Duration
	cardBandwidth                       float64
	survey                              surveyOptions
}

func parse(args []string, complaints io.Writer) (o options, err error) {
	flags := flag.NewFlagSet("bench", flag.ContinueOnError)
	flags.SetOutput(complaints)
	flags.BoolVar(&o.list, "list", false, "list the workloads and the trials")
	flags.StringVar(&o.workloads, "workloads", "", "workloads, separated by commas, or all (default: the main ones)")
	flags.StringVar(&o.sizes, "n", "", "sizes, such as 1000,1e6,2^24 (default: each workload's own)")
	flags.StringVar(&o.backends, "backends", "",
		"any of cpu, cpu-avx2 and the like, vulkan, wgpu, gpu for the better\n"+
			"of those, auto, loop (default: cpu, gpu if there is one, loop)")
	flags.StringVar(&o.threads, "threads", fmt.Sprint(runtime.GOMAXPROCS(0)),
		"numbers of CPU threads; the Go loop always has one")
	flags.BoolVar(&o.host, "host", false,
		"leave inputs and results in Go slices, so that GPU times include the transfers")
	flags.StringVar(&o.expr, "expr", "", "time the sum of this expression in x, at many sizes")
	flags.BoolVar(&o.peers, "peers", false, "also run the peers: Go libraries, and NumPy, PyTorch and others in Python")
	flags.StringVar(&o.python, "python", "python3", "the interpreter for the peers")
	flags.StringVar(&o.targets, "targets", "", "measure the project's speed targets: "+targetNames())
	flags.Float64Var(&o.cardBandwidth, "card", 0, "the bandwidth of the GPU's memory in GB/s, for shares of it")
	flags.StringVar(&o.trials, "trials", "", "run trials of size and load, separated by commas, or all")
	flags.DurationVar(&o.time, "time", 200*time.Millisecond, "how long each case runs")
	flags.BoolVar(&o.fastest, "fastest", false, "take the fastest run in place of the median, on a busy machine")
	flags.StringVar(&o.format, "format", "table", "table, json, or bench for benchstat")
	flags.StringVar(&o.jsonFile, "json", "", "also write JSON to this file")
	flags.StringVar(&o.charts, "svg", "", "also write SVG charts to this folder")
	flags.StringVar(&o.profile, "cpuprofile", "", "write a CPU profile to this file")
	flags.StringVar(&o.redraw, "from", "", "measure nothing, and report the results in this JSON file")
	o.survey.declare(flags)
	if err := flags.Parse(args); err != nil {
		return o, err
	}
	if o.survey.isOn {
		o.takeSurveyDefaults(flags)
	}
	if flags.NArg() > 0 {
		return o, fmt.Errorf("unexpected argument %q; see -help", flags.Arg(0))
	}
	if report.Formats[o.format] == nil {
		return o, fmt.Errorf("there is no format %q; try table, json or bench", o.format)
	}
	return o, nil
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	if err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, out, progress io.Writer) (err error) {
	o, err := parse(args, progress)
	switch {
	case err != nil:
		return err
	case o.list && !o.survey.isOn:
		return list(out)
	case o.trials != "":
		return trial.Run(ctx, out, strings.Split(o.trials, ","), o.runners())
	}
	meter := &measure.Meter{Time: o.time, TakesFastest: o.fastest, Python: o.python}
	meter.Progress = func(done, all int, c measure.Case) {
		line := fmt.Sprintf("[%d/%d] %s: %s, n = %d", done+1, all, c.Runner, c.Workload, c.N)
		_, _ = fmt.Fprintf(progress, "\r%-79.79s", line)
	}
	defer meter.Close()
	if o.profile != "" {
		var profile bytes.Buffer
		if err := pprof.StartCPUProfile(&profile); err != nil {
			return err
		}
		defer func() {
			pprof.StopCPUProfile()
			err = errors.Join(err, os.WriteFile(o.profile, profile.Bytes(), 0o644))
		}()
	}
	if o.survey.isOn {
		return o.runSurvey(ctx, meter, out, progress)
	}
	targets, cases, err := o.plan(meter)
	if err != nil {
		return err
	}
	var results []measure.Result
	if o.redraw != "" {
		results, err = report.Load[[]measure.Result](o.redraw)
	} else {
		results = meter.Measure(ctx, cases)
		clearLine(progress)
	}
	if err != nil {
		return err
	}
	return errors.Join(o.report(out, targets, results), ctx.Err())
}

func clearLine(progress io.Writer) { _, _ = fmt.Fprintf(progress, "\r%79s\r", "") }

func (o options) report(out io.Writer, targets []target, results []measure.Result) error {
	errs := []error{report.Formats[o.format](out, results)}
	if o.format == "table" && targets != nil {
		errs = append(errs, printTargets(out, targets, results))
	}
	if o.format == "table" && o.expr != "" {
		errs = append(errs, report.Crossover(out, results))
	}
	if o.jsonFile != "" {
		errs = append(errs, report.Save(o.jsonFile, results))
	}
	if o.charts != "" {
		errs = append(errs, report.Charts(o.charts, results))
	}
	if slices.ContainsFunc(results, func(r measure.Result) bool { return r.Failed != "" }) {
		errs = append(errs, errors.New("some cases failed"))
	}
	return errors.Join(errs...)
}

func list(out io.Writer) error {
	text := "workloads:\n"
	for _, w := range workload.All() {
		text += fmt.Sprintf("  %-20s %s\n", w.Name, w.About)
	}
	text += "trials:\n"
	for _, t := range trial.All {
		text += fmt.Sprintf("  %-20s %s\n", t.Name, t.About)
	}
	_, err := io.WriteString(out, text)
	return err
}
