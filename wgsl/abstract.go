package wgsl

import (
	"cmp"
	"math"
	"math/big"

	"github.com/millrace-go/millrace/wgsl/internal/syntax"
)

// Literals without a suffix are worked out in 64 bits before they take a type.

var wholeOperators = map[string]func(z, a, b *big.Int) *big.Int{
	"+": (*big.Int).Add, "-": (*big.Int).Sub, "*": (*big.Int).Mul, "/": (*big.Int).Quo, "%": (*big.Int).Rem,
	"&": (*big.Int).And, "|": (*big.Int).Or, "^": (*big.Int).Xor,
}

var realOperators = map[string]func(a, b float64) float64{
	"+": func(a, b float64) float64 { return a + b },
	"-": func(a, b float64) float64 { return a - b },
	"*": func(a, b float64) float64 { return a * b },
	"/": func(a, b float64) float64 { return a / b },
	"%": math.Mod,
}

// realBuiltins and realBinaryBuiltins are worked out in 64 bits too.
// Any other builtin folds in the type of its context.
var (
	realBuiltins = map[string]func(float64) float64{
		"abs": math.Abs, "acos": math.Acos, "acosh": math.Acosh, "asin": math.Asin, "asinh": math.Asinh,
		"atan": math.Atan, "atanh": math.Atanh, "ceil": math.Ceil, "cos": math.Cos, "cosh": math.Cosh,
		"erf": math.Erf, "erfc": math.Erfc, "exp": math.Exp, "exp2": math.Exp2, "expm1": math.Expm1,
		"floor": math.Floor, "log": math.Log, "log10": math.Log10, "log1p": math.Log1p, "log2": math.Log2,
		"round": math.RoundToEven, "sin": math.Sin, "sinh": math.Sinh, "sqrt": math.Sqrt, "tan": math.Tan,
		"tanh": math.Tanh, "trunc": math.Trunc,
		"sign": func(x float64) float64 { return float64(cmp.Compare(x, 0)) },
	}
	realBinaryBuiltins = map[string]func(a, b float64) float64{
		"atan2": math.Atan2, "max": math.Max, "min": math.Min, "pow": math.Pow,
	}
)

// abstractBinary takes abstract operands of one type.
func (l *lowerer) abstractBinary(op string, a, b *value, pos syntax.Pos) *value {
	switch order := cmp.Or(cmp.Compare(a.whole, b.whole), cmp.Compare(a.real, b.real)); {
	case comparisons[op]:
		holds := map[string]bool{
			"==": order == 0, "!=": order != 0, "<": order < 0, "<=": order <= 0, ">": order > 0, ">=": order >= 0,
		}
		return l.truth(holds[op])
	case a.t == abstractInt:
		return narrowed(wholeOperators[op](new(big.Int), big.NewInt(a.whole), big.NewInt(b.whole)), pos)
	}
	return realValue(realOperators[op](a.real, b.real), pos)
}

func abstractShift(op string, n, count int64, pos syntax.Pos) *value {
	if op == ">>" {
		return wholeValue(n >> count)
	}
	return narrowed(new(big.Int).Lsh(big.NewInt(n), uint(min(count, 64))), pos)
}

func narrowed(n *big.Int, pos syntax.Pos) *value {
	if !n.IsInt64() {
		pos.Fail("this constant does not fit in 64 bits")
	}
	return wholeValue(n.Int64())
}

// widened returns a constant float as an abstract float.
func (l *lowerer) widened(v *value) *value {
	bits, _ := l.b.Constant(v.ref)
	return &value{t: abstractFloat, real: v.t.ir().Value(bits), fixed: true}
}

// abstractBuiltin returns nil unless all arguments are abstract and the builtin has a 64-bit form.
func (l *lowerer) abstractBuiltin(name string, args []*value, pos syntax.Pos) *value {
	var wholes []int64
	var reals []float64
	for _, arg := range args {
		if !arg.t.isAbstract() {
			return nil
		}
		if arg.t == abstractInt {
			wholes = append(wholes, arg.whole)
		}
		reals = append(reals, l.convert(arg, abstractFloat, pos).real)
	}
	switch allWhole := len(wholes) == len(args); {
	case allWhole && name == "abs" && len(args) == 1:
		return narrowed(new(big.Int).Abs(big.NewInt(wholes[0])), pos)
	case allWhole && name == "sign" && len(args) == 1:
		return wholeValue(int64(cmp.Compare(wholes[0], 0)))
	case allWhole && name == "min" && len(args) == 2:
		return wholeValue(min(wholes[0], wholes[1]))
	case allWhole && name == "max" && len(args) == 2:
		return wholeValue(max(wholes[0], wholes[1]))
	case allWhole && name == "clamp" && len(args) == 3:
		return wholeValue(min(max(wholes[0], wholes[1]), wholes[2]))
	case len(args) == 1 && realBuiltins[name] != nil:
		return realValue(realBuiltins[name](reals[0]), pos)
	case len(args) == 2 && realBinaryBuiltins[name] != nil:
		return realValue(realBinaryBuiltins[name](reals[0], reals[1]), pos)
	}
	return nil
}
