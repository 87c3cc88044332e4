package conformance

import (
	"fmt"
	"slices"

	"github.com/millrace-go/millrace/flow"
)

// extremesOfNegations nests integer minima and maxima over negated operands, which drivers merge into one instruction.
func extremesOfNegations(s *suite) {
	s.needsTime()
	extremesOf(s, whole[int32](s, 37, -30000, -1))
	extremesOf(s, whole[int32](s, 3000, -30000, 30000))
	extremesOf(s, whole[uint32](s, 3000, 0, 30000))
}

func extremesOf[T int32 | uint32](s *suite, xs []T) {
	abs := func(x T) T {
		if x < 0 {
			return -x
		}
		return x
	}
	vars := flow.Vars{"k": 7}
	for text, f := range map[string]func(x T) T{
		"abs(x)":                       abs,
		"abs(x % 1000)":                func(x T) T { return abs(x % 1000) },
		"abs(x - k)":                   func(x T) T { return abs(x - 7) },
		"max(abs(x), k)":               func(x T) T { return max(abs(x), 7) },
		"0 - x":                        func(x T) T { return -x },
		"max(max(x, k - x), k)":        func(x T) T { return max(x, 7-x, 7) },
		"min(min(x, 0 - x), k)":        func(x T) T { return min(x, -x, 7) },
		"max(max(x, ~x + 1), k)":       func(x T) T { return max(x, -x, 7) },
		"max(max(x, x * ~(x - x)), k)": func(x T) T { return max(x, -x, 7) },
		"clamp(0 - x, k, 100 * k)":     func(x T) T { return min(max(-x, 7), 700) },
		"max(max(0 - x, k), x >> 1)":   func(x T) T { return max(-x, 7, x>>1) },
		"select(x, 0 - x, x < 0 - x)":  func(x T) T { return max(x, -x) },
	} {
		what := fmt.Sprintf("%s over %d of %T", text, len(xs), xs[0])
		x, want := of(s, xs...).Map(text, vars), generate(len(xs), func(i int) T { return f(xs[i]) })
		peaks := generate(len(xs), func(i int) T { return slices.Max(want[:i+1]) })
		troughs := generate(len(xs), func(i int) T { return slices.Min(want[:i+1]) })
		returns(s, what, x.Collect, want)
		returns(s, "the running maximum of "+what, x.Scan("max(a, b)").Collect, peaks)
		returns(s, "the running minimum of "+what, x.Scan("min(a, b)").Collect, troughs)
		returns(s, "the maximum of "+what, x.Max().Get, slices.Max(want))
		returns(s, "the minimum of "+what, x.Min().Get, slices.Min(want))
	}
}
