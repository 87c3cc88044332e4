package tile

import (
	"math"
	"unsafe"

	"github.com/millrace-go/millrace/backend/cpu/internal/handler"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// Machine is a program with its operands, for one goroutine. It does not check
// bounds while it runs, so each setter checks those of the tiles that it is told of.
type Machine struct {
	*Program
	call     call
	operands []operand
	values   []uint32 // of fixed nodes
	params   []uint32
	widths   [Counter + 1]int // the words that each kind of parameter reads
	isFresh  bool             // whether values follow from params
	states   []uint32
	turns    int // of loops, in one call
}

// stateWords is room for two vectors of any instruction set.
const stateWords = 32

// turnsPerCall keeps a call short, since assembly cannot be preempted.
const turnsPerCall = 1 << 16

// Aligned returns n words that start at a cache line.
func Aligned(n int) []uint32 {
	const line = 16
	words := make([]uint32, n+line)
	skip := -int(uintptr(unsafe.Pointer(&words[0]))/4) & (line - 1)
	return words[skip : skip+n : skip+n]
}

// Fill sets every word of dst.
func Fill(dst []uint32, word uint32) {
	const byHand = 16
	for k := range dst[:min(len(dst), byHand)] {
		dst[k] = word
	}
	for done := byHand; done < len(dst); done *= 2 {
		copy(dst[done:], dst[:done])
	}
}

// NewMachine returns a machine whose operands are yet to be set.
func (p *Program) NewMachine() *Machine {
	m := &Machine{Program: p, values: make([]uint32, len(p.spec.Func.Nodes)), params: make([]uint32, len(p.spec.Params))}
	m.widths = [...]int{Lanes: p.isa.Lanes, Word: 1, Counter: 2}
	m.turns = turnsPerCall/len(p.code) + 1
	m.states = Aligned(len(p.spec.Outputs) * stateWords)
	m.operands = make([]operand, p.spec.operands(), p.spec.operands()+len(p.fixed)+p.slots+1)
	for k := range p.spec.Outputs {
		m.operands[p.spec.state(k)].at = unsafe.Pointer(&m.states[k*stateWords])
	}
	for _, r := range p.fixed {
		m.operands = append(m.operands, operand{at: unsafe.Pointer(&m.values[r])})
	}
	slots := Aligned((p.slots + 1) * p.isa.Lanes)
	for slot := range p.slots + 1 {
		m.operands = append(m.operands, operand{at: unsafe.Pointer(&slots[slot*p.isa.Lanes])})
	}
	m.call = call{first: &p.code[0], operands: &m.operands[0], accumulator: slots[p.slots*p.isa.Lanes:]}
	return m
}

// Fix sets a Fixed parameter. Refresh must follow.
func (m *Machine) Fix(param int, word uint32) {
	if m.params[param] != word {
		m.params[param], m.isFresh = word, false
	}
}

// SetTable sets a table, which is not empty. Refresh must follow.
func (m *Machine) SetTable(table int, words []uint32) {
	m.operands[m.spec.table(table)].at = unsafe.Pointer(&words[0])
	m.Fix(m.spec.lastOf(table), uint32(len(words)-1))
}

// Refresh computes what depends on Fixed parameters alone.
func (m *Machine) Refresh() {
	if !m.isFresh {
		m.computeFixed()
		m.isFresh = true
	}
}

func (m *Machine) computeFixed() {
	for _, r := range m.fixed {
		n := &m.spec.Func.Nodes[r]
		x, y, z := m.values[n.Args[0]], m.values[n.Args[1]], m.values[n.Args[2]]
		switch n.Op {
		case ir.Const:
			m.values[r] = uint32(n.Imm)
		case ir.Param:
			m.values[r] = m.params[n.Imm]
		case ir.Select:
			m.values[r] = x&y | ^x&z
		default:
			m.values[r] = onWords(n.Op)(x, y)
		}
	}
}

func (m *Machine) point(number int, words []uint32, width, step, tiles int) {
	_ = words[step*(tiles-1)+width-1]
	m.operands[number] = operand{unsafe.Pointer(&words[0]), 4 * step}
}

// SetParam points a parameter at words, and says how far it moves for each of some tiles.
func (m *Machine) SetParam(param int, words []uint32, step, tiles int) {
	m.point(param, words, m.widths[m.spec.Params[param]], step, tiles)
}

// SetOutput is SetParam for an output that writes tiles.
func (m *Machine) SetOutput(output int, words []uint32, step, tiles int) {
	m.point(m.spec.output(output), words, m.isa.Lanes, step, tiles)
}

// StartAppending points a Compress at room for all lanes of some tiles.
func (m *Machine) StartAppending(output int, words []uint32, tiles int) {
	m.point(m.spec.output(output), words, tiles*m.isa.Lanes, 0, 1)
}

// Appended returns how many words a Compress has written.
func (m *Machine) Appended(output int) int { return m.operands[m.spec.output(output)].step / 4 }

func (m *Machine) state(output, vector int) []uint32 {
	return m.states[output*stateWords+vector*m.isa.vector:][:m.isa.vector]
}

// StartFold makes a Fold forget what it has seen.
func (m *Machine) StartFold(output int, identity uint32) { Fill(m.state(output, 0), identity) }

// TakeFolds goes on with the Folds of a machine that has the same outputs.
func (m *Machine) TakeFolds(from *Machine) { copy(m.states, from.states) }

// Forget drops the pointers to the caller's memory.
func (m *Machine) Forget() {
	operands := m.operands[:m.spec.state(0)]
	for k := range operands {
		operands[k].at = nil
	}
}

// Folded ends a Fold and returns its result.
func (m *Machine) Folded(output int) uint32 {
	lanes, op := m.state(output, 0), m.spec.Outputs[output].Op
	switch op {
	case ir.FAdd:
		var sum float64
		for _, x := range lanesAs[float64](lanes) {
			sum += x
		}
		return math.Float32bits(float32(sum))
	case ir.FMin:
		return math.Float32bits(reduce(lanesAs[float32](lanes), func(a, b float32) float32 { return min(a, b) }))
	case ir.FMax:
		return math.Float32bits(reduce(lanesAs[float32](lanes), func(a, b float32) float32 { return max(a, b) }))
	case ir.Or: // as for faults, after each call
		return reduce(lanes, func(a, b uint32) uint32 { return a | b })
	}
	return reduce(lanes, onWords(op))
}

func onWords(op ir.Op) func(a, b uint32) uint32 {
	eval := op.Primitive().Eval
	return func(a, b uint32) uint32 { return uint32(eval(uint64(a), uint64(b))) }
}

func lanesAs[T float32 | float64](lanes []uint32) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(&lanes[0])), 4*len(lanes)/int(unsafe.Sizeof(T(0))))
}

// reduce overwrites lanes. It combines them as a tree, whose steps need not wait for each other.
func reduce[T any](lanes []T, combine func(a, b T) T) T {
	for half := len(lanes) / 2; half > 0; half /= 2 {
		for l, later := range lanes[half : 2*half] {
			lanes[l] = combine(lanes[l], later)
		}
	}
	return lanes[0]
}

// StartPrefix makes a Prefix go on from carry.
func (m *Machine) StartPrefix(output int, carry, identity uint32) {
	Fill(m.state(output, 0), carry)
	Fill(m.state(output, 1), identity)
}

// Job is what a machine works for.
type Job interface {
	// Stopped is asked now and then during long loops.
	Stopped() bool
	// ExpectsNoSubnormals spares x86 the switch to a mode in which they count as zero, which can take 300 ns.
	// If one does turn up, the machine calls MetSubnormal, and its results are of no use.
	ExpectsNoSubnormals() bool
	MetSubnormal()
}

// Run runs the program on some tiles.
func (m *Machine) Run(tiles int, job Job) {
	c := &m.call
	c.tile, c.tiles, c.paused, c.flushes, c.status = 0, tiles, 0, !job.ExpectsNoSubnormals(), 0
	for {
		c.next = (*instruction)(unsafe.Add(unsafe.Pointer(c.first), c.paused))
		c.turns = m.turns
		if m.isa.run(c); c.status&handler.SubnormalFlags != 0 {
			job.MetSubnormal()
		}
		if c.tile >= tiles || job.Stopped() {
			return
		}
	}
}
