// Command nbody lets a cluster of stars move under its own gravity, and shows that its energy is kept.
//
//	go run ./examples/nbody -n 20000 -steps 1000
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/signal"

	"github.com/millrace-go/millrace/backend/auto"
	"github.com/millrace-go/millrace/flow"
)

type vector = [3]float32

// Star is in units in which the constant of gravity is 1.
type Star struct {
	At, Velocity vector
	Mass         float32
}

// dt is the time of a step. softening is added to each squared distance, so that close stars do not fling each other.
const dt, softening = 0.005, 0.01

var physics = flow.MustDefine(fmt.Sprintf(`
	const dt = %v;
	fn closeness(gap: vec3f) -> f32 { return inverseSqrt(dot(gap, gap) + %v); }
	fn pull(gap: vec3f, mass: f32) -> vec3f {
		let c = closeness(gap);
		return gap * (mass * c * c * c);
	}`, dt, softening))

// cluster is a ball of mass 1 that turns.
func cluster(n int) []Star {
	random, stars := rand.New(rand.NewPCG(1, 2)), make([]Star, n)
	for k := range stars {
		at := vector{float32(random.NormFloat64()), float32(random.NormFloat64()), float32(random.NormFloat64())}
		stars[k] = Star{At: at, Velocity: vector{-0.25 * at[1], 0.25 * at[0], 0}, Mass: 1 / float32(n)}
	}
	return stars
}

// step is a leapfrog: half a drift, a kick, and the other half.
func step(stars flow.Flow[Star]) flow.Flow[Star] {
	const drift = "Star(x.At + 0.5 * dt * x.Velocity, x.Velocity, x.Mass)"
	stars = stars.Map(drift, physics)
	pulls := flow.Cross[vector](stars, stars, "pull(y.At - x.At, y.Mass)", physics).Sum()
	return stars.Map("Star(x.At, x.Velocity + dt * a, x.Mass)", flow.Vars{"a": pulls}, physics).Map(drift, physics)
}

func energy(stars flow.Flow[Star]) flow.Value[float32] {
	depths := flow.Cross[float32](stars, stars, "select(y.Mass * closeness(y.At - x.At), 0.0, i == j)", physics).Sum()
	const each = "0.5 * x.Mass * (dot(x.Velocity, x.Velocity) - depth)"
	return flow.MapTo[float32](stars, each, flow.Vars{"depth": depths}).Sum()
}

func run(ctx context.Context, n, steps int) error {
	backend, err := auto.Open(auto.Options{})
	if err != nil {
		return err
	}
	defer backend.Close() //nolint:errcheck // it is always nil

	const stepsPerReport = 50
	var kept *flow.Kept[Star]
	stars := flow.From(cluster(n)).On(backend)
	for done, turns := 0, 0; ; turns = min(stepsPerReport, steps-done) {
		var total float32
		earlier, later := kept, flow.Iterate(stars, turns, step)
		if err := flow.Run(ctx, later.KeepTo(&kept), energy(later).To(&total)); err != nil {
			return err
		}
		_ = earlier.Close() // it is always nil
		stars, done = kept.Flow, done+turns
		fmt.Printf("after %4d steps the energy is %.6f\n", done, total)
		if done >= steps {
			return nil
		}
	}
}

func main() {
	n := flag.Uint("n", 4096, "the number of stars")
	steps := flag.Uint("steps", 400, "the number of steps")
	flag.Parse()
	if flag.NArg() > 0 {
		log.Fatalf("there are the arguments %q; give only flags", flag.Args())
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, int(*n), int(*steps))
	stop()
	if err != nil {
		log.Fatal(err)
	}
}
