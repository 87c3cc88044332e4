package main

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/millrace-go/millrace/backend/cpu"
	"github.com/millrace-go/millrace/bench/internal/measure"
	"github.com/millrace-go/millrace/bench/internal/workload"
)

// surveyPlan is what a survey measures. A target without a speed is a row that counts towards the mean.
type surveyPlan struct {
	options
	patterns  []string
	workloads map[string]*workload.Workload
	targets   []target
}

type pins = map[string]workload.Span

func allTitles() []*workload.Workload { return workload.Lottery{}.Survey() }

func (o options) planSurvey() (*surveyPlan, error) {
	p := &surveyPlan{options: o, workloads: map[string]*workload.Workload{}}
	pinned, err := o.pins()
	if err != nil {
		return nil, err
	}
	threads, err := numbers(o.threads)
	if err != nil {
		return nil, err
	}
	if err := p.checkNames(); err != nil {
		return nil, err
	}
	for _, runner := range o.surveyRunners() {
		ours := measure.Case{Runner: runner, Threads: 1, Host: true}
		lottery := workload.Lottery{Seed: o.survey.seed, ForGPU: ours.OnGPU(), Pins: pinned}
		for lottery.Round = range o.survey.draws {
			for _, w := range lottery.Survey() {
				for _, c := range o.variants(ours, threads) {
					p.addRow(w, c)
				}
			}
		}
		lottery.Round = 0
		p.addTargets(lottery, o.variants(ours, []int{1})[0])
	}
	return p, nil
}

func (o options) surveyRunners() []string {
	switch {
	case o.backends != "":
		return strings.Split(o.backends, ",")
	case measure.HasCard():
		return []string{"cpu", "gpu"}
	}
	return []string{"cpu"}
}

// pins parses -shape, of which -n is a part.
func (o options) pins() (pins, error) {
	all, settings := pins{}, strings.FieldsFunc(o.survey.shape, func(r rune) bool { return r == ',' || r == ' ' })
	if o.sizes != "" {
		settings = append(settings, "n="+o.sizes)
	}
	titles := allTitles()
	for _, setting := range settings {
		name, text, _ := strings.Cut(setting, "=")
		hasIt := func(w *workload.Workload) bool { _, has := w.Shape[name]; return has }
		if !slices.ContainsFunc(titles, hasIt) {
			return nil, fmt.Errorf("no workload has a size %q; see -survey -list", name)
		}
		ends, err := []int{0}, error(nil)
		if name != "skew" || text != "0" { // the one size that can be 0
			ends, err = numbers(strings.ReplaceAll(text, ":", ","))
		}
		if err != nil {
			return nil, err
		}
		all[name] = workload.Span{Low: slices.Min(ends), High: slices.Max(ends)}
	}
	return all, nil
}

func (p *surveyPlan) checkNames() error {
	if p.survey.draws < 1 {
		return fmt.Errorf("-draws is %d, and must be at least 1", p.survey.draws)
	}
	if p.patterns = []string{"*"}; p.options.workloads != "" && p.options.workloads != "all" {
		p.patterns = strings.Split(p.options.workloads, ",")
	}
	for _, pattern := range p.patterns {
		picks := func(w *workload.Workload) bool { return matches(pattern, w) }
		if pattern != avx2Family && !slices.ContainsFunc(allTitles(), picks) {
			return fmt.Errorf("there is no workload %q; see -survey -list", pattern)
		}
	}
	known := slices.Concat(measure.SurveyCPUPeers, []string{"torch-cpu-compile"}, measure.SurveyGPUPeers)
	for peer := range strings.SplitSeq(p.survey.against, ",") {
		if peer != "" && !slices.Contains(known, peer) {
			return fmt.Errorf("the peers of a survey are %s, not %q", strings.Join(known, ", "), peer)
		}
	}
	return nil
}

func matches(pattern string, w *workload.Workload) bool {
	isMatch, _ := path.Match(pattern, w.Title) // a bad pattern matches nothing
	return isMatch || pattern == w.Family
}

func (p *surveyPlan) picks(w *workload.Workload) bool {
	return slices.ContainsFunc(p.patterns, func(pattern string) bool { return matches(pattern, w) })
}

// caseOf is a workload, run as another case is.
func (p *surveyPlan) caseOf(w *workload.Workload, like measure.Case) measure.Case {
	if known := p.workloads[w.Name]; known != nil {
		w = known
	}
	p.workloads[w.Name] = w
	like.Workload, like.N, like.Host = w.Name, w.Size, like.Host || w.FromHost
	return like
}

func goLoop(c measure.Case) measure.Case {
	c.Runner, c.Threads, c.Host = "loop", 1, true
	return c
}

func (p *surveyPlan) addRow(w *workload.Workload, like measure.Case) {
	if !p.picks(w) {
		return
	}
	t := target{ours: p.caseOf(w, like)}
	peers := measure.SurveyCPUPeers
	if p.survey.against != "" {
		peers = strings.Split(p.survey.against, ",")
	} else if like.OnGPU() {
		peers = measure.SurveyGPUPeers
	}
	for _, peer := range peers {
		if c := onRunner(t.ours, peer); c.OnGPU() == like.OnGPU() {
			t.peers = append(t.peers, c)
		}
	}
	if w.Loop != nil && (w.FromHost || !like.OnGPU()) {
		t.peers = append(t.peers, goLoop(t.ours))
	}
	p.targets = append(p.targets, t)
}

// neighbour says that a workload should take at most twice the time of another, which has the same sizes but for
// those that are pinned.
type neighbour struct {
	title, other    string
	pins, otherPins pins
}

func neighbours() (all []neighbour) {
	wide, narrow := pins{"width": {Low: 256, High: 4096}}, pins{"width": {Low: 16, High: 16}}
	for _, title := range []string{"rolling-sum", "rolling-deviation", "rolling-max", "own-rolling"} {
		all = append(all, neighbour{title, title, wide, narrow})
	}
	for _, groups := range []workload.Span{{Low: 4, High: 1 << 10}, {Low: 1 << 14, High: 1 << 18}} {
		all = append(all, neighbour{title: "min-by", other: "sum-by", pins: pins{"groups": groups}})
	}
	for _, cols := range []workload.Span{{Low: 4, High: 64}, {Low: 100, High: 1000}, {Low: 2000, High: 1 << 15}} {
		for _, title := range []string{"row-sum", "matrix-vector"} {
			all = append(all, neighbour{title: title, other: "sum", pins: pins{"cols": cols}})
		}
	}
	return all
}

// avx2Family picks the targets for AVX2, whose workloads are not drawn.
const avx2Family = "avx2"

// addTargets adds the rows that have a speed of their own to reach. On a CPU they have one thread.
func (p *surveyPlan) addTargets(lottery workload.Lottery, like measure.Case) {
	const largeOnCPU, largeOnGPU = 1 << 22, 1 << 27
	n := largeOnCPU
	if like.OnGPU() {
		n = largeOnGPU
	}
	large := pinning(lottery, pins{"n": {Low: n / 2, High: n}}, lottery.Pins)
	if trees := large.Titled("new-trees"); p.picks(trees) {
		ours := p.caseOf(trees, like)
		p.targets = append(p.targets, beside(ours, p.caseOf(twin(large, trees, "seen-trees", nil), like), 1/1.5)...)
		if like.OnGPU() {
			p.targets = append(p.targets, against(ours, torch(20))...)
		} else {
			p.targets = append(p.targets, beside(ours, goLoop(ours), 15)...)
		}
	}
	if like.OnGPU() {
		return
	}
	for _, n := range neighbours() {
		if w := pinning(large, n.pins, lottery.Pins).Titled(n.title); p.picks(w) {
			other := twin(large, w, n.other, n.otherPins)
			p.targets = append(p.targets, beside(p.caseOf(w, like), p.caseOf(other, like), 0.5)...)
		}
	}
	isPicked := slices.Contains(p.patterns, "*") || slices.Contains(p.patterns, avx2Family)
	if like.Runner == "cpu" && isPicked && slices.Contains(cpu.ISAs(), "avx2") {
		for _, name := range []string{"sum", "chain"} {
			p.targets = append(p.targets, against(onRunner(onCPU(name, 1e5, 1), "cpu-avx2"), versus{{"loop", 8}})...)
		}
	}
}

// pinning returns the lottery with other pins, of which the later win.
func pinning(l workload.Lottery, more ...pins) workload.Lottery {
	all := pins{}
	for _, p := range append([]pins{l.Pins}, more...) {
		maps.Copy(all, p)
	}
	l.Pins = all
	return l
}

// twin returns a workload with the sizes of another, but for some.
func twin(l workload.Lottery, of *workload.Workload, title string, but pins) *workload.Workload {
	same := pins{}
	for name, size := range of.Shape {
		same[name] = workload.Span{Low: size, High: size}
	}
	return pinning(l, same, but).Titled(title)
}

// drawn leaves out the lists whose workload has its answer in Go.
func (p *surveyPlan) drawn(lists [][]measure.Case) [][]measure.Case {
	return slices.DeleteFunc(slices.Clone(lists), func(cases []measure.Case) bool {
		return p.workloads[cases[0].Workload] == nil
	})
}
