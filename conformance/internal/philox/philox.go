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

// Block is a counter and a key, of which the seed holds the counter's second word and the key.
type Block struct {
	Counter uint32
	Seed    uint64
}

// Words is Philox2x32-10.
func (b Block) Words() [2]uint32 {
	first, second := b.Counter, uint32(b.Seed>>32)
	for round := range uint32(rounds) {
		high, low := bits.Mul32(first, factor)
		first, second = high^second^(uint32(b.Seed)+round*KeyStep), low
	}
	return [2]uint32{first, second}
}

// BlockOf runs Philox backwards with the key 0, to find where it gives two words.
func BlockOf(first, second uint32) Block {
	inverse := uint32(new(big.Int).ModInverse(big.NewInt(factor), big.NewInt(1<<32)).Uint64())
	for round := uint32(rounds); round > 0; round-- {
		before := second * inverse
		high, _ := bits.Mul32(before, factor)
		first, second = before, first^high^((round-1)*KeyStep)
	}
	return Block{first, uint64(second) << 32}
}

// IsNormal reports whether the words of b go to flow.Normal, and not to flow.Uniform.
func (b Block) IsNormal() bool { return b.Counter >= 1<<31 }

// Draw returns the place of the number that gets one of its words.
func (b Block) Draw(word int) Draw { return Draw{2*b.Counter + uint32(word), b.Seed} }

// Draw is the place of one random number.
type Draw struct {
	Index uint32
	Seed  uint64
}

// Uniform is the element of flow.Uniform.
func (d Draw) Uniform() float32 {
	return float32(Block{d.Index / 2, d.Seed}.Words()[d.Index%2]>>8) / (1 << 24)
}

// Normal is the true value of the element of flow.Normal.
func (d Draw) Normal() float64 { return Quantile(Block{d.Index/2 + 1<<31, d.Seed}.Words()[d.Index%2]) }

// Quantile is the value of the normal distribution that a word picks.
func Quantile(word uint32) float64 { return math.Sqrt2 * math.Erfinv(float64(word|1)/(1<<31)-1) }
