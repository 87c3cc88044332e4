// Package report writes results as a table, as JSON, for benchstat and as charts.
package report

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/millrace-go/millrace/bench/internal/measure"
)

// Formats holds the writer of each format.
var Formats = map[string]func(io.Writer, []measure.Result) error{
	"table": table, "json": asJSON[[]measure.Result], "bench": forBenchstat,
}

// Duration prints seconds with three digits, and nothing for 0.
func Duration(seconds float64) string {
	if seconds == 0 {
		return ""
	}
	for _, unit := range []string{"s", "ms", "µs"} {
		if seconds >= 0.9995 {
			return fmt.Sprintf("%.3g %s", seconds, unit)
		}
		seconds *= 1000
	}
	return fmt.Sprintf("%.3g ns", seconds)
}

// Label names who runs a case, and how.
func Label(c measure.Case) string {
	switch {
	case c.Runner == "loop":
		return "Go loop"
	case c.OnGPU() && c.Host:
		return c.Runner + " from host"
	case c.OnGPU():
		return c.Runner
	}
	return fmt.Sprintf("%s ×%d", c.Runner, c.Threads)
}

func find(results []measure.Result, is func(measure.Case) bool) (measure.Result, bool) {
	k := slices.IndexFunc(results, func(r measure.Result) bool { return r.Timed() && is(r.Case) })
	if k < 0 {
		return measure.Result{}, false
	}
	return results[k], true
}

// versus returns how many times as fast r is as another runner on the same work.
func versus(results []measure.Result, r measure.Result, runner string) (float64, bool) {
	other, ok := find(results, func(c measure.Case) bool {
		return c.Runner == runner && c.Workload == r.Workload && c.N == r.N && (c.Host == r.Host || !c.OnGPU())
	})
	return other.Median / r.Median, ok
}

// TimesAsFast prints a ratio of speeds.
func TimesAsFast(times float64) string {
	if times >= 100 {
		return fmt.Sprintf("%.0f×", times)
	}
	return fmt.Sprintf("%.3g×", times)
}

func ratios(results []measure.Result, r measure.Result) (speedup, share string) {
	if times, ok := versus(results, r, "loop"); ok {
		speedup = TimesAsFast(times)
	}
	reader := "search"
	if r.OnGPU() && !r.Host {
		reader = "gpu"
	}
	isRead := func(c measure.Case) bool { return c.Workload == "read" && c.Runner == reader }
	if read, ok := find(results, isRead); ok && r.Bytes > 0 {
		share = fmt.Sprintf("%.0f%%", 100*float64(r.Bytes)/r.Median/(float64(read.Bytes)/read.Median))
	}
	return speedup, share
}

func table(out io.Writer, results []measure.Result) error {
	var rows strings.Builder
	var notes []string
	note := func(format string, args ...any) {
		if text := fmt.Sprintf(format, args...); !slices.Contains(notes, text) {
			notes = append(notes, text)
		}
	}
	rows.WriteString("workload\tn\ton\tsteady\tspread\tvs loop\tbandwidth\tfirst call\tupload\tdownload\t" +
		"kernels\theld MiB\tallocations\n")
	for _, r := range results {
		switch {
		case r.Failed != "":
			note("FAILED: %s, n = %d, on %s: %s", r.Workload, r.N, r.Runner, r.Failed)
		case r.Skipped == measure.NoForm:
		case r.Skipped != "":
			note("skipped %s: %s", r.Runner, r.Skipped)
		default:
			speedup, share := ratios(results, r)
			fmt.Fprintf(&rows, "%s\t%d\t%s\t%s\t%.0f%%\t%s\t%s\t%s\t%s\t%s\t%.0d\t%.0d\t%.0d\n",
				r.Workload, r.N, Label(r.Case), Duration(r.Median), 100*r.Spread, speedup, share,
				Duration(r.First), Duration(r.Upload), Duration(r.Download), r.Kernels, r.Extra>>20, r.Allocations)
			if r.On != "" {
				note("%s is %s", r.Runner, r.On)
			}
		}
	}
	note("steady is the median; bandwidth is the input read each second, " +
		"as a share of the workload \"read\"; held is beyond the inputs")
	aligned := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	if _, err := fmt.Fprintf(aligned, "%s\n%s\n\n", &rows, strings.Join(notes, "\n")); err != nil {
		return err
	}
	return aligned.Flush()
}

// Crossover says from which size on the GPU is faster than the CPU.
func Crossover(out io.Writer, results []measure.Result) error {
	var text string
	for _, place := range []struct {
		name string
		host bool
	}{{"kept on it", false}, {"in a Go slice", true}} {
		verdict := ""
		for _, r := range results {
			times, ok := versus(results, r, "cpu")
			switch {
			case !ok || !r.Timed() || !r.OnOurGPU() || r.Host != place.host:
			case times <= 1:
				verdict = fmt.Sprintf("does not overtake the CPU up to n = %d", r.N)
			case !strings.HasPrefix(verdict, "overtakes"):
				verdict = fmt.Sprintf("overtakes the CPU at n = %d", r.N)
			}
		}
		if verdict != "" {
			text += fmt.Sprintf("With the data %s, the GPU %s.\n", place.name, verdict)
		}
	}
	_, err := io.WriteString(out, text)
	return err
}

func asJSON[T any](out io.Writer, results T) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", " ")
	return encoder.Encode(results)
}

// Save writes results to a file, as JSON. A kill leaves the file as it was, or whole.
func Save[T any](name string, results T) error {
	var text strings.Builder
	if err := asJSON(&text, results); err != nil {
		return err
	}
	if err := os.WriteFile(name+".part", []byte(text.String()), 0o644); err != nil {
		return err
	}
	return os.Rename(name+".part", name)
}

// Load reads what Save wrote.
func Load[T any](name string) (results T, err error) {
	text, err := os.ReadFile(name)
	if err == nil {
		err = json.Unmarshal(text, &results)
	}
	if err != nil {
		return results, fmt.Errorf("reading results from %s: %w", name, err)
	}
	return results, nil
}

func forBenchstat(out io.Writer, results []measure.Result) error {
	var text strings.Builder
	for _, r := range results {
		if r.Timed() {
			fmt.Fprintf(&text, "BenchmarkFlow/work=%s/n=%d/on=%s/threads=%d/host=%t\t%d\t%.1f ns/op\t%.2f MB/s\n",
				r.Workload, r.N, r.Runner, r.Threads, r.Host, r.Runs, 1e9*r.Median, float64(r.Bytes)/r.Median/1e6)
		}
	}
	_, err := io.WriteString(out, text.String())
	return err
}
