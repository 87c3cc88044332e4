// Package ir is the scalar program that the checker produces, the planner
// fuses and the backends compile.
//
// A program is a graph of pure, total operations on 32-bit values. Nothing in
// it traps or has an effect, so a value may be computed early, twice or in a
// lane that discards it. What can go wrong is itself a value: see [Guard].
package ir

import (
	"fmt"
	"strings"
)

// Type is the type of a value. Signedness belongs to operations, not to values.
type Type uint8

// The types. In a uint32, a Float is its IEEE 754 bits and a Bool is 0 or [True].
const (
	Word Type = iota
	Float
	Bool
)

// True is the bit pattern of a true Bool.
const True = ^uint32(0)

func (t Type) String() string { return [...]string{"word", "float", "bool"}[t] }

// Ref names a node by its position in [Func.Nodes].
type Ref int32

// Node is one operation.
type Node struct {
	Op   Op
	Type Type
	Args [3]Ref // the first Op.Arity() are in use
	// Imm is the bits of a Const, the number of a Param, an Input or a Gather's
	// table, and for If, Loop, Var and Result the position in [Func.Controls].
	Imm uint32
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

// Has reports whether any node is an op.
func (f *Func) Has(op Op) bool {
	for i := range f.Nodes {
		if f.Nodes[i].Op == op {
			return true
		}
	}
	return false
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
