package code

// Divergence marks, by ID, what can differ between the invocations of a workgroup: the value of an instruction
// or a variable, whether an instruction or a function is reached, and the number of turns of a Loop.
//
// It follows WGSL's analysis of uniformity, except that a variable that differs anywhere differs everywhere.
// Each function must have one call.
func (m *Module) Divergence() []bool {
	a := &analysis{graph: make(Graph, m.IDs)}
	for _, v := range m.Variables {
		if !isUniform(v) {
			a.sources = append(a.sources, v.ID)
		}
	}
	a.function(m.Entry())
	return a.graph.Reached(a.sources)
}

func isUniform(v *Variable) bool {
	if v.Space == Input {
		return v.Name == "workgroup_id" || v.Name == "num_workgroups" ||
			v.Name == "subgroup_size" || v.Name == "num_subgroups"
	}
	return v.IsReadOnly
}

// IsBarrier reports whether all invocations of a workgroup must reach an instruction of this kind together.
func (op Op) IsBarrier() bool { return op == Barrier || op == UniformLoad }

// analysis builds a graph with an edge from each thing to those that differ if it does.
type analysis struct {
	graph   Graph
	sources []int
	result  int // the node for that of the function in hand
}

// outcome is how a block ends.
type outcome struct {
	// control is the node that decides who gets to its end.
	control int
	// These say which jumps lead out of it.
	breaks, continues, returns bool
}

func (a *analysis) newNode() int {
	a.graph = append(a.graph, nil)
	return len(a.graph) - 1
}

// function returns the node for its result.
func (a *analysis) function(f *Function) int {
	outer, result := a.result, a.newNode()
	a.result = result
	a.block(f.Body, f.ID)
	a.result = outer
	return result
}

func (a *analysis) block(b Block, control int) outcome {
	all := outcome{control: control}
	for _, in := range b {
		a.graph.Add(all.control, in.ID)
		one := a.instruction(in, all.control)
		all = outcome{one.control, all.breaks || one.breaks, all.continues || one.continues, all.returns || one.returns}
	}
	return all
}

func (a *analysis) instruction(in *Instruction, control int) outcome {
	if in.Op == Call {
		a.call(in, control)
		return outcome{control: control}
	}
	for _, operand := range in.Args {
		a.graph.Add(operand.ID, in.ID)
	}
	for _, index := range in.Path {
		a.graph.Add(index.ID, in.ID)
	}
	switch in.Op {
	case Load:
		a.graph.Add(in.Var.ID, in.ID)
	case Store:
		a.graph.Add(in.ID, in.Var.ID)
	case Atomic, Subgroup:
		a.sources = append(a.sources, in.ID)
	case Return:
		a.graph.Add(in.ID, a.result)
	case BreakIf:
		control = in.ID
	case If, Switch, Loop:
		return a.construct(in, control)
	}
	return outcome{control, in.Op == Break, in.Op == Continue, in.Op == Return}
}

func (a *analysis) call(in *Instruction, control int) {
	a.graph.Add(control, in.Callee.ID)
	for k, p := range in.Callee.Params {
		if arg := in.Args[k]; p.Var == nil {
			a.graph.Add(arg.ID, p.ID)
		} else {
			a.graph.Add(arg.Var.ID, p.Var.ID)
			a.graph.Add(p.Var.ID, arg.Var.ID)
		}
	}
	result := a.function(in.Callee)
	a.graph.Add(result, in.ID)
}

// construct handles an instruction with blocks. Invocations meet again after it, unless a jump leads out of it.
func (a *analysis) construct(in *Instruction, control int) outcome {
	all := outcome{control: a.newNode()}
	for _, b := range in.Blocks {
		one := a.block(b, in.ID)
		a.graph.Add(one.control, all.control)
		all = outcome{all.control, all.breaks || one.breaks, all.continues || one.continues, all.returns || one.returns}
	}
	if in.Op == Loop { // who takes the next turn depends on who got through this one
		a.graph.Add(all.control, in.ID)
	}
	all.breaks, all.continues = all.breaks && in.Op == If, all.continues && in.Op != Loop
	if !all.breaks && !all.continues && !all.returns {
		all.control = control
	}
	return all
}
