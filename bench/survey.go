package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/millrace-go/millrace/bench/internal/measure"
	"github.com/millrace-go/millrace/bench/internal/report"
)

type surveyOptions struct {
	isOn, isFresh           bool
	seed                    uint64
	draws                   int
	shape, against, earlier string
	limit                   time.Duration
}

func (s *surveyOptions) declare(flags *flag.FlagSet) {
	flags.BoolVar(&s.isOn, "survey", false, "time every operation in random shapes, beside its fastest peer")
	flags.Uint64Var(&s.seed, "seed", 1, "what a survey draws its shapes from")
	flags.IntVar(&s.draws, "draws", 1, "how many shapes a survey draws for each workload")
	flags.StringVar(&s.shape, "shape", "", "sizes that a survey keeps to, such as cols=300,k=100:1000")
	flags.StringVar(&s.against, "against", "", "the peers of a survey, separated by commas (default: the usual ones)")
	flags.StringVar(&s.earlier, "compare", "", "set a survey beside the one in this JSON file")
	flags.BoolVar(&s.isFresh, "fresh", false, "open the GPU anew for each row of a survey, so that no kernel is shared")
	flags.DurationVar(&s.limit, "limit", 20*time.Second, "how long a case of a survey may take before it fails")
}

// takeSurveyDefaults changes the flags that were not given.
func (o *options) takeSurveyDefaults(flags *flag.FlagSet) {
	given := map[string]bool{}
	flags.Visit(func(f *flag.Flag) { given[f.Name] = true })
	if !given["peers"] {
		o.peers = true
	}
	if !given["time"] {
		o.time = 15 * time.Millisecond
	}
}

// findings is what a survey has measured, as it is saved.
type findings struct {
	Seed uint64
	// Planned is the number of rows in the whole survey.
	Planned int
	Rows    []row
	Answers map[string]measure.Answer
	// Preparing and Timing are the seconds that each part took.
	Preparing, Timing float64
}

// row is one of our cases, beside some others.
type row struct {
	Ours  measure.Result
	Peers []measure.Result
	// Target is the speed that is asked of a row that does not count towards the mean. It is 0 for the others.
	Target float64 `json:",omitempty"`
}

func (o options) runSurvey(ctx context.Context, meter *measure.Meter, out, progress io.Writer) (err error) {
	var found, earlier findings
	if o.list {
		return listSurvey(out)
	}
	if o.survey.earlier != "" {
		if earlier, err = report.Load[findings](o.survey.earlier); err != nil {
			return err
		}
	}
	if o.redraw != "" {
		found, err = report.Load[findings](o.redraw)
	} else {
		found, err = o.measureSurvey(ctx, meter, earlier)
		clearLine(progress)
	}
	if err != nil {
		return err
	}
	if o.format == "table" {
		err = found.print(out, earlier)
	} else {
		err = report.Formats[o.format](out, found.results())
	}
	if slices.ContainsFunc(found.Rows, func(r row) bool { return r.Ours.Failed != "" }) {
		err = errors.Join(err, errors.New("some cases failed"))
	}
	return errors.Join(err, ctx.Err())
}

// measureSurvey ends early if ctx does, with the rows that it has.
func (o options) measureSurvey(ctx context.Context, meter *measure.Meter, earlier findings) (findings, error) {
	if err := turnOffShaderCaches(); err != nil {
		return findings{}, err
	}
	plan, err := o.planSurvey()
	if err != nil {
		return findings{}, err
	}
	found := findings{Seed: o.survey.seed, Planned: len(plan.targets), Answers: map[string]measure.Answer{}}
	meter.Custom, meter.Answers = plan.workloads, found.Answers
	meter.Limit, meter.SharesGPU = o.survey.limit, !o.survey.isFresh
	lists, results := byWorkload(casesOf(plan.targets, o.peers)), map[measure.Case]measure.Result{}
	start := time.Now()
	if o.peers {
		meter.Prepare(ctx, plan.drawn(lists))
	} else {
		maps.Copy(found.Answers, earlier.Answers)
		for _, r := range earlier.results() {
			if slices.Contains(measure.Peers, r.Runner) {
				results[r.Case] = r
			}
		}
	}
	found.Preparing, start = time.Since(start).Seconds(), time.Now()
	tell := meter.Progress
	for done, cases := range lists {
		meter.Progress = func(_, _ int, c measure.Case) { tell(done, len(lists), c) }
		measured := meter.Measure(ctx, cases)
		if ctx.Err() != nil {
			break
		}
		for _, r := range measured {
			results[r.Case] = r
		}
		found.Rows, found.Timing = rowsOf(plan.targets, results), time.Since(start).Seconds()
		if o.jsonFile != "" {
			if err := report.Save(o.jsonFile, found); err != nil {
				return found, err
			}
		}
	}
	return found, nil
}

// turnOffShaderCaches makes NVIDIA's and Mesa's drivers compile every shader, as they do on a new machine. It must
// come before they are loaded.
func turnOffShaderCaches() error {
	return errors.Join(os.Setenv("__GL_SHADER_DISK_CACHE", "0"), os.Setenv("MESA_SHADER_CACHE_DISABLE", "true"))
}

// byWorkload gathers the cases that share their inputs, in order.
func byWorkload(cases []measure.Case) (lists [][]measure.Case) {
	places := map[string]int{}
	for _, c := range cases {
		if _, isKnown := places[c.Workload]; !isKnown {
			places[c.Workload], lists = len(lists), append(lists, nil)
		}
		lists[places[c.Workload]] = append(lists[places[c.Workload]], c)
	}
	return lists
}

// rowsOf leaves out what has not been measured, and the peers that have no form of a workload.
func rowsOf(targets []target, results map[measure.Case]measure.Result) (rows []row) {
	for _, t := range targets {
		ours, isMeasured := results[t.ours]
		if !isMeasured {
			continue
		}
		next := row{Ours: ours, Target: t.speedup}
		for _, c := range t.peers {
			if peer, isMeasured := results[c]; isMeasured && peer.Skipped != measure.NoForm {
				next.Peers = append(next.Peers, peer)
			}
		}
		rows = append(rows, next)
	}
	return rows
}

func (f findings) results() (all []measure.Result) {
	seen := map[measure.Case]bool{}
	for _, r := range f.Rows {
		for _, result := range append([]measure.Result{r.Ours}, r.Peers...) {
			if !seen[result.Case] {
				seen[result.Case], all = true, append(all, result)
			}
		}
	}
	return all
}

func listSurvey(out io.Writer) error {
	text, family := "", ""
	for _, w := range allTitles() {
		if w.Family != family {
			text, family = text+fmt.Sprintf("\n%s:\n", w.Family), w.Family
		}
		text += fmt.Sprintf("  %-28s %v\n", w.Title, slices.Sorted(maps.Keys(w.Shape)))
	}
	_, err := io.WriteString(out, text[1:])
	return err
}
