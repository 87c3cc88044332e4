// Command anomalies finds the readings of a time series that lie far from what came before them.
//
//	go run ./examples/anomalies -window 500 -half-life 10m readings.csv
//
// The file has a line of titles, and then a time and a number in each line, in order of time.
// Without a file it makes a series.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"os/signal"
	"time"

	"github.com/millrace-go/millrace/flow"
)

// Reading has its time in microseconds since 1970. Nanoseconds would reach back only to 1678.
type Reading struct {
	Time  int64
	Value float64
}

// Anomaly is a reading that is Score deviations from what was expected.
type Anomaly struct {
	Reading         Reading
	Expected, Score float64
}

// Blend is the step from a level to Keep × level + Add. Two in a row make another, so they can be scanned.
type Blend struct{ Keep, Add float64 }

type settings struct {
	window    int
	halfLife  time.Duration
	threshold float64
}

// levels is a moving average in which a reading's weight halves with each half-life, however far apart they are.
func levels(readings flow.Flow[Reading], halfLife time.Duration) flow.Flow[float64] {
	blends := flow.MapTo[Blend](readings, `
		let gap = x.Time - all[max(i, 1) - 1].Time;
		let keep = select(exp2(-f64(gap) * 1e-6 / halfLife), 0.0, i == 0);
		Blend(keep, (1.0 - keep) * x.Value)`, flow.Vars{"all": readings, "halfLife": halfLife.Seconds()})
	return flow.MapTo[float64](blends.Scan("Blend(a.Keep * b.Keep, a.Add * b.Keep + b.Add)"), "x.Add")
}

// find scores each reading's surprise by the mean and the deviation of the surprises in the window before it.
func find(readings flow.Flow[Reading], s settings) flow.Flow[Anomaly] {
	level := levels(readings, s.halfLife)
	surprises := flow.MapTo[float64](readings.Skip(1), "x.Value - level[i]", flow.Vars{"level": level})
	recent := surprises.Windows(s.window)
	scored := flow.MapTo[Anomaly](readings.Skip(s.window+1),
		"let expected = level[i] + mean[i]; Anomaly(x, expected, (x.Value - expected) / deviation[i])",
		flow.Vars{"level": level.Skip(s.window), "mean": recent.Mean64(), "deviation": recent.StdDev64()})
	return scored.Filter("abs(x.Score) > threshold", flow.Vars{"threshold": s.threshold})
}

// sensor reads about once a second, follows the time of day, and now and then jumps.
func sensor(n int) []Reading {
	random, readings := rand.New(rand.NewPCG(1, 2)), make([]Reading, n)
	now := time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)
	for k := range readings {
		now = now.Add(time.Duration(random.ExpFloat64() * float64(time.Second)))
		value := 101325 + 40*math.Sin(float64(now.Unix())*2*math.Pi/86400) + random.NormFloat64()
		if random.IntN(n/8) == 0 {
			value += 12
		}
		readings[k] = Reading{now.UnixMicro(), value}
	}
	return readings
}

func run(ctx context.Context, file string, s settings) (err error) {
	if s.window < 2 || s.halfLife <= 0 {
		return errors.New("a window has at least 2 readings, and a half-life is above 0")
	}
	var readings []Reading
	if file == "" {
		readings = sensor(2_000_000)
	} else if readings, err = load(file); err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	if len(readings) < s.window+2 {
		return fmt.Errorf("there are %d readings, and the window alone takes %d", len(readings), s.window+1)
	}
	log.Printf("scoring %d readings", len(readings))
	return find(flow.From(readings), s).ForEach(ctx, func(a Anomaly) error {
		when := time.UnixMicro(a.Reading.Time).UTC().Format(time.DateTime)
		_, err := fmt.Printf("%s  %.7g, expected %.7g: %+.1f deviations\n", when, a.Reading.Value, a.Expected, a.Score)
		return err
	})
}

func main() {
	var s settings
	flag.IntVar(&s.window, "window", 500, "how many readings say what is usual")
	flag.DurationVar(&s.halfLife, "half-life", time.Minute, "how soon the level forgets")
	flag.Float64Var(&s.threshold, "threshold", 6, "how many deviations make an anomaly")
	flag.Parse()
	if flag.NArg() > 1 {
		log.Fatalf("there are the arguments %q; give the flags and then one file", flag.Args())
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, flag.Arg(0), s)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}
