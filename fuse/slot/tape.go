package slot

import "math"

// Tape records what is computed from some slots, and what is assumed of it. It is for one
// goroutine until it is sealed, and then safe for concurrent use.
type Tape struct {
	formulas []*formula
	slots    []int
	known    map[operation]*formula
	// unused is memory for the next formulas, so that a replay finds them side by side.
	unused []formula
}

// formula is an operation on a tape.
type formula struct {
	operation
	function func(a, b, c int) int // of an apply
	tape     *Tape
	position int
	// The value is assumed to lie from low to high. That is all that comparisons with constants leave on the tape.
	low, high int
}

type operation struct {
	op   op
	args [3]Int
}

type op uint8

const (
	load op = iota // the slot whose number is the first argument
	apply
	add
	subtract
	multiply
	divide
	divideUp
	least
	greatest
	equal // gives 1 or 0, as less does
	less
)

// NewTape starts to record. It reads the slots until it is sealed.
func NewTape(slots []int) *Tape { return &Tape{slots: slots, known: map[operation]*formula{}} }

// Load returns slot number k.
func (t *Tape) Load(k int) Int {
	return Int{t.slots[k], t.intern(operation{op: load, args: [3]Int{Const(k)}})}
}

// Seal ends the recording. Of the tape's Ints, only [Int.In] and [Int.Peek] may be called afterwards.
func (t *Tape) Seal() { t.slots, t.known = nil, nil }

// Len is the number of values that Replay gives.
func (t *Tape) Len() int { return len(t.formulas) }

// Replay fills in the values for other slots, and reports whether all assumptions hold for those.
func (t *Tape) Replay(slots, values []int) bool {
	for k, f := range t.formulas {
		value := f.args[0].In(values)
		switch f.op {
		case load:
			value = slots[value]
		case apply:
			value = f.function(value, f.args[1].In(values), f.args[2].In(values))
		default:
			value = f.op.evaluate(value, f.args[1].In(values))
		}
		if value < f.low || value > f.high {
			return false
		}
		values[k] = value
	}
	return true
}

func (o op) evaluate(a, b int) int {
	switch o {
	case add:
		return a + b
	case subtract:
		return a - b
	case multiply:
		return saturatingProduct(a, b)
	case divide:
		return a / max(b, 1)
	case divideUp:
		return (a + b - 1) / max(b, 1)
	case least:
		return min(a, b)
	case greatest:
		return max(a, b)
	case equal:
		return truth(a == b)
	}
	return truth(a < b)
}

func truth(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

func (t *Tape) append(o operation, function func(a, b, c int) int) *formula {
	if len(t.unused) == 0 {
		t.unused = make([]formula, 1+len(t.formulas)/4)
	}
	f := &t.unused[0]
	*f = formula{operation: o, function: function, tape: t, position: t.Len(), low: math.MinInt, high: math.MaxInt}
	t.formulas, t.unused = append(t.formulas, f), t.unused[1:]
	return f
}

func (t *Tape) intern(o operation) *formula {
	f := t.known[o]
	if f == nil {
		f = t.append(o, nil)
		t.known[o] = f
	}
	return f
}

// tapeOf returns nil if all arguments are constants.
func tapeOf(args [3]Int) *Tape {
	for _, arg := range args {
		if !arg.isConst() {
			return arg.formula.tape
		}
	}
	return nil
}

func compute(o op, a, b Int) Int {
	value := o.evaluate(a.value, b.value)
	args := [3]Int{a, b}
	tape := tapeOf(args)
	if tape == nil {
		return Const(value)
	}
	return Int{value, tape.intern(operation{o, args})}
}

// commuting is compute with the arguments in a fixed order, so that a + b and b + a are one formula.
func commuting(o op, a, b Int) Int {
	if a.isConst() || !b.isConst() && b.formula.position < a.formula.position {
		a, b = b, a
	}
	return compute(o, a, b)
}
