package slot_test

import (
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/millrace-go/millrace/fuse/slot"
)

// operation is a method of Int, with what it means in plain Go.
type operation struct {
	name  string
	taped func(a, b slot.Int) slot.Int
	plain func(a, b int) int
	// takes, if not nil, says which arguments it is defined for.
	takes func(a, b int) bool
	// assumes says that it branches.
	assumes bool
}

func truth(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

func naturals(a, b int) bool { return min(a, b) >= 0 && max(a, b) < 1<<15 }

func divisible(a, b int) bool { return naturals(a, b) && b > 0 }

func mixed(a, b, c int) int { return (3*a + b + c) % 5 }

var operations = []operation{
	{name: "Plus", taped: slot.Int.Plus, plain: func(a, b int) int { return a + b }},
	{name: "Minus", taped: slot.Int.Minus, plain: func(a, b int) int { return a - b }},
	{name: "Times", taped: slot.Int.Times, plain: func(a, b int) int { return a * b }, takes: naturals},
	{name: "Over", taped: slot.Int.Over, plain: func(a, b int) int { return a / b }, takes: divisible},
	{name: "Mod", taped: slot.Int.Mod, plain: func(a, b int) int { return a % b }, takes: divisible},
	{
		name: "CeilOver", taped: slot.Int.CeilOver, takes: divisible,
		plain: func(a, b int) int { return a/b + truth(a%b > 0) },
	},
	{name: "Min", taped: slot.Int.Min, plain: func(a, b int) int { return min(a, b) }},
	{name: "Max", taped: slot.Int.Max, plain: func(a, b int) int { return max(a, b) }},
	{
		name: "Any and None", taped: func(a, b slot.Int) slot.Int { return a.Any().Plus(b.None()) }, takes: naturals,
		plain: func(a, b int) int { return truth(a > 0) + truth(b == 0) },
	},
	{
		name: "Apply", taped: func(a, b slot.Int) slot.Int { return slot.Apply(mixed, a, b, a) },
		plain: func(a, b int) int { return mixed(a, b, a) },
	},
	{
		name: "Is", taped: func(a, b slot.Int) slot.Int { return slot.Const(truth(a.Is(b))) }, assumes: true,
		plain: func(a, b int) int { return truth(a == b) },
	},
	{
		name: "Less", taped: func(a, b slot.Int) slot.Int { return slot.Const(truth(a.Less(b))) }, assumes: true,
		plain: func(a, b int) int { return truth(a < b) },
	},
	{
		name: "Fix", taped: func(a, _ slot.Int) slot.Int { return slot.Const(a.Fix()) }, assumes: true,
		plain: func(a, _ int) int { return a },
	},
}

// instruction applies an operation to two earlier values.
type instruction struct {
	*operation
	a, b int
}

var constants = []int{0, 1, 2}

// compute returns the constants, the slots and the result of each instruction. It stops at one that is not defined.
func compute(program []instruction, slots []int) (values []int, isDefined bool) {
	values = slices.Concat(constants, slots)
	for _, in := range program {
		a, b := values[in.a], values[in.b]
		if in.takes != nil && !in.takes(a, b) {
			return values, false
		}
		values = append(values, in.plain(a, b))
	}
	return values, true
}

func record(program []instruction, slots []int) (tape *slot.Tape, values []slot.Int) {
	tape = slot.NewTape(slots)
	defer tape.Seal()
	for _, c := range constants {
		values = append(values, slot.Const(c))
	}
	for k := range slots {
		values = append(values, tape.Load(k))
	}
	for _, in := range program {
		values = append(values, in.taped(values[in.a], values[in.b]))
	}
	return tape, values
}

func randomSlots(random *rand.Rand) []int { return []int{random.IntN(6), random.IntN(6)} }

// randomProgram is defined for the slots. It draws on few values, so that one often undoes another.
func randomProgram(random *rand.Rand, slots []int) (program []instruction) {
	for len(program) < 6 {
		known := len(constants) + len(slots) + len(program)
		next := instruction{&operations[random.IntN(len(operations))], random.IntN(known), random.IntN(known)}
		if _, isDefined := compute(append(program, next), slots); isDefined {
			program = append(program, next)
		}
	}
	return program
}

// A tape holds only where each branch would go the same way, and then gives what plain Go does.
// It does hold there, unless a number has passed one that it was found to differ from.
func TestReplayEqualsAFreshComputation(t *testing.T) {
	random, held, failed := rand.New(rand.NewPCG(1, 2)), 0, 0
	for range 30_000 {
		first := randomSlots(random)
		program := randomProgram(random, first)
		tape, taped := record(program, first)
		recorded, _ := compute(program, first)
		for _, slots := range [][]int{first, randomSlots(random), randomSlots(random)} {
			want, isDefined := compute(program, slots)
			if !isDefined {
				continue
			}
			branchesAgree, sidesAgree := true, true
			for k, in := range program {
				at := len(want) - len(program) + k
				branchesAgree = branchesAgree && (!in.assumes || want[at] == recorded[at])
				sidesAgree = sidesAgree && (in.name != "Is" || in.isLess(want) == in.isLess(recorded))
			}
			values := make([]int, tape.Len())
			holds := tape.Replay(slots, values)
			if holds != branchesAgree && (holds || sidesAgree) {
				t.Fatalf("%v, recorded for %v: the replay for %v says %v", program, first, slots, holds)
			}
			held, failed = held+truth(holds), failed+truth(!holds)
			for k := 0; holds && k < len(want); k++ {
				if got := taped[k].In(values); got != want[k] || taped[k].Peek() != recorded[k] {
					t.Fatalf("%v for %v: value %d for %v is %d, want %d", program, first, k, slots, got, want[k])
				}
			}
		}
	}
	if min(held, failed) < 10_000 {
		t.Errorf("%d replays have held, and %d have not", held, failed)
	}
}

func (in instruction) isLess(values []int) bool { return values[in.a] < values[in.b] }

func (in instruction) String() string { return fmt.Sprintf("%s(%d, %d)", in.name, in.a, in.b) }

// The planner fuses passes whose lengths are the same formula, with no assumption.
func TestEqualFormulasAreTheSame(t *testing.T) {
	tape := slot.NewTape([]int{6, 4})
	a, b := tape.Load(0), tape.Load(1)
	for name, pair := range map[string][2]slot.Int{
		"a":           {tape.Load(0), a},
		"b + a":       {b.Plus(a), a.Plus(b)},
		"2 × a":       {slot.Const(2).Times(a), a.Scaled(2)},
		"max(b, a)":   {b.Max(a), a.Max(b)},
		"a - b + b":   {a.Minus(b).Plus(b), a},
		"b + (a - b)": {b.Plus(a.Minus(b)), a},
		"a + b - a":   {a.Plus(b).Minus(a), b},
		"a × b / b":   {a.Times(b).Over(b), a},
		"a × b % a":   {a.Times(b).Mod(a), slot.Zero},
		"a × 0":       {a.Scaled(0), slot.Zero},
		"⌈a / a⌉":     {a.CeilOver(a), slot.One},
	} {
		if pair[0] != pair[1] {
			t.Errorf("%s is a formula of its own", name)
		}
	}
}

func TestLesserAndGreaterAssumeTheirChoice(t *testing.T) {
	tape := slot.NewTape([]int{4, 6})
	a, b := tape.Load(0), tape.Load(1)
	if slot.Lesser(b, a) != a || slot.Greater(a, b) != b {
		t.Error("they do not return one of their arguments")
	}
	if values := make([]int, tape.Len()); !tape.Replay([]int{0, 9}, values) || tape.Replay([]int{9, 0}, values) {
		t.Error("the tape does not hold for just that order")
	}
}

func TestAProductSaturates(t *testing.T) {
	tape := slot.NewTape([]int{2})
	square, values := tape.Load(0).Times(tape.Load(0)), make([]int, 2)
	for _, n := range []int{1 << (bits.UintSize / 2), 3 << (bits.UintSize/2 - 2), math.MaxInt} {
		if !tape.Replay([]int{n}, values) || square.In(values) != math.MaxInt {
			t.Errorf("the square of %d is %d", n, square.In(values))
		}
	}
}
