// Package slot lets one plan serve many lengths and offsets.
//
// A slot is an integer that each run supplies. Planning works on [Int]s, which are ordinary
// numbers that remember how they were computed from slots. Whenever it branches on one, a
// [Tape] notes what it has assumed. Replaying the tape on other slots takes nanoseconds, and
// either gives every number of the plan anew or says that an assumption fails. So a plan is
// reused only where planning again would give the same plan.
package slot

import (
	"math"
	"math/bits"
	"strconv"
)

// Int is a constant, or a number that is computed from slots. The zero Int is the constant 0.
//
// Two Ints are == if they are computed in the same way, and so are equal in every run.
// [Int.Is] compares their present values.
type Int struct {
	value   int
	formula *formula // nil for a constant
}

// Const returns an Int that no slot changes.
func Const(n int) Int { return Int{value: n} }

// Zero and One are constants. For an Int that stands for a condition, they are false and true.
var (
	Zero = Const(0)
	One  = Const(1)
)

// In returns the value of a in a run, given what [Tape.Replay] has returned for it.
func (a Int) In(values []int) int {
	if a.formula == nil {
		return a.value
	}
	return values[a.formula.position]
}

// Peek returns the present value, and assumes nothing. Nothing in a plan may depend on it.
func (a Int) Peek() int { return a.value }

func (a Int) String() string { return strconv.Itoa(a.value) }

func (a Int) isConst() bool { return a.formula == nil }

// operands returns what a is made of, if it is the result of op.
func (a Int) operands(op op) (x, y Int, ok bool) {
	if a.formula == nil || a.formula.op != op {
		return x, y, false
	}
	return a.formula.args[0], a.formula.args[1], true
}

// undo returns x, if a is x op b or b op x.
func (a Int) undo(op op, b Int) (x Int, ok bool) {
	x, y, ok := a.operands(op)
	if ok && x == b {
		return y, true
	}
	return x, ok && y == b
}

// Split returns a as a sum of a constant and the rest. It looks into a few sums only.
func (a Int) Split() (rest Int, constant int) {
	const reach = 4
	return a.split(reach)
}

func (a Int) split(reach int) (rest Int, constant int) {
	x, y, isSum := a.operands(add)
	switch {
	case a.isConst():
		return Zero, a.value
	case !isSum || reach == 0:
		return a, 0
	}
	x, first := x.split(reach - 1)
	y, second := y.split(reach - 1)
	return x.Plus(y), first + second
}

// Plus returns a + b.
func (a Int) Plus(b Int) Int {
	if a == Zero {
		return b
	}
	if b == Zero {
		return a
	}
	if x, y, ok := a.operands(subtract); ok && y == b {
		return x
	}
	if x, y, ok := b.operands(subtract); ok && y == a {
		return x
	}
	return commuting(add, a, b)
}

// Minus returns a - b.
func (a Int) Minus(b Int) Int {
	if b == Zero {
		return a
	}
	if a == b {
		return Zero
	}
	if x, ok := a.undo(add, b); ok {
		return x
	}
	return compute(subtract, a, b)
}

// Times returns a × b, or the largest int if that is too large. Neither is negative.
func (a Int) Times(b Int) Int {
	switch {
	case a == Zero || b == One:
		return a
	case b == Zero || a == One:
		return b
	}
	return commuting(multiply, a, b)
}

// Scaled is Times for a constant.
func (a Int) Scaled(n int) Int { return a.Times(Const(n)) }

// Over returns a / b, rounded towards zero. If b is 0 the result is of no use, but does no harm.
func (a Int) Over(b Int) Int {
	if a == Zero || b == One {
		return a
	}
	if a == b {
		return One
	}
	if x, ok := a.undo(multiply, b); ok {
		return x
	}
	return compute(divide, a, b)
}

// CeilOver returns a / b, rounded up.
func (a Int) CeilOver(b Int) Int {
	if b == One || a == b {
		return a.Over(b)
	}
	return compute(divideUp, a, b)
}

// Mod returns the remainder of a / b.
func (a Int) Mod(b Int) Int { return a.Minus(a.Over(b).Times(b)) }

// Min returns the lesser of a and b, and assumes nothing.
func (a Int) Min(b Int) Int {
	if a == b {
		return a
	}
	return commuting(least, a, b)
}

// Max returns the greater of a and b, and assumes nothing.
func (a Int) Max(b Int) Int {
	if a == b {
		return a
	}
	return commuting(greatest, a, b)
}

// Any returns the condition that a, which is not negative, is above 0.
func (a Int) Any() Int { return a.Min(One) }

// None returns the condition that a, which is not negative, is 0.
func (a Int) None() Int { return One.Minus(a.Any()) }

// And returns the condition that the conditions a and b both hold.
func (a Int) And(b Int) Int { return a.Times(b) }

// Or returns the condition that at least one of the conditions a and b holds.
func (a Int) Or(b Int) Int { return a.Max(b) }

// Apply returns f(a, b, c), for a function that depends on nothing else and takes any arguments.
func Apply(f func(a, b, c int) int, a, b, c Int) Int {
	value := f(a.value, b.value, c.value)
	args := [3]Int{a, b, c}
	tape := tapeOf(args)
	if tape == nil {
		return Const(value)
	}
	return Int{value, tape.append(operation{apply, args}, f)}
}

// Is reports whether a equals b, and assumes that this stays so.
// Of a constant that the other differs from, it assumes on which side it lies.
func (a Int) Is(b Int) bool {
	switch {
	case a == b:
	case a.isConst() || b.isConst():
		return !a.Less(b) && !b.Less(a)
	default:
		commuting(equal, a, b).Fix()
	}
	return a.value == b.value
}

// Less reports whether a is below b, and assumes that this stays so.
func (a Int) Less(b Int) bool {
	isLess := a.value < b.value
	switch {
	case a == b:
	case b.isConst() && isLess:
		a.assumeWithin(math.MinInt, b.value-1)
	case b.isConst():
		a.assumeWithin(b.value, math.MaxInt)
	case a.isConst() && isLess:
		b.assumeWithin(a.value+1, math.MaxInt)
	case a.isConst():
		b.assumeWithin(math.MinInt, a.value)
	default:
		compute(less, a, b).Fix()
	}
	return isLess
}

func (a Int) assumeWithin(low, high int) {
	if f := a.formula; f != nil {
		f.low, f.high = max(f.low, low), min(f.high, high)
	}
}

// Exceeds reports whether a is above n, and assumes that this stays so.
func (a Int) Exceeds(n int) bool { return Const(n).Less(a) }

// Fix returns the value of a, and assumes that it stays the same.
func (a Int) Fix() int {
	a.assumeWithin(a.value, a.value)
	return a.value
}

// Lesser is Min that returns one of its arguments, a if they are equal, and assumes which.
func Lesser(a, b Int) Int {
	if b.Less(a) {
		return b
	}
	return a
}

// Greater is Max that returns one of its arguments, a if they are equal, and assumes which.
func Greater(a, b Int) Int {
	if a.Less(b) {
		return b
	}
	return a
}

func saturatingProduct(a, b int) int {
	high, low := bits.Mul(uint(a), uint(b))
	if a >= 0 && b >= 0 && (high != 0 || low > math.MaxInt) {
		return math.MaxInt
	}
	return a * b
}
