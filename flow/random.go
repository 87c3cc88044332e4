package flow

import (
	_ "embed"
	"sync"
)

//go:embed random.wgsl
var randomSource string

var randomLib = sync.OnceValue(func() *Lib { return MustDefine(randomSource) })

// Uniform returns n random multiples of 2^-24, from 0 up to 1, which is left out. Each is a function of the
// seed and its index alone, with the same bits on every backend. So the numbers take no memory, and fuse with
// what follows. Different seeds give independent numbers. An n above 2^32 is [ErrOverflow].
//
// Element i is the top 24 bits of word i%2 of Philox2x32-10, whose counter is i/2 and the high half of the
// seed, and whose key is the low half. That is not fit for secrets.
func Uniform(n int, seed uint64) Flow[float32] {
	return random("Uniform", n, seed, "uniformOf(randomWord(x, 0u, seed))")
}

// Normal is [Uniform] for the normal distribution with mean 0 and variance 1. Element i is the quantile that
// the generator's word picks, with 2^31 added to the counter. So it is independent of Uniform's, and lies within ±6.24.
// It is within 3e-6 of that quantile, relative, and backends can differ in its last bits.
func Normal(n int, seed uint64) Flow[float32] {
	return random("Normal", n, seed, "normalOf(randomWord(x, 1u, seed))")
}

func random(name string, n int, seed uint64, expr string) Flow[float32] {
	if n < 0 {
		return Fail[float32](shapeError("%s of %d elements", name, n))
	}
	return MapTo[float32](Range(n), expr, randomLib(), Vars{"seed": seed})
}
