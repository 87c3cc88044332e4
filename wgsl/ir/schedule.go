package ir

import "math/bits"

// Block is a run of steps, in an order in which they can be computed.
type Block []Step

// Step computes one node. Leaves are in no step, and a Result is set by its control's step.
//
// For an If, Then and Else compute what only that arm needs. For a Loop, Head
// runs at the start of every turn and computes Cond, Else runs if there is to
// be another turn, and Then runs once at the end; both can use Head's values.
type Step struct {
	Ref              Ref
	Head, Then, Else Block
}

// Schedule orders f. It puts each node in the innermost arm that holds all its
// uses, but outside each loop whose variables it does not depend on.
func (f *Func) Schedule() Block {
	s := scheduler{Func: f, home: make([]*region, len(f.Nodes)), arms: make([]arms, len(f.Controls))}
	top := &region{}
	s.place(top)
	s.done = make([]bool, len(f.Nodes))
	for _, r := range f.Results {
		s.emit(r)
	}
	return top.steps
}

// region is a block under construction.
type region struct {
	parent *region
	level  int
	loop   *Control // set for the head of a loop, which is the parent of its arms
	steps  Block
}

func (r *region) child() *region { return &region{parent: r, level: r.level + 1} }

type arms struct{ head, yes, no *region }

type scheduler struct {
	*Func
	home []*region
	arms []arms
	done []bool
}

// place finds the home of each node, users first.
func (s *scheduler) place(top *region) {
	loops := s.loopsNeeded()
	s.use(top, s.Results...)
	for r := len(s.Nodes) - 1; r >= 0; r-- {
		n := &s.Nodes[r]
		if s.home[r] == nil || n.Op.IsLeaf() {
			continue
		}
		home := hoist(s.home[r], bits.Len64(loops[r]))
		s.home[r] = home
		s.use(home, n.Operands()...)
		if n.Op == If || n.Op == Loop {
			s.placeControl(n, home)
		}
	}
}

func (s *scheduler) placeControl(n *Node, home *region) {
	c := &s.Controls[n.Imm]
	head := home
	if n.Op == Loop {
		head = home.child()
		head.loop = c
	}
	a := arms{head, head.child(), head.child()}
	s.arms[n.Imm] = a
	s.use(home, c.Init...)
	s.use(head, c.Cond)
	s.use(a.yes, c.Then...)
	s.use(a.no, c.Else...)
}

// loopsNeeded returns for each node the depths, as bits, of the loops whose variables it needs.
func (s *scheduler) loopsNeeded() []uint64 {
	loops := make([]uint64, len(s.Nodes))
	for r := range s.Nodes {
		s.Uses(Ref(r), func(used Ref) { loops[r] |= loops[used] })
		switch n := &s.Nodes[r]; n.Op {
		case Var:
			loops[r] = 1 << s.Controls[n.Imm].Depth
		case Loop:
			loops[r] &^= 1 << s.Controls[n.Imm].Depth
		}
	}
	return loops
}

// hoist returns the innermost region around home that is in no loop of the given depth or deeper.
func hoist(home *region, depth int) *region {
	for r := home; r != nil; r = r.parent {
		if r.loop != nil && r.loop.Depth >= depth {
			home = r.parent
		}
	}
	return home
}

func (s *scheduler) use(in *region, refs ...Ref) {
	for _, r := range refs {
		s.home[r] = commonAncestor(s.home[r], in)
	}
}

func commonAncestor(a, b *region) *region {
	if a == nil {
		return b
	}
	for a != b {
		if a.level < b.level {
			a, b = b, a
		}
		a = a.parent
	}
	return a
}

// emit works depth first, which keeps a value close to its first use.
func (s *scheduler) emit(r Ref) {
	n := &s.Nodes[r]
	if s.done[r] || n.Op.IsLeaf() {
		return
	}
	s.done[r] = true
	s.Uses(r, s.emit)
	step := Step{Ref: r}
	switch n.Op {
	case Result:
		return
	case Loop:
		step.Head = s.arms[n.Imm].head.steps
		fallthrough
	case If:
		step.Then, step.Else = s.arms[n.Imm].yes.steps, s.arms[n.Imm].no.steps
	}
	s.home[r].steps = append(s.home[r].steps, step)
}

// Cost is the most operations that a block of f can take. A loop of unknown length counts as
// unknownTurns turns. Those of that kind inside it count as one, since a nest shares its budget.
func (f *Func) Cost(block Block, unknownTurns int) float64 {
	var cost float64
	for _, step := range block {
		turns, innerTurns := 1, unknownTurns
		if n := &f.Nodes[step.Ref]; n.Op == Loop {
			if turns = f.Controls[n.Imm].Turns; turns == 0 {
				turns, innerTurns = unknownTurns, 1
			}
		}
		inner := f.Cost(step.Head, innerTurns) + f.Cost(step.Else, innerTurns)
		cost += 1 + float64(turns)*inner + f.Cost(step.Then, unknownTurns)
	}
	return cost
}

// Turns is the most loop turns that a block of f can take, up to [MaxTurns],
// which also stands for a number that is not known.
func (f *Func) Turns(block Block) int {
	total := 0
	for _, step := range block {
		inner := f.Turns(step.Head) + f.Turns(step.Else)
		if n := &f.Nodes[step.Ref]; n.Op == Loop {
			turns := f.Controls[n.Imm].Turns
			if turns == 0 || 1+inner > MaxTurns/turns {
				return MaxTurns
			}
			inner = turns * (1 + inner)
		}
		total = min(total+inner+f.Turns(step.Then), MaxTurns)
	}
	return total
}
