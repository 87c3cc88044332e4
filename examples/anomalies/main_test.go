package main

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/millrace-go/millrace/flow"
)

func plainFind(readings []Reading, s settings) (found []Anomaly) {
	level := readings[0].Value
	var surprises []float64
	for k, r := range readings[1:] {
		if k >= s.window {
			var mean, squares float64
			for _, surprise := range surprises[k-s.window:] {
				mean += surprise / float64(s.window)
			}
			for _, surprise := range surprises[k-s.window:] {
				squares += (surprise - mean) * (surprise - mean)
			}
			score := (r.Value - level - mean) / math.Sqrt(squares/float64(s.window-1))
			if math.Abs(score) > s.threshold {
				found = append(found, Anomaly{r, level + mean, score})
			}
		}
		surprises = append(surprises, r.Value-level)
		keep := math.Exp2(-float64(r.Time-readings[k].Time) / float64(s.halfLife.Microseconds()))
		level = keep*level + (1-keep)*r.Value
	}
	return found
}

func TestTheSameAnomaliesAsALoop(t *testing.T) {
	readings, s := sensor(20_000), settings{window: 200, halfLife: time.Minute, threshold: 3}
	got, err := find(flow.From(readings), s).Collect(t.Context())
	want := plainFind(readings, s)
	isClose := func(a, b Anomaly) bool {
		return a.Reading == b.Reading && math.Abs(a.Expected-b.Expected) < 1e-7 && math.Abs(a.Score-b.Score) < 1e-7
	}
	if err != nil || len(want) < 8 || !slices.EqualFunc(got, want, isClose) {
		t.Errorf("got %v and the error %v, want %v", got, err, want)
	}
}

func TestLoad(t *testing.T) {
	path := filepath.Join(t.TempDir(), "readings.csv")
	loaded := func(text string) ([]Reading, error) {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return load(path)
	}
	const lines = "1970-01-01 00:00:01,1.5\r\n , \r1970-01-01T01:00:02+01:00, -2\n"
	for _, start := range []string{"", "\ufeff", "time,value\n", "\ufeff\"time\",\"value\"\n"} {
		if got, err := loaded(start + lines); err != nil || !slices.Equal(got, []Reading{{1e6, 1.5}, {2e6, -2}}) {
			t.Errorf("after %q the lines give %v and the error %v", start, got, err)
		}
	}
	for line, want := range map[string]string{
		"1970-01-01,1": "line 4 is earlier", "1971-01-01;1,5": "a time such as", "1971-01-01,": "a number such as",
	} {
		if _, err := loaded(lines + line); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives the error %v, want one with %q", line, err, want)
		}
	}
}

func TestTimes(t *testing.T) {
	newYear := time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)
	for text, want := range map[string]time.Time{
		"2024-01-01 00:00:00+00:00":  newYear,
		"2024-01-01 01:00:00+01":     newYear,
		"2023-12-31T18:30:00-0530":   newYear,
		"2024-01-01 00:00":           newYear,
		"2024-01-01T00:00:00.00025Z": newYear.Add(250 * time.Microsecond),
		"1659-01-01":                 time.Date(1659, 1, 1, 0, 0, 0, 0, time.UTC),
		"9999-12-31":                 time.Date(9999, 12, 31, 0, 0, 0, 0, time.UTC),
	} {
		if got, err := parse([]string{text, "1"}); err != nil || !time.UnixMicro(got.Time).Equal(want) {
			t.Errorf("%s gives %v and the error %v, want %v", text, time.UnixMicro(got.Time), err, want)
		}
	}
}
