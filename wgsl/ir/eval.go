package ir

// Evaluator runs a function on one set of values at a time. It is the
// reference for what a function means, and is not fast.
type Evaluator struct {
	// Inputs and Tables hold what Input and Gather nodes read.
	Inputs []uint64
	Tables [][]uint64

	f      *Func
	body   Block
	values []uint64
}

// NewEvaluator prepares to run f. It ignores Guard nodes: see [Builder.CallChecked].
func NewEvaluator(f *Func) *Evaluator {
	return &Evaluator{f: f, body: f.Schedule(), values: make([]uint64, len(f.Nodes))}
}

// Eval returns the results for the given parameters.
func (e *Evaluator) Eval(params ...uint64) []uint64 {
	for r, n := range e.f.Nodes {
		switch n.Op {
		case Const:
			e.values[r] = n.Imm
		case Param:
			e.values[r] = params[n.Imm]
		case Input:
			e.values[r] = e.Inputs[n.Imm]
		}
	}
	e.run(e.body)
	return e.get(e.f.Results)
}

func (e *Evaluator) run(block Block) {
	for _, step := range block {
		n := &e.f.Nodes[step.Ref]
		if n.Op == If || n.Op == Loop {
			e.control(step, n)
		} else {
			e.values[step.Ref] = e.value(n)
		}
	}
}

func (e *Evaluator) value(n *Node) uint64 {
	x, y, z := e.values[n.Args[0]], e.values[n.Args[1]], e.values[n.Args[2]]
	switch n.Op {
	case Gather:
		if table := e.Tables[n.Imm]; x < uint64(len(table)) {
			return table[x]
		}
		return 0
	case Guard:
		return x
	case Select:
		return Choose(x, y, z)
	}
	return e.f.Primitive(n).Eval(x, y)
}

// Choose is the reference implementation of Select.
func Choose(cond, yes, no uint64) uint64 {
	if cond != 0 {
		return yes
	}
	return no
}

func (e *Evaluator) control(step Step, n *Node) {
	c := &e.f.Controls[n.Imm]
	e.set(c.Vars, c.Init)
	for e.run(step.Head); e.values[c.Cond] == 0; e.run(step.Head) {
		e.run(step.Else)
		if n.Op == If {
			e.set(c.Results, c.Else)
			return
		}
		e.set(c.Vars, c.Else)
	}
	e.run(step.Then)
	e.set(c.Results, c.Then)
}

func (e *Evaluator) get(refs []Ref) []uint64 {
	values := make([]uint64, len(refs))
	for k, r := range refs {
		values[k] = e.values[r]
	}
	return values
}

// set assigns all at once, since a variable's next value can be another variable.
func (e *Evaluator) set(dst, src []Ref) {
	for k, value := range e.get(src) {
		e.values[dst[k]] = value
	}
}
