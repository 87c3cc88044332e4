package compose

import (
	"math/rand/v2"
	"reflect"
	"slices"
)

// generator grows a composition. It evaluates each step for the first round, and so can prefer those that work.
type generator struct {
	random *rand.Rand
	table  []*operation
	oracle *oracle
	// scope holds the steps that a new one can use. A loop that is still open stands for its state.
	scope  []step
	nextID int
	depth  int // of open loops
}

const (
	roundCount = 3
	maxDepth   = 2
	attempts   = 20
)

func generate(seed uint64, table []*operation) composition {
	g := &generator{random: rand.New(rand.NewPCG(seed, 0)), table: table}
	rounds := g.rounds()
	g.oracle = newOracle(rounds[0])
	slice := g.pickOperation(func(op *operation) bool { return len(op.params) == 0 })
	for range oneOf(g.random, 1, 1, 2, 2, 3) {
		g.addSource(slice)
	}
	for range 1 + g.random.IntN(oneOf(g.random, 4, 8, 14)) {
		g.addStep()
	}
	return composition{g.scope, g.readings(), rounds}.pruned()
}

// rounds often have lengths near those before, since such lengths share a plan.
func (g *generator) rounds() []round {
	rounds := make([]round, roundCount)
	for k := range rounds {
		rounds[k].seed = g.random.Uint64()
		for which := range rounds[k].lengths {
			n := randomLength(g.random)
			if k > 0 && oneIn(g.random, 2) {
				before := rounds[k-1].lengths[which]
				n = max(before+oneOf(g.random, -1, 0, 1, 3, -before/5, before/7), 0)
			}
			rounds[k].lengths[which] = n
		}
	}
	return rounds
}

func (g *generator) addSource(slice *operation) {
	g.add(slice)
	for data, isAdded := g.last(), false; !isAdded; {
		isAdded = g.add(g.pickOperation(func(op *operation) bool { return takes(op, data) }), data.id)
	}
}

func takes(op *operation, x step) bool { return len(op.params) > 0 && op.params[0] == x.op.result }

func (g *generator) last() step { return g.scope[len(g.scope)-1] }

func (g *generator) addStep() {
	arrays := g.find(func(s step) bool {
		return !isSlice(s.op.result) && !isValue(s.op.result) && !s.op.has(estimates)
	})
	for range attempts {
		x := g.pickRecent(arrays)
		op := g.pickOperation(func(op *operation) bool {
			lacks := func(param reflect.Type) bool { return len(g.ofType(param)) == 0 }
			return takes(op, x) && !slices.ContainsFunc(op.params, lacks) && (!op.loops || g.depth < maxDepth)
		})
		in := []int{x.id}
		for _, param := range op.params[1:] {
			in = append(in, g.pickPartner(x, g.ofType(param)).id)
		}
		if op.has(needsGoInteger) && !g.isGoInteger(in[1]) {
			continue
		}
		if g.add(op, in...) {
			return
		}
	}
}

func (g *generator) isGoInteger(id int) bool {
	return slices.ContainsFunc(g.scope, func(s step) bool {
		return s.id == id && s.op.name == "Sum64" && s.op.element.fields[0].bits < 64
	})
}

// add appends a step, unless it is unfit. It seldom takes a fault, a refusal or a loop that ignores its state.
func (g *generator) add(op *operation, in ...int) bool {
	s := step{id: g.nextID, op: op, in: in, seed: g.random.Uint64()}
	if s.id == maxSteps {
		return false
	}
	g.nextID++
	if op.loops {
		g.addBody(&s)
	}
	scope := append(slices.Clip(g.scope), s)
	if g.oracle.evaluate(s) && (g.isSound(scope, s) || oneIn(g.random, 12)) {
		g.scope = scope
		return true
	}
	for ; g.nextID > s.id; g.nextID-- {
		delete(g.oracle.calls, g.nextID-1)
	}
	return false
}

func (g *generator) isSound(scope []step, s step) bool {
	usesState := func(inner step) bool { return slices.Contains(inner.in, s.id) }
	if s.op.loops && !slices.ContainsFunc(flattened(s.body), usesState) {
		return false
	}
	return len(g.oracle.results[s.id].faults) == 0 && !mayBeRefused(scope, s.id)
}

// addBody adds steps until one can be the next state.
func (g *generator) addBody(loop *step) {
	outer, start := g.scope, g.oracle.results[loop.in[0]]
	loop.next = loop.id
	g.oracle.results[loop.id] = start
	g.scope = append(slices.Clip(outer), *loop)
	g.depth++
	mayResize := oneIn(g.random, 3)
	for count, least := 1, 1+g.random.IntN(3); count <= 6 && (count <= least || loop.next == loop.id); count++ {
		g.addStep()
		keepsShape := g.oracle.results[g.last().id].shape() == start.shape()
		if g.last().op.result == loop.op.result && !g.last().op.has(estimates) && (keepsShape || mayResize) {
			loop.next = g.last().id
		}
	}
	g.depth--
	loop.body, g.scope = needed(g.scope[len(outer)+1:], loop.next), outer
}

func (g *generator) find(suits func(step) bool) []step {
	return slices.DeleteFunc(slices.Clone(g.scope), func(s step) bool { return !suits(s) })
}

func (g *generator) ofType(t reflect.Type) []step {
	return g.find(func(s step) bool { return s.op.result == t && !s.op.has(estimates) })
}

func (g *generator) pickRecent(steps []step) step {
	if oneIn(g.random, 3) {
		return oneOf(g.random, steps...)
	}
	return steps[len(steps)-1]
}

// pickPartner prefers a step other than x that is as long.
func (g *generator) pickPartner(x step, steps []step) step {
	partner := oneOf(g.random, steps...)
	if partner.id == x.id || g.rows(partner) != g.rows(x) {
		return oneOf(g.random, steps...)
	}
	return partner
}

func (g *generator) rows(s step) int { return g.oracle.results[s.id].shape().rows }

func (g *generator) pickOperation(suits func(*operation) bool) *operation {
	var lots []*operation
	for _, op := range g.table {
		if suits(op) {
			for range max(op.often, 1) {
				lots = append(lots, op)
			}
		}
	}
	return oneOf(g.random, lots...)
}

func (g *generator) readings() []reading {
	results := g.find(func(s step) bool { return !isSlice(s.op.result) })
	var readings []reading
	for range oneOf(g.random, 0, 1, 1, 2) {
		s, how := g.pickRecent(results), byCollect
		if isFlow(s.op.result) && !oneIn(g.random, 3) {
			how = byChunks
		}
		readings = append(readings, reading{way: how, outputs: []output{{id: s.id}}})
	}
	// This one comes last, since it may overwrite inputs.
	readings = append(readings, reading{way: byRun, outputs: g.outputs(results)})
	if oneIn(g.random, 8) {
		readings[g.random.IntN(len(readings))].cancelAt = 1 + g.random.IntN(oneOf(g.random, 4, 30))
	}
	return readings
}

// outputs names most of the results that no step uses, and some that are used.
func (g *generator) outputs(results []step) []output {
	isUsed := map[int]bool{}
	for _, s := range g.scope {
		for _, user := range flattened([]step{s}) {
			for _, id := range user.in {
				isUsed[id] = id != s.id // in a loop's body, its id is the state
			}
		}
	}
	inputs := g.find(func(s step) bool { return isSlice(s.op.result) && isBorrowed(g.scope, s.id) })
	var outputs []output
	for _, s := range slices.Backward(append(results, oneOf(g.random, results...))) {
		if isUsed[s.id] && !oneIn(g.random, 6) {
			continue
		}
		more := append(slices.Clip(outputs), g.destination(s, &inputs))
		if len(outputs) == 0 || !mayBeRefused(g.scope, reading{outputs: more}.ids()...) || oneIn(g.random, 6) {
			outputs = more
		}
	}
	g.random.Shuffle(len(outputs), reflect.Swapper(outputs))
	return outputs
}

// destination can take one of the inputs, which is then no longer on offer.
func (g *generator) destination(s step, inputs *[]step) output {
	if isValue(s.op.result) {
		return output{id: s.id}
	}
	k := slices.IndexFunc(*inputs, func(in step) bool { return in.op.result == destinationOf(s.op.result, "To") })
	if k < 0 || oneIn(g.random, 2) {
		into := oneOf(g.random, intoNew, intoNew, intoRoom, intoGap, intoKept)
		return output{id: s.id, into: into, offset: g.random.IntN(5), spare: oneOf(g.random, 0, 0, 0, -1, 1)}
	}
	out := output{id: s.id, into: intoInput, input: (*inputs)[k].id, offset: oneOf(g.random, 0, 0, 1, 3, 300)}
	*inputs = slices.Delete(*inputs, k, k+1)
	return out
}
