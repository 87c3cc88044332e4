// Package philox gives the numbers of flow.Uniform and flow.Normal in plain Go.
package philox

import (
	"math"
	"math/big"
	"math/bits"
)

const (
	factor, rounds = 0xd256d193, 10
	// KeyStep is added to the key after each round.
	KeyStep = 0x9e3779b9
	// NormalTolerance is the relative error that flow.Normal may have.
	NormalTolerance = 3e-6
)

// Draw is the place of one random number.
type Draw struct {
	Index uint32
	Seed  uint64
}

// Words is Philox2x32-10.
func (d Draw) Words() (first, second uint32) {
	first, second = d.Index, uint32(d.Seed>>32)
	for round := range uint32(rounds) {
		high, low := bits.Mul32(first, factor)
		first, second = high^second^(uint32(d.Seed)+round*KeyStep), low
	}
	return first, second
}

// DrawOf runs Philox backwards with the key 0, to find where it gives two words.
func DrawOf(first, second uint32) Draw {
	inverse := uint32(new(big.Int).ModInverse(big.NewInt(factor), big.NewInt(1<<32)).Uint64())
	for round := uint32(rounds); round > 0; round-- {
		before := second * inverse
		high, _ := bits.Mul32(before, factor)
		first, second = before, first^high^((round-1)*KeyStep)
	}
	return Draw{first, uint64(second) << 32}
}

// Uniform is the element of flow.Uniform.
func (d Draw) Uniform() float32 {
	first, _ := d.Words()
	return float32(first>>8) / (1 << 24)
}

// Normal is the true value of the element of flow.Normal.
func (d Draw) Normal() float64 {
	_, second := d.Words()
	return math.Sqrt2 * math.Erfinv(float64(second|1)/(1<<31)-1)
}
