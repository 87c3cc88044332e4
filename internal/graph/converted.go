package graph

import (
	"fmt"
	"math"
	"reflect"

	"golang.org/x/exp/constraints"
)

// Converted is the Data of a Source whose elements have another type in memory. It converts them to 32 bits
// on the host, so that the backend need not have that type.
type Converted struct {
	From   reflect.Kind
	To     Scalar
	Memory []byte
}

// Read converts the elements from start on into dst.
func (c *Converted) Read(dst []uint32, start int) error { return converters[c.From](c, dst, start) }

var converters = map[reflect.Kind]func(c *Converted, dst []uint32, start int) error{
	reflect.Int: convertFrom[int], reflect.Uint: convertFrom[uint], reflect.Uintptr: convertFrom[uintptr],
	reflect.Int8: convertFrom[int8], reflect.Uint8: convertFrom[uint8],
	reflect.Int16: convertFrom[int16], reflect.Uint16: convertFrom[uint16],
	reflect.Int32: convertFrom[int32], reflect.Uint32: convertFrom[uint32],
	reflect.Int64: convertFrom[int64], reflect.Uint64: convertFrom[uint64],
	reflect.Float32: convertFrom[float32], reflect.Float64: convertFrom[float64],
}

type number interface {
	constraints.Integer | constraints.Float
}

func convertFrom[S number](c *Converted, dst []uint32, start int) error {
	src := Recast[S](c.Memory)[start:][:len(dst)]
	var done int
	switch isFloat := c.From == reflect.Float32 || c.From == reflect.Float64; {
	case c.To == F32 && isFloat:
		done = round(Recast[float32](dst), src)
	case c.To == F32:
		done = convert(Recast[float32](dst), src)
	case c.To == I32:
		done = convert(Recast[int32](dst), src)
	default:
		done = convert(dst, src)
	}
	if done < len(dst) {
		return fmt.Errorf("%w: element %d is %v, which %s cannot hold", ErrOverflow, start+done, src[done], c.To)
	}
	return nil
}

// convert returns how many elements it has converted before one that T cannot hold exactly.
func convert[T, S number](dst []T, src []S) int {
	for k, x := range src {
		dst[k] = T(x)
		// Past 2^53 float64 rounds too. There the way back tells, and an odd x shows where that saturates.
		wide := float64(x)
		if float64(dst[k]) != wide || math.Abs(wide) >= 1<<53 && (S(dst[k]) != x || uint64(x)%2 != 0) {
			return k
		}
	}
	return len(src)
}

// round returns how many floats it has rounded before one that is too large.
func round[S number](dst []float32, src []S) int {
	const exponentBits = 0x7f800000
	dst = dst[:len(src)]
	for k, x := range src {
		dst[k] = float32(x)
		if math.Float32bits(dst[k])&exponentBits == exponentBits && math.Abs(float64(x)) <= math.MaxFloat64 {
			return k
		}
	}
	return len(src)
}
