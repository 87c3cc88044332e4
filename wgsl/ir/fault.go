package ir

// Fault is a set of things that went wrong while a value was computed.
type Fault uint32

// The faults.
const (
	FaultIndex    Fault = 1 << iota // an index or a key was out of range
	FaultLoop                       // a loop ran out of turns
	FaultOverflow                   // an exact integer result did not fit
	FaultEmpty                      // a reduction without an identity met no element
)

// MaxTurns is how many loop turns one evaluation of an expression can take.
const MaxTurns = 1 << 20

// CallChecked is Call without the Guard nodes. Beside the results it returns a
// Word with the faults that taint them. A fault spreads to all that is computed
// from its value, but not out of an arm of a Select, If, Both or Either that is
// not taken.
func (b *Builder) CallChecked(f *Func, args ...Ref) (results []Ref, faults Ref) {
	if !f.Has(Guard) {
		return b.Call(f, args...), b.Word(0)
	}
	t := tainter{newCopier(b, f, f.Results, Env{Params: args}), map[Ref]Ref{}}
	for _, r := range t.live {
		t.node(r)
	}
	return t.all(f.Results), t.union(f.Results...)
}

// tainter copies a function and derives the faults of each node beside its value.
type tainter struct {
	*copier
	faults map[Ref]Ref
}

func (t tainter) node(r Ref) {
	n := &t.from.Nodes[r]
	switch n.Op {
	case Var:
		t.open(n.Imm, Word)
	case If:
		t.branch(t.prune(n.Imm, If))
	case Loop:
		t.loop(t.open(n.Imm, Word), t.prune(n.Imm, Loop))
	case Result: // bound by its control
	case Guard:
		t.moved[r] = t.moved[n.Args[0]]
		t.faults[r] = t.or(t.union(n.Operands()...), t.moved[n.Args[1]])
	default:
		t.moved[r] = t.value(n)
		t.faults[r] = t.spread(n)
	}
}

func (t tainter) spread(n *Node) Ref {
	var yes, no Ref
	switch n.Op {
	case Select:
		yes, no = t.union(n.Args[1]), t.union(n.Args[2])
	case Both:
		yes, no = t.union(n.Args[1]), t.union()
	case Either:
		yes, no = t.union(), t.union(n.Args[1])
	default:
		return t.union(n.Operands()...)
	}
	return t.or(t.union(n.Args[0]), t.to.Select(t.moved[n.Args[0]], yes, no))
}

func (t tainter) branch(c Control) {
	results := t.to.If(t.moved[c.Cond], t.withFaults(c.Then), t.withFaults(c.Else))
	t.bind(c.Results, results)
	for k, r := range c.Results {
		t.faults[r] = t.or(t.union(c.Cond), results[len(c.Results)+k])
	}
}

// loop gathers the faults of every turn in one more variable, the last of open. What only the last turn
// computes taints one result each, since the others may come from a path that did not compute it.
func (t tainter) loop(open OpenLoop, c Control) {
	init, turn := t.union(c.Init...), t.or(t.union(c.Cond), t.union(c.Else...))
	gathered := open.Vars[len(open.Vars)-1]
	soFar := gathered
	if t.to.is(turn, 0) {
		soFar = init
	}
	copied := t.translate(c)
	copied.Init = append(copied.Init, init)
	copied.Else = append(copied.Else, t.or(gathered, turn))
	slots := make([]int, len(c.Then))
	for k, value := range c.Then {
		slots[k] = Position(&copied.Then, t.or(t.or(soFar, t.union(c.Cond)), t.union(value)))
	}
	results := t.to.Close(open, copied)
	t.bind(c.Results, results)
	for k, r := range c.Results {
		if !t.to.is(copied.Then[slots[k]], 0) {
			t.faults[r] = results[slots[k]]
		}
	}
}

// withFaults returns the copies of refs, then the faults of each.
func (t tainter) withFaults(refs []Ref) []Ref {
	both := t.all(refs)
	for _, r := range refs {
		both = append(both, t.union(r))
	}
	return both
}

func (t tainter) union(refs ...Ref) Ref {
	all := t.to.Word(0)
	for _, r := range refs {
		if faults, ok := t.faults[r]; ok {
			all = t.or(all, faults)
		}
	}
	return all
}

func (t tainter) or(x, y Ref) Ref {
	if x == y {
		return x
	}
	return t.to.Op(Or, x, y)
}
