package ir

import (
	"fmt"
	"math"
)

// Builder grows a program. Equal nodes are stored once and constants are folded
// as they arrive. The zero Builder is ready for use.
type Builder struct {
	graph     Func // holds dead nodes too
	interned  map[Node]Ref
	branches  map[string]Ref // If nodes, by their operands
	openLoops int
}

// Len is the number of nodes so far, dead ones included.
func (b *Builder) Len() int { return len(b.graph.Nodes) }

// Node returns the node that r names.
func (b *Builder) Node(r Ref) Node { return b.graph.Nodes[r] }

// Constant returns the bits of r, if it is a constant.
func (b *Builder) Constant(r Ref) (bits uint64, ok bool) {
	n := &b.graph.Nodes[r]
	return n.Imm, n.Op == Const
}

// Const returns a constant of type t.
func (b *Builder) Const(t Type, bits uint64) Ref {
	return b.intern(Node{Op: Const, Type: t, Imm: bits})
}

// Word returns a Word constant.
func (b *Builder) Word(w uint32) Ref { return b.Const(Word, uint64(w)) }

// Float returns a Float constant.
func (b *Builder) Float(f float32) Ref { return b.Const(Float, uint64(math.Float32bits(f))) }

// Bool returns a Bool constant.
func (b *Builder) Bool(v bool) Ref { return b.Const(Bool, truth(v)) }

// Param returns parameter number k.
func (b *Builder) Param(t Type, k int) Ref { return b.intern(Node{Op: Param, Type: t, Imm: uint64(k)}) }

// Params returns a parameter of each type, numbered from first.
func (b *Builder) Params(first int, types []Type) []Ref {
	refs := make([]Ref, len(types))
	for k, t := range types {
		refs[k] = b.Param(t, first+k)
	}
	return refs
}

// Input returns kernel input number k.
func (b *Builder) Input(t Type, k int) Ref { return b.intern(Node{Op: Input, Type: t, Imm: uint64(k)}) }

// Gather returns an element of a table.
func (b *Builder) Gather(t Type, table int, index Ref) Ref {
	return b.intern(Node{Op: Gather, Type: t, Imm: uint64(table), Args: [3]Ref{index}})
}

// Guard returns value, tainted with the bits of the Word faults.
func (b *Builder) Guard(value, faults Ref) Ref {
	if b.is(faults, 0) {
		return value
	}
	return b.intern(Node{Op: Guard, Type: b.Node(value).Type, Args: [3]Ref{value, faults}})
}

// Require returns value, tainted with fault wherever ok does not hold.
func (b *Builder) Require(value, ok Ref, fault Fault) Ref {
	return b.Guard(value, b.Select(ok, b.Word(0), b.Word(uint32(fault))))
}

// Select returns yes where cond holds and no elsewhere.
func (b *Builder) Select(cond, yes, no Ref) Ref {
	if r, ok := b.simplifySelect(cond, yes, no); ok {
		return r
	}
	return b.intern(Node{Op: Select, Type: b.Node(yes).Type, Args: [3]Ref{cond, yes, no}})
}

// Op applies a primitive. Operands of the wrong number or type are a bug in the caller.
func (b *Builder) Op(op Op, args ...Ref) Ref {
	first, last := b.Node(args[0]).Type, b.Node(args[len(args)-1]).Type
	p := op.On(first)
	if p == nil || len(args) != p.Arity || last != first {
		panic(fmt.Sprintf("ir: %s is given %d operands, from a %s to a %s", op, len(args), first, last))
	}
	n := Node{Op: op, Type: p.Out}
	copy(n.Args[:], args)
	if r, ok := b.simplify(p, &n); ok {
		return r
	}
	return b.intern(n)
}

// If is Select for several values, with a request: skip what only one arm
// needs where no lane takes that arm.
func (b *Builder) If(cond Ref, yes, no []Ref) []Ref {
	results := make([]Ref, len(yes))
	control := Control{Cond: cond}
	var lazy []int
	_, decided := b.Constant(cond)
	for k := range yes {
		if decided || yes[k] == no[k] || b.Node(yes[k]).Op.IsLeaf() && b.Node(no[k]).Op.IsLeaf() {
			results[k] = b.Select(cond, yes[k], no[k])
			continue
		}
		lazy = append(lazy, k)
		control.Then = append(control.Then, yes[k])
		control.Else = append(control.Else, no[k])
	}
	if len(lazy) > 0 {
		for slot, r := range b.branch(control) {
			results[lazy[slot]] = r
		}
	}
	return results
}

func (b *Builder) branch(c Control) []Ref {
	key := fmt.Sprint(c.Cond, c.Then, c.Else)
	node, ok := b.branches[key]
	if !ok {
		b.graph.Controls = append(b.graph.Controls, c)
		node = b.closeControl(If, len(b.graph.Controls)-1)
		if b.branches == nil {
			b.branches = map[string]Ref{}
		}
		b.branches[key] = node
	}
	return b.graph.Controls[b.Node(node).Imm].Results
}

// MaxLoopDepth is how deeply loops can nest.
const MaxLoopDepth = 64

// OpenLoop is a loop under construction.
type OpenLoop struct {
	Vars    []Ref // the loop's variables, for use until it is closed
	control int
}

// Open starts a loop with variables of the given types. Loops are closed in the
// reverse order of their opening.
func (b *Builder) Open(types []Type) OpenLoop {
	loop := OpenLoop{control: len(b.graph.Controls)}
	for slot, t := range types {
		loop.Vars = append(loop.Vars, b.intern(Node{Op: Var, Type: t, Imm: uint64(loop.control), Slot: int32(slot)}))
	}
	b.graph.Controls = append(b.graph.Controls, Control{Vars: loop.Vars, Depth: b.openLoops})
	b.openLoops++
	return loop
}

// Close ends a loop with the Init, Cond, Then, Else and Turns of c, and returns
// its results. The caller sees to it that the loop ends within [MaxTurns] turns.
func (b *Builder) Close(loop OpenLoop, c Control) []Ref {
	b.openLoops--
	c.Vars, c.Depth = loop.Vars, b.openLoops
	b.graph.Controls[loop.control] = c
	b.closeControl(Loop, loop.control)
	return b.graph.Controls[loop.control].Results
}

func (b *Builder) closeControl(op Op, control int) Ref {
	node := b.intern(Node{Op: op, Imm: uint64(control)})
	c := &b.graph.Controls[control]
	c.Results = make([]Ref, len(c.Then))
	for slot, value := range c.Then {
		c.Results[slot] = b.intern(Node{
			Op: Result, Type: b.Node(value).Type, Args: [3]Ref{node}, Imm: uint64(control), Slot: int32(slot),
		})
	}
	return node
}

func (b *Builder) intern(n Node) Ref {
	if r, ok := b.interned[n]; ok {
		return r
	}
	if b.interned == nil {
		b.interned = map[Node]Ref{}
	}
	r := Ref(len(b.graph.Nodes))
	b.graph.Nodes = append(b.graph.Nodes, n)
	b.interned[n] = r
	return r
}

func (b *Builder) is(r Ref, bits uint64) bool {
	got, ok := b.Constant(r)
	return ok && got == bits
}
