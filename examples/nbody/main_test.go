package main

import (
	"math"
	"testing"

	"github.com/millrace-go/millrace/flow"
)

func softDistance(a, b Star) float64 {
	squares := softening
	for axis := range 3 {
		squares += math.Pow(float64(a.At[axis]-b.At[axis]), 2)
	}
	return math.Sqrt(squares)
}

func plainStep(stars []Star) {
	drift := func() {
		for k := range 3 * len(stars) {
			stars[k/3].At[k%3] += dt / 2 * stars[k/3].Velocity[k%3]
		}
	}
	drift()
	for k, star := range stars {
		for _, other := range stars {
			weight := float32(dt / math.Pow(softDistance(star, other), 3))
			for axis := range 3 {
				stars[k].Velocity[axis] += weight * other.Mass * (other.At[axis] - star.At[axis])
			}
		}
	}
	drift()
}

func plainEnergy(stars []Star) (total float64) {
	for k, star := range stars {
		for _, speed := range star.Velocity {
			total += float64(star.Mass*speed*speed) / 2
		}
		for _, other := range stars[:k] {
			total -= float64(star.Mass*other.Mass) / softDistance(star, other)
		}
	}
	return total
}

func TestStarsMoveAndKeepTheirEnergy(t *testing.T) {
	const n, steps = 70, 100
	var got []Star
	var total float32
	later := flow.Iterate(flow.From(cluster(n)), steps, step)
	if err := flow.Run(t.Context(), later.To(&got), energy(later).To(&total)); err != nil {
		t.Fatal(err)
	}
	want := cluster(n)
	if before := plainEnergy(want); !(math.Abs(float64(total)/before-1) < 1e-4) {
		t.Errorf("the energy has gone from %v to %v", before, total)
	}
	for range steps {
		plainStep(want)
	}
	for k := range want {
		if gap := math.Pow(softDistance(got[k], want[k]), 2) - softening; !(gap < 1e-8) {
			t.Errorf("star %d is %v, want %v", k, got[k], want[k])
		}
	}
}
