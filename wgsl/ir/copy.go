package ir

import (
	"maps"
	"slices"
)

// Env says what stands in for the free values and the primitives of a function
// that is copied. A nil field leaves those as they are.
type Env struct {
	Params []Ref
	Input  func(t Type, k int) Ref
	Gather func(t Type, table int, index Ref) Ref
	Guard  func(value, faults Ref) Ref
	Op     func(op Op, args ...Ref) Ref
}

// Call copies f into the program with args for its parameters, and returns its results.
func (b *Builder) Call(f *Func, args ...Ref) []Ref { return b.Copy(f, f.Results, Env{Params: args}) }

// Copy copies the nodes of f that roots need into the program, and returns the copies of roots.
func (b *Builder) Copy(f *Func, roots []Ref, env Env) []Ref {
	c := newCopier(b, f, roots, env)
	for _, r := range c.live {
		c.node(r)
	}
	return c.all(roots)
}

// Func returns the part of the program that results need.
func (b *Builder) Func(results ...Ref) *Func {
	// A copy can fold nodes away and leave their operands dead, so copy until nothing goes.
	for from := &b.graph; ; {
		var to Builder
		to.graph.Results = to.Copy(from, results, Env{})
		if len(to.graph.Nodes) >= len(from.Nodes) {
			return &Func{Nodes: to.graph.Nodes, Controls: to.graph.Controls, Results: to.graph.Results}
		}
		from, results = &to.graph, to.graph.Results
	}
}

type copier struct {
	to    *Builder
	from  *Func
	env   Env
	live  []Ref       // ascending
	moved map[Ref]Ref // has a key for each live node
	loops map[uint64]OpenLoop
}

func newCopier(to *Builder, from *Func, roots []Ref, env Env) *copier {
	return copierFrom(to, from, roots, env, nil)
}

// copierFrom is newCopier where some nodes have their copies already.
func copierFrom(to *Builder, from *Func, roots []Ref, env Env, given map[Ref]Ref) *copier {
	c := &copier{to: to, from: from, env: env, moved: map[Ref]Ref{}}
	maps.Copy(c.moved, given)
	pending := slices.Clone(roots)
	for len(pending) > 0 {
		r := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if _, seen := c.moved[r]; seen {
			continue
		}
		c.moved[r] = 0
		c.live = append(c.live, r)
		pending = from.appendNeeds(pending, r)
	}
	slices.Sort(c.live)
	return c
}

// appendNeeds appends what r keeps alive. Unlike Uses it tells a control's results and variables apart.
func (f *Func) appendNeeds(needs []Ref, r Ref) []Ref {
	n := &f.Nodes[r]
	switch n.Op {
	case If, Loop:
		return append(needs, f.Controls[n.Imm].Cond)
	case Var:
		c := &f.Controls[n.Imm]
		return append(needs, c.Init[n.Slot], c.Else[n.Slot])
	case Result:
		c := &f.Controls[n.Imm]
		needs = append(needs, c.Then[n.Slot])
		if f.Nodes[n.Args[0]].Op == If {
			needs = append(needs, c.Else[n.Slot])
		}
	}
	return append(needs, n.Operands()...)
}

func (c *copier) all(refs []Ref) []Ref {
	copies := make([]Ref, len(refs))
	for k, r := range refs {
		copies[k] = c.moved[r]
	}
	return copies
}

// whereLive returns the elements of refs whose counterpart in by is being copied.
func (c *copier) whereLive(refs, by []Ref) []Ref {
	var kept []Ref
	for k, r := range by {
		if _, live := slices.BinarySearch(c.live, r); live {
			kept = append(kept, refs[k])
		}
	}
	return kept
}

func (c *copier) node(r Ref) {
	n := &c.from.Nodes[r]
	switch n.Op {
	case Var:
		c.open(n.Imm)
	case If:
		control := c.prune(n.Imm, If)
		c.bind(control.Results, c.to.If(c.moved[control.Cond], c.all(control.Then), c.all(control.Else)))
	case Loop:
		control := c.prune(n.Imm, Loop)
		c.bind(control.Results, c.to.Close(c.open(n.Imm), c.translate(control)))
	case Result: // bound by its control
	default:
		c.moved[r] = c.value(n)
	}
}

func (c *copier) value(n *Node) Ref {
	var args [3]Ref
	for k, arg := range n.Operands() {
		args[k] = c.moved[arg]
	}
	switch {
	case n.Op == Param && c.env.Params != nil:
		return c.env.Params[n.Imm]
	case n.Op == Input && c.env.Input != nil:
		return c.env.Input(n.Type, int(n.Imm))
	case n.Op.IsLeaf():
		return c.to.intern(*n)
	case n.Op == Gather && c.env.Gather != nil:
		return c.env.Gather(n.Type, int(n.Imm), args[0])
	case n.Op == Gather:
		return c.to.Gather(n.Type, int(n.Imm), args[0])
	case n.Op == Guard && c.env.Guard != nil:
		return c.env.Guard(args[0], args[1])
	case n.Op == Guard:
		return c.to.Guard(args[0], args[1])
	case n.Op == Select:
		return c.to.Select(args[0], args[1], args[2])
	case c.env.Op != nil:
		return c.env.Op(n.Op, args[:n.Op.Arity()]...)
	}
	return c.to.Op(n.Op, args[:n.Op.Arity()]...)
}

// prune returns a control of the source without its dead results and variables.
func (c *copier) prune(index uint64, op Op) Control {
	whole := c.from.Controls[index]
	elseBy := whole.Results
	if op == Loop {
		elseBy = whole.Vars
	}
	return Control{
		Cond:    whole.Cond,
		Then:    c.whereLive(whole.Then, whole.Results),
		Else:    c.whereLive(whole.Else, elseBy),
		Results: c.whereLive(whole.Results, whole.Results),
		Vars:    c.whereLive(whole.Vars, whole.Vars),
		Init:    c.whereLive(whole.Init, whole.Vars),
		Turns:   whole.Turns,
	}
}

func (c *copier) translate(loop Control) Control {
	return Control{
		Init: c.all(loop.Init), Cond: c.moved[loop.Cond],
		Then: c.all(loop.Then), Else: c.all(loop.Else), Turns: loop.Turns,
	}
}

// open opens the copy of a loop, once. It has the live variables, then one of each extra type.
func (c *copier) open(index uint64, extra ...Type) OpenLoop {
	if loop, ok := c.loops[index]; ok {
		return loop
	}
	vars := c.prune(index, Loop).Vars
	var types []Type
	for _, v := range vars {
		types = append(types, c.from.Nodes[v].Type)
	}
	loop := c.to.Open(append(types, extra...))
	c.bind(vars, loop.Vars)
	if c.loops == nil {
		c.loops = map[uint64]OpenLoop{}
	}
	c.loops[index] = loop
	return loop
}

func (c *copier) bind(originals, copies []Ref) {
	for k, r := range originals {
		c.moved[r] = copies[k]
	}
}
