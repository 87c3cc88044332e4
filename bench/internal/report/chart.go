package report

import (
	"bytes"
	"errors"
	"fmt"
	"image/color"
	"math"
	"os"
	"path/filepath"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/millrace-go/millrace/bench/internal/measure"
)

// Charts writes the charts that the results allow: speed against the Go loop, speed
// against PyTorch, and for each workload with several sizes its time by size.
func Charts(folder string, results []measure.Result) error {
	results = slices.DeleteFunc(slices.Clone(results), func(r measure.Result) bool {
		return !r.Timed() || r.Workload == "read"
	})
	errs := []error{
		os.MkdirAll(folder, 0o755),
		speedups(filepath.Join(folder, "versus-loop.svg"), "a hand-written Go loop", results, "loop"),
		speedups(filepath.Join(folder, "versus-torch.svg"), "the fastest PyTorch or CuPy form measured",
			results, measure.GPUPeers...),
	}
	for k, r := range results {
		if slices.IndexFunc(results, func(other measure.Result) bool { return other.Workload == r.Workload }) == k {
			errs = append(errs, bySize(filepath.Join(folder, r.Workload+".svg"), r.Workload, results))
		}
	}
	return errors.Join(errs...)
}

func newPlot(title string) *plot.Plot {
	p := plot.New()
	p.Title.Text, p.Title.Padding = title, vg.Points(10)
	for _, style := range []*plot.Axis{&p.X, &p.Y} {
		style.Label.TextStyle.Font.Variant, style.Tick.Label.Font.Variant = "Sans", "Sans"
	}
	p.Title.TextStyle.Font.Variant, p.Legend.TextStyle.Font.Variant = "Sans", "Sans"
	return p
}

// save leaves a margin, since a viewer's font can be wider than the one that the text was laid out in.
func save(p *plot.Plot, width, height vg.Length, file string) error {
	const margin = 18
	canvas := vgsvg.New(width+2*margin, height+2*margin)
	page := draw.New(canvas)
	page.SetColor(color.White)
	page.Fill(page.Path())
	p.Draw(draw.Crop(page, margin, -margin, margin, -margin))
	var text bytes.Buffer
	if _, err := canvas.WriteTo(&text); err != nil {
		return err
	}
	return os.WriteFile(file, text.Bytes(), 0o644)
}

// speedups draws a bar for each result of a backend that has a peer, on a logarithmic scale.
func speedups(file, whom string, results []measure.Result, peers ...string) error {
	p := newPlot("Times as fast as " + whom)
	var names []string
	var labels plotter.XYLabels
	for _, r := range slices.Backward(results) {
		least := math.Inf(1)
		for _, peer := range peers {
			if times, ok := versus(results, r, peer); ok && r.On != "" && !slices.Contains(measure.Peers, r.Runner) {
				least = min(least, times)
			}
		}
		if math.IsInf(least, 1) {
			continue
		}
		bar, err := plotter.NewBarChart(plotter.Values{math.Log2(least)}, vg.Points(11))
		if err != nil {
			return err
		}
		bar.Horizontal, bar.XMin, bar.LineStyle.Width = true, float64(len(names)), 0
		bar.Color = color.RGBA{R: 0x2b, G: 0x7b, B: 0xba, A: 0xff}
		if least < 1 {
			bar.Color = color.RGBA{R: 0xd9, G: 0x6b, B: 0x2b, A: 0xff}
		}
		p.Add(bar)
		labels.XYs = append(labels.XYs, plotter.XY{X: max(math.Log2(least), 0), Y: bar.XMin})
		labels.Labels = append(labels.Labels, TimesAsFast(least))
		names = append(names, fmt.Sprintf("%s, n = %d, %s", r.Workload, r.N, Label(r.Case)))
	}
	if names == nil {
		return nil
	}
	text, err := plotter.NewLabels(labels)
	if err != nil {
		return err
	}
	text.Offset = vg.Point{X: 4, Y: -3}
	for k := range text.TextStyle {
		text.TextStyle[k].Font.Variant = "Sans"
	}
	p.Add(text)
	p.NominalY(names...)
	p.Y.Padding = vg.Points(32) // names in a wider font grow towards the bars
	p.X.Min, p.X.Max = math.Floor(min(p.X.Min, 0)), math.Ceil(p.X.Max+0.3)
	var ticks plot.ConstantTicks
	for power := p.X.Min; power <= p.X.Max; power++ {
		ticks = append(ticks, plot.Tick{Value: power, Label: fmt.Sprintf("%g×", math.Exp2(power))})
	}
	p.X.Tick.Marker = ticks
	return save(p, 8*vg.Inch, vg.Points(float64(60+17*len(names))), file)
}

func bySize(file, name string, results []measure.Result) error {
	series := map[string]plotter.XYs{}
	var lines []any
	for _, r := range results {
		if label := Label(r.Case); r.Workload == name {
			series[label] = append(series[label], plotter.XY{X: float64(r.N), Y: r.Median})
			if len(series[label]) == 3 {
				lines = append(lines, label, nil)
			}
		}
	}
	if lines == nil {
		return nil
	}
	for k := 0; k < len(lines); k += 2 {
		lines[k+1] = series[lines[k].(string)]
	}
	p := newPlot("Steady time of " + name)
	p.X.Label.Text, p.Y.Label.Text = "n", "seconds"
	p.X.Scale, p.Y.Scale = plot.LogScale{}, plot.LogScale{}
	p.X.Tick.Marker, p.Y.Tick.Marker = plot.LogTicks{Prec: 1}, plot.LogTicks{Prec: 1}
	p.Legend.Top, p.Legend.Left = true, true
	if err := plotutil.AddLinePoints(p, lines...); err != nil {
		return err
	}
	return save(p, 7*vg.Inch, 4*vg.Inch, file)
}
