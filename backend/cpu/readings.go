package cpu

import (
	"slices"

	"github.com/millrace-go/millrace/backend/cpu/internal/tile"
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// Stepping an accumulator stores a tile for each value of its state, and merging those lanes costs as much as a short
// row does. Readings only fold by primitives, which happens in registers. An accumulator with Updates is one reading.

// readings joins those of all sinks of a kernel. What they find out about a leaf is a list of facts, of which the
// first is the number of its elements. Their functions have those facts as parameters.
type readings struct {
	facts []ir.Type
	// After the usual readings there can be one more, which is needed where one of the doubts is not 0.
	each   []joinedReading
	doubts []int
}

type joinedReading struct {
	folds []factFold
	// operands has a result for each fold, and reads the kernel's inputs.
	operands *ir.Func
	// end gives the facts from firstEnded on.
	end        *ir.Func
	firstEnded int
	// states holds the fact for each value of the kernel's states, if this reading can be the last.
	states []int
}

// factFold is a primitive that finds a fact.
type factFold struct {
	op   ir.Op
	fact int
	// load is the input that is its operand, if that lies in lanes along the row, or else -1.
	load int
}

// computedFolds counts those of the usual readings whose operand is not a load.
func (k *kernel) computedFolds() (count int) {
	for _, own := range k.readings().each[:k.readingCount] {
		for _, fold := range own.folds {
			if fold.load < 0 {
				count++
			}
		}
	}
	return count
}

// usualReadings returns those that are not rare.
func usualReadings(acc *fuse.Accumulator) []fuse.Reading {
	if last := len(acc.Readings) - 1; last >= 0 && acc.Readings[last].IsRare {
		return acc.Readings[:last]
	}
	return acc.Readings
}

// countReadings returns the most that a sink has, or 0 unless all have some.
func (k *kernel) countReadings() (most int) {
	if !k.onlyFolds || k.Term != nil {
		return 0
	}
	for n, sink := range k.Sinks {
		if sink.Acc.Readings == nil && k.updates[n] == nil {
			return 0
		}
		most = max(most, len(usualReadings(sink.Acc)), 1)
	}
	return most
}

// joiner builds readings.
type joiner struct {
	*kernel
	all   readings
	b     ir.Builder
	body  []ir.Ref
	count ir.Ref
	known [][]ir.Ref // for each sink
	// folded holds the fact for a primitive with an operand, so that sinks share it.
	folded   map[fuse.Update]ir.Ref
	folds    []factFold
	operands []ir.Ref
}

func (k *kernel) joinReadings() *readings {
	j := &joiner{kernel: k, folded: map[fuse.Update]ir.Ref{}, known: make([][]ir.Ref, len(k.Sinks))}
	j.body, j.count = j.b.Call(k.Body), j.newFact(ir.Word)
	for turn := range k.readingCount {
		for n, sink := range k.Sinks {
			if own := usualReadings(sink.Acc); turn < len(own) {
				j.add(n, own[turn])
			} else if turn == 0 {
				j.known[n] = j.fold(n, sink.Acc.Step)
			}
		}
		j.endReading()
	}
	for n, sink := range k.Sinks {
		for _, rare := range sink.Acc.Readings[len(usualReadings(sink.Acc)):] {
			doubt := j.known[n][len(sink.Acc.Identity)]
			j.all.doubts = append(j.all.doubts, int(j.b.Node(doubt).Imm))
			j.add(n, rare)
		}
	}
	if j.all.doubts != nil {
		j.endReading()
	}
	all := j.all // without the builder
	return &all
}

func (j *joiner) add(sink int, r fuse.Reading) {
	j.known[sink] = j.b.Call(r.End, slices.Concat(j.fold(sink, r.Step), j.known[sink], []ir.Ref{j.count})...)
}

func (j *joiner) newFact(t ir.Type) ir.Ref {
	j.all.facts = append(j.all.facts, t)
	return j.b.Param(t, len(j.all.facts)-1)
}

// fold returns the facts that are the totals of a sink's step.
func (j *joiner) fold(sink int, step *ir.Func) (totals []ir.Ref) {
	env := ir.Env{Params: slices.Concat(make([]ir.Ref, len(step.Results)), j.known[sink])}
	for _, v := range j.Sinks[sink].Values {
		env.Params = append(env.Params, j.body[v])
	}
	for _, u := range fuse.UpdatesOf(step) {
		u.Operand = j.b.Copy(step, []ir.Ref{u.Operand}, env)[0]
		if _, isKnown := j.folded[u]; !isKnown {
			j.folds = append(j.folds, factFold{op: u.Op, fact: len(j.all.facts), load: j.loadOf(u.Operand)})
			j.operands, j.folded[u] = append(j.operands, u.Operand), j.newFact(j.b.Node(u.Operand).Type)
		}
		totals = append(totals, j.folded[u])
	}
	return totals
}

func (j *joiner) loadOf(r ir.Ref) int {
	switch n := j.b.Node(r); n.Op {
	case ir.Pin, ir.Bits, ir.FromBits:
		return j.loadOf(n.Args[0])
	case ir.Input:
		if in := &j.Inputs[n.Imm]; in.Kind == fuse.Load && in.Col == fuse.Unit && j.Units[in.From] == 4*j.laneWords {
			return int(n.Imm)
		}
	}
	return -1
}

// endReading makes a fact of each value that is known, unless it is one.
func (j *joiner) endReading() {
	joined := joinedReading{folds: j.folds, operands: j.b.Func(j.operands...), firstEnded: len(j.all.facts)}
	var ended []ir.Ref
	for sink, values := range j.known {
		for k, r := range values {
			if n := j.b.Node(r); n.Op != ir.Param {
				ended, values[k] = append(ended, r), j.newFact(n.Type)
			}
			if k < len(j.Sinks[sink].Acc.Identity) {
				joined.states = append(joined.states, int(j.b.Node(values[k]).Imm))
			}
		}
	}
	joined.end = j.b.Func(ended...)
	j.all.each, j.folds, j.operands = append(j.all.each, joined), nil, nil
}

func (s *specifier) readOrConclude(r role, a axis) {
	if turn := int(r-reading) % readingTurns; r < concluding {
		s.read(turn, a, r >= readingTail)
		s.spec.Asks = s.spec.Asks || s.readingCount > 1 || a == flattened
	} else {
		s.conclude(turn)
	}
}

// declareFacts takes the kind of parameter for each type.
func (s *specifier) declareFacts(kind func(t ir.Type) tile.Param) (facts []ir.Ref) {
	for _, t := range s.readings().facts {
		facts = append(facts, s.param(t, kind(t)))
	}
	return facts
}

// read folds the operands along a line. Of flattened rows it writes those that are not loads.
func (s *specifier) read(turn int, a axis, isTail bool) {
	own, kind := &s.readings().each[turn], tile.Scalar
	if a == flattened {
		kind = tile.Lanes
	}
	facts, counts := s.declareFacts(func(ir.Type) tile.Param { return kind }), s.b.Bool(true)
	if isTail {
		counts = s.param(ir.Bool, tile.Lanes)
	}
	for k, operand := range s.call(own.operands, facts...) {
		fold, t := own.folds[k], s.b.Node(operand).Type
		if a != flattened {
			identity := s.b.Const(t, tile.Identity(fold.op, t))
			s.output(s.b.Select(counts, operand, identity), tile.Output{Action: tile.Fold, Op: fold.op})
		} else if fold.load < 0 {
			s.output(operand, tile.Output{})
		}
	}
	s.foldFaults(s.call(s.Body))
}

// conclude ends a reading for a row in each lane. The values of a fact lie without gaps.
func (s *specifier) conclude(turn int) {
	facts := s.declareFacts(s.factParam)
	for k, fact := range s.call(s.readings().each[turn].end, facts...) {
		s.spec.Items = append(s.spec.Items, tile.Item{First: k, Outputs: 1, Bytes: 4 * s.b.Node(fact).Type.Words()})
		s.output(fact, tile.Output{})
	}
}

func (k *kernel) factParam(t ir.Type) tile.Param {
	if t.Words() < k.laneWords {
		return tile.Picked
	}
	return tile.Lanes
}
