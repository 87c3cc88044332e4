package main

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/millrace-go/millrace/bench/internal/measure"
	"github.com/millrace-go/millrace/bench/internal/report"
	"github.com/millrace-go/millrace/bench/internal/workload"
)

// The targets for a whole survey. No speed counts for more than speedCap in a mean.
const (
	meanOnGPU, meanOnCPU = 1.5, 3.0
	leastSpeed           = 0.9
	longestFirstCall     = 0.5
	speedCap             = 10
)

// fastestPeer has no time if no peer has one.
func (r row) fastestPeer() measure.Result {
	return fastest(append([]measure.Result{{}}, r.Peers...))
}

// speed is the fastest peer's time over ours, or 0 if either is lacking.
func (r row) speed() float64 {
	if !r.Ours.Timed() {
		return 0
	}
	return r.fastestPeer().Median / r.Ours.Median
}

func times(ratio float64) string {
	if ratio == 0 {
		return ""
	}
	return report.TimesAsFast(ratio)
}

func verdictOf(isMet bool) string {
	if isMet {
		return "met"
	}
	return "SHORT"
}

func geometricMean(ratios []float64) float64 {
	logs := 0.0
	for _, ratio := range ratios {
		logs += math.Log(ratio)
	}
	return math.Exp(logs / float64(len(ratios)))
}

// surveyPage is a survey's report as it is written.
type surveyPage struct {
	strings.Builder
	findings
	// before holds our times in the earlier survey.
	before map[measure.Case]float64
}

func (p *surveyPage) line(format string, args ...any) { _, _ = fmt.Fprintf(p, format+"\n", args...) }

func (f findings) print(out io.Writer, earlier findings) error {
	p := &surveyPage{findings: f, before: map[measure.Case]float64{}}
	for _, r := range earlier.Rows {
		if r.Ours.Timed() {
			p.before[r.Ours.Case] = r.Ours.Median
		}
	}
	var labels []string
	var targets []row
	surveyed := map[string][]row{}
	for _, r := range f.Rows {
		label := r.Ours.Runner
		if !r.Ours.OnGPU() {
			label = report.Label(r.Ours.Case)
		}
		if r.Target > 0 {
			targets = append(targets, r)
		} else if surveyed[label] = append(surveyed[label], r); len(surveyed[label]) == 1 {
			labels = append(labels, label)
		}
	}
	for _, label := range labels {
		p.table("all on "+label, surveyed[label])
	}
	p.notes()
	for _, label := range labels {
		p.summary(label, surveyed[label])
	}
	p.targets(targets)
	p.line("seed %d: %d of %d rows, after %.0f s of preparing and %.0f s of timing",
		f.Seed, len(f.Rows), f.Planned, f.Preparing, f.Timing)
	aligned := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	if _, err := io.WriteString(aligned, p.String()); err != nil {
		return err
	}
	return aligned.Flush()
}

// gain is how many times as fast a row has become, or 0.
func (p *surveyPage) gain(r row) float64 {
	if !r.Ours.Timed() {
		return 0
	}
	return p.before[r.Ours.Case] / r.Ours.Median
}

func (p *surveyPage) table(heading string, rows []row) {
	gain := ""
	if len(p.before) > 0 {
		gain = "vs before"
	}
	p.line("%s\tshape\ttime\tfirst call\tpeer\ttime\tspeed\t%s\t", heading, gain)
	for _, r := range rows {
		title, sizes := workload.Describe(r.Ours.Workload)
		peer := r.fastestPeer()
		p.line("%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s", title, sizes, report.Duration(r.Ours.Median),
			report.Duration(r.Ours.First), peer.Runner, report.Duration(peer.Median), times(r.speed()),
			times(p.gain(r)), p.remarks(r))
	}
	p.line("")
}

func brief(text string) string { return fmt.Sprintf("%.160s", strings.Join(strings.Fields(text), " ")) }

func (p *surveyPage) remarks(r row) string {
	var all []string
	answer, hasAnswer := p.Answers[r.Ours.Workload]
	switch {
	case r.Ours.Failed != "":
		all = append(all, "FAILED: "+brief(r.Ours.Failed))
	case r.Ours.Skipped != "":
		all = append(all, "skipped: "+brief(r.Ours.Skipped))
	case !hasAnswer:
		all = append(all, "unchecked")
	case answer.Unknown:
		all = append(all, "unchecked: "+brief(answer.Lacking))
	}
	for _, peer := range r.Peers {
		if peer.Failed != "" {
			all = append(all, peer.Runner+" failed: "+brief(peer.Failed))
		}
	}
	return strings.Join(all, "; ")
}

// notes names the hardware and the libraries.
func (p *surveyPage) notes() {
	var all []string
	for _, r := range p.results() {
		note := r.Runner + " is " + r.On
		if r.On == "" && slices.Contains(measure.Peers, r.Runner) && r.Skipped != "" {
			note = "skipped " + r.Runner + ": " + r.Skipped
		} else if r.On == "" {
			continue
		}
		if !slices.Contains(all, note) {
			all = append(all, note)
		}
	}
	p.line("%s\n", strings.Join(all, "\n"))
}

func (p *surveyPage) summary(label string, rows []row) {
	var capped, gains []float64
	slow, late, failed := 0, 0, 0
	for _, r := range rows {
		if speed := r.speed(); speed > 0 {
			if capped = append(capped, min(speed, speedCap)); speed < leastSpeed {
				slow++
			}
		}
		if gain := p.gain(r); gain > 0 {
			gains = append(gains, gain)
		}
		if r.Ours.First > longestFirstCall {
			late++
		}
		if r.Ours.Failed != "" {
			failed++
		}
	}
	if worst := worstTen(rows); len(worst) > 0 {
		p.table("worst on "+label, worst)
	}
	onGPU := rows[0].Ours.OnGPU()
	p.line("summary of %s\t\ttarget\t", label)
	if len(capped) > 0 {
		mean, wanted := geometricMean(capped), meanOnCPU
		if onGPU {
			wanted = meanOnGPU
		}
		p.line("geometric mean of %d speeds, each at most %d×\t%s\t%s\t%s", len(capped), speedCap, times(mean),
			times(wanted), verdictOf(mean >= wanted))
		p.line("rows under %s\t%d\t0\t%s", times(leastSpeed), slow, verdictOf(slow == 0))
	}
	p.line("rows that failed\t%d\t0\t%s", failed, verdictOf(failed == 0))
	if onGPU {
		longest := slices.MaxFunc(rows, func(a, b row) int { return cmp.Compare(a.Ours.First, b.Ours.First) }).Ours
		title, _ := workload.Describe(longest.Workload)
		p.line("longest first call, of %s\t%s\t%s\t%s, with %d rows above it", title, report.Duration(longest.First),
			report.Duration(longestFirstCall), verdictOf(late == 0), late)
	}
	if len(gains) > 0 {
		p.line("geometric mean of %d speeds against before\t%s\t\t", len(gains), times(geometricMean(gains)))
	}
	p.line("")
}

// worstTen puts the rows that failed first.
func worstTen(rows []row) []row {
	worst := slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return r.speed() == 0 && r.Ours.Failed == "" })
	slices.SortStableFunc(worst, func(a, b row) int { return cmp.Compare(a.speed(), b.speed()) })
	return worst[:min(len(worst), 10)]
}

func (p *surveyPage) targets(rows []row) {
	if len(rows) == 0 {
		return
	}
	p.line("other targets\tshape\ton\ttime\tbeside\ttime\tspeed\ttarget\t")
	for _, r := range rows {
		peer := r.fastestPeer()
		title, sizes := workload.Describe(r.Ours.Workload)
		other, otherSizes := workload.Describe(peer.Workload)
		switch {
		case peer.Workload == r.Ours.Workload:
			other = peer.Runner
		case other == title:
			other = otherSizes
		}
		p.line("%s\t%s\t%s\t%s\t%s\t%s\t%s %s", title, cmp.Or(sizes, fmt.Sprint("n=", r.Ours.N)),
			report.Label(r.Ours.Case), report.Duration(r.Ours.Median), other, report.Duration(peer.Median),
			target{speedup: r.Target}.verdict(r.Ours, peer), brief(r.Ours.Failed))
	}
	p.line("")
}
