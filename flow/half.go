package flow

import (
	"math"
	"strconv"

	"github.com/millrace-go/millrace/internal/graph"
)

// Float16 holds the bits of an IEEE 754 half. An expression reads it as f32, and a result is rounded to it.
// [As] converts whole flows. To give it another name use an alias: a new type that is made from it is a uint16.
type Float16 uint16

// BFloat16 holds the first 16 bits of a float32. It is otherwise as [Float16].
type BFloat16 uint16

// Float32 returns the number, which is exact.
func (h Float16) Float32() float32 { return math.Float32frombits(uint32(graph.F16.Widen(uint64(h)))) }

// Float32 returns the number, which is exact.
func (h BFloat16) Float32() float32 { return math.Float32frombits(uint32(graph.BF16.Widen(uint64(h)))) }

// String returns the number in decimal.
func (h Float16) String() string { return strconv.FormatFloat(float64(h.Float32()), 'g', -1, 32) }

// String returns the number in decimal.
func (h BFloat16) String() string { return strconv.FormatFloat(float64(h.Float32()), 'g', -1, 32) }
