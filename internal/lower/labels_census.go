package lower

import (
	"slices"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/fuse/slot"
	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// census holds the registers and slots in which the phases of a Label hand on what they have found.
// Its rows are the keys that earlier turns have found, and then those of the chunk.
type census struct {
	// storesKeys says that the first phase leaves the words of the keys in keys, and the mask in mask.
	storesKeys bool
	keys       list
	mask       int
	// known and fresh are the slots with the number of earlier keys, and of rows in the chunk.
	known, fresh int

	// ranges is the register with the least key and the span of each field. findings holds slots: see labels.wgsl.
	ranges   int
	findings []int

	// cells is the register with the key of each, in a hashed table.
	cells int
	// tickets is the register with that of each row, and ranks the one with the rank that each ticket stands for.
	tickets, ranks int
	// The columns of owners and strays are the words of their keys. Owners have one more, with their cells.
	owners, strays list

	// distinct holds the words of the keys so far, in order. In a loop, byRank starts with the label of each.
	distinct, byRank list
}

// isByLabel reports whether a step is a Label, or a Reduce by one.
func (s *step) isByLabel() bool { return s.census != nil }

// The positions in findings.
const (
	foundCells = iota
	foundSampled
	foundDistinct
	foundOnce
	foundTwice
	numFindings
)

// list is columns of words, each in a register. Rows is a slot.
type list struct {
	registers []int
	rows      int
}

func (s *scripter) newList(columns int) list { return list{s.newRegisters(columns), s.newSlot()} }

func (s *scripter) newCensus(label *step) census {
	words := keyWords(s.steps[label.In[0]].Type)
	c := census{known: s.newSlot(), fresh: s.newSlot(), findings: s.newSlots(numFindings)}
	c.keys, c.distinct, c.byRank = s.newList(words), s.newList(words), s.newList(1)
	c.owners, c.strays = s.newList(words+1), s.newList(words)
	for _, register := range []*int{&c.mask, &c.ranges, &c.cells, &c.tickets, &c.ranks} {
		*register = s.newRegisters(1)[0]
	}
	return c
}

// carried returns the registers that last from turn to turn.
func (c *census) carried() []int { return slices.Concat(c.distinct.registers, c.byRank.registers) }

// addLabel adds a stage for each phase.
func (b *builder) addLabel(k int) {
	s, c := &b.steps[k], b.steps[k].census
	first := b.newStage([]int{k}, computing)
	c.storesKeys = s.isChunked || !b.mayRecompute(first.order[:len(first.order)-1])
	b.addStoring(first, b.worthStoring(first, []int{k}))

	for phase := 1; phase < len(labelPhases); phase++ {
		var inputs []int
		if !c.storesKeys {
			inputs = s.In
		}
		stage := b.newStage(inputs, computing)
		stage.order, stage.phase = append(stage.order, k), phase
		b.actions = append(b.actions, Action{Stage: stage})
	}
	last := &b.actions[len(b.actions)-1]
	singles := []int{c.mask, c.ranges, c.cells}
	last.Frees = slices.Concat(c.keys.registers, c.owners.registers, c.strays.registers, singles)

	lasting := []int{c.tickets, c.ranks}
	if !s.isChunked {
		lasting = append(lasting, c.carried()...)
	}
	b.hold(k, Place{Registers: lasting})
}

// mayRecompute reports whether each of several passes can compute some steps anew. They must then be light, and
// round nothing: two kernels can differ in the last bits.
func (b *builder) mayRecompute(steps []int) bool {
	operations := 0
	for _, k := range steps {
		switch s := &b.steps[k]; {
		case b.stored[k] != nil:
		case s.isHeavy() || s.IsPairwise() || s.Op == graph.Search || s.Op == graph.Pick:
			return false
		case s.Expr != nil:
			body := s.Expr.Body
			if slices.ContainsFunc(roundingOps, body.Has) || body.Has(ir.Loop) || body.Has(ir.Gather) {
				return false
			}
			operations += len(body.Nodes)
		}
	}
	return operations <= mostLightOperations
}

// columnsOf returns those of a list.
func (l *lowering) columnsOf(from list) (columns []*fuse.Node) {
	for _, register := range from.registers {
		columns = append(columns, l.g.Source(oneWord, l.slot(from.rows), register))
	}
	return columns
}

// fill gives a list the rows of some columns where a mask holds, or all for nil.
func (l *lowering) fill(to list, mask *fuse.Node, columns []*fuse.Node) {
	l.set(to.rows, columns[0].Len)
	for k, column := range columns {
		if mask == nil || column.IsEmpty() {
			l.result(column, Replace, to.registers[k])
		} else {
			l.result(l.g.Compact(mask, column), Replace, to.registers[k]).Count = to.rows
		}
	}
}

// clear leaves a list without rows.
func (l *lowering) clear(to list) { l.set(to.rows, slot.Zero) }
