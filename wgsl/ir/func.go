// Package ir is the scalar program that the checker produces, the planner
// fuses and the backends compile.
//
// A program is a graph of pure, total operations on scalars. Nothing in
// it traps or has an effect, so a value may be computed early, twice or in a
// lane that discards it. What can go wrong is itself a value: see [Guard].
package ir

import (
	"fmt"
	"slices"
	"strings"
)

// Type is the type of a value. Signedness belongs to operations, not to values.
type Type uint8

// The types. In a uint64, a Float or a Double is its IEEE 754 bits and a Bool is 0 or [True].
// A 64-bit integer is two Words, the low one first.
const (
	Word Type = iota
	Float
	Bool
	Double
)

// True is the bit pattern of a true Bool.
const True = 0xffffffff

func (t Type) String() string { return [...]string{"word", "float", "bool", "double"}[t] }

// IsFloat reports whether t is Float or Double.
func (t Type) IsFloat() bool { return t == Float || t == Double }

// Words is how many 32-bit words a value takes in memory, where the low one comes first.
func (t Type) Words() int {
	if t == Double {
		return 2
	}
	return 1
}

// Words is how many 32-bit words some values take, one after another.
func Words(types []Type) (words int) {
	for _, t := range types {
		words += t.Words()
	}
	return words
}

// AppendWords appends the bits of some values as they lie in memory.
func AppendWords(words []uint32, types []Type, values []uint64) []uint32 {
	for k, t := range types {
		for word := range t.Words() {
			words = append(words, uint32(values[k]>>(32*word)))
		}
	}
	return words
}

// Ref names a node by its position in [Func.Nodes].
type Ref int32

// Node is one operation.
type Node struct {
	Op   Op
	Type Type
	Args [3]Ref // the first Op.Arity() are in use
	// Imm is the bits of a Const, the number of a Param, an Input or a Gather's
	// table, and for If, Loop, Var and Result the position in [Func.Controls].
	Imm uint64
	// Slot says which of its control's variables or results a Var or Result is.
	Slot int32
}

// Operands returns the arguments that are in use.
func (n *Node) Operands() []Ref { return n.Args[:n.Op.Arity()] }

// Control holds the operands of an If or a Loop.
//
// An If gives Then where Cond holds and Else elsewhere.
//
// A Loop sets Vars to Init, and then to Else for as long as Cond does not
// hold. It gives Then. Cond, Then and Else are functions of Vars alone, so a
// lane whose Vars stay as they are stays finished.
type Control struct {
	Cond       Ref
	Then, Else []Ref
	Results    []Ref // the Result node for each of Then

	Vars, Init []Ref
	Depth      int // the number of loops that were open around this one
	Turns      int // the most turns that the loop can take, or 0 if that is not known
}

// Func is an immutable program without dead code. A node stands after all that it uses.
type Func struct {
	Nodes    []Node
	Controls []Control
	Results  []Ref
}

// Uses calls visit for each node that r reads directly.
func (f *Func) Uses(r Ref, visit func(Ref)) {
	n := &f.Nodes[r]
	for _, arg := range n.Operands() {
		visit(arg)
	}
	if n.Op != If && n.Op != Loop {
		return
	}
	c := &f.Controls[n.Imm]
	for _, refs := range [][]Ref{c.Init, {c.Cond}, c.Then, c.Else} {
		for _, ref := range refs {
			visit(ref)
		}
	}
}

// Primitive returns the description of a node of f for the type of its operands, or nil if it is structural.
func (f *Func) Primitive(n *Node) *Primitive { return n.Op.On(f.Nodes[n.Args[0]].Type) }

// Has reports whether any node is an op.
func (f *Func) Has(op Op) bool {
	for i := range f.Nodes {
		if f.Nodes[i].Op == op {
			return true
		}
	}
	return false
}

// HasDoubles reports whether any value is a Double.
func (f *Func) HasDoubles() bool {
	return slices.ContainsFunc(f.Nodes, func(n Node) bool { return n.Type == Double })
}

// ResultTypes returns the type of each result.
func (f *Func) ResultTypes() []Type {
	types := make([]Type, len(f.Results))
	for i, r := range f.Results {
		types[i] = f.Nodes[r].Type
	}
	return types
}

// String dumps the program. Programs with the same dump are the same.
func (f *Func) String() string {
	var s strings.Builder
	for i := range f.Nodes {
		n := &f.Nodes[i]
		fmt.Fprintf(&s, "%d: %s %s", i, n.Type, n.Op)
		switch n.Op {
		case Const:
			fmt.Fprintf(&s, " %#x", n.Imm)
		case Param, Input, Gather:
			fmt.Fprintf(&s, " #%d", n.Imm)
		case Var, Result:
			fmt.Fprintf(&s, " #%d.%d", n.Imm, n.Slot)
		case If, Loop:
			fmt.Fprintf(&s, " #%d %v", n.Imm, f.Controls[n.Imm])
		}
		for _, arg := range n.Operands() {
			fmt.Fprintf(&s, " %d", arg)
		}
		s.WriteByte('\n')
	}
	fmt.Fprintf(&s, "return %v\n", f.Results)
	return s.String()
}
