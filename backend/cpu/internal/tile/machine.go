package tile

import (
	"slices"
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
	values   []Pair // of fixed nodes
	params   []Pair
	isFresh  bool // whether values follow from params
	states   []uint32
	turns    int // of loops, in one call

	outputBytes []int            // of a tile, for each output
	pickings    []pickings       // for each parameter
	asTiles     *handler.Shuffle // for any Picked parameter that is given tiles
}

// turnsPerCall keeps a call short, since assembly cannot be preempted.
const turnsPerCall = 1 << 16

// NewMachine returns a machine whose operands are yet to be set.
func (p *Program) NewMachine() *Machine {
	spec, tileWords := &p.spec, p.isa.TileWords
	m := &Machine{
		Program: p, values: make([]Pair, len(spec.Func.Nodes)), params: make([]Pair, len(spec.Params)),
		turns: turnsPerCall/len(p.code) + 1, states: Aligned(len(spec.Outputs) * stateWords),
		operands: make([]operand, spec.operands(), spec.operands()+len(p.fixed)+p.slots+1),
	}
	for k := range spec.Outputs {
		m.outputBytes = append(m.outputBytes, p.Lanes()*p.ItemBytes(k))
		m.operands[spec.state(k)].at = unsafe.Pointer(&m.states[k*stateWords])
	}
	for k, item := range spec.Items {
		shuffle, fields := p.newPacking(k)
		m.operands[spec.packing(k)].at = unsafe.Pointer(shuffle)
		for field := range item.Outputs {
			m.operands[spec.field(item.First+field)].at = unsafe.Pointer(&fields[field*tileWords])
		}
	}
	if slices.Contains(spec.Params, Picked) {
		m.pickings = make([]pickings, len(spec.Params))
		lanes := Layout{Size: 4 * spec.LaneWords, Stride: 4 * spec.LaneWords}
		m.asTiles = p.newPicking(lanes, func(int) int { return 0 })
	}
	for _, r := range p.fixed {
		m.operands = append(m.operands, operand{at: unsafe.Pointer(&m.values[r])})
	}
	slots := Aligned((p.slots + 1) * tileWords)
	for slot := range p.slots + 1 {
		m.operands = append(m.operands, operand{at: unsafe.Pointer(&slots[slot*tileWords])})
	}
	m.call = call{first: &p.code[0], operands: &m.operands[0], accumulator: slots[p.slots*tileWords:]}
	return m
}

// Fix sets a Fixed parameter. Refresh must follow.
func (m *Machine) Fix(param int, value Pair) {
	if m.params[param] != value {
		m.params[param], m.isFresh = value, false
	}
}

// SetTable sets a table of values that have valueWords each. It is not empty. Refresh must follow.
func (m *Machine) SetTable(table int, words []uint32, valueWords int) {
	_ = words[valueWords-1]
	m.operands[m.spec.table(table)].at = unsafe.Pointer(&words[0])
	m.Fix(m.spec.lastOf(table), PairOf(uint64(len(words)/valueWords-1), 1))
}

// Refresh computes what depends on Fixed parameters alone.
func (m *Machine) Refresh() {
	if !m.isFresh {
		m.computeFixed()
		m.isFresh = true
	}
}

func (m *Machine) computeFixed() {
	f := m.spec.Func
	bits := func(r ir.Ref) uint64 { return m.values[r].Bits(f.Nodes[r].Type.Words()) }
	for _, r := range m.fixed {
		switch n := &f.Nodes[r]; n.Op {
		case ir.Const:
			m.values[r] = PairOf(n.Imm, n.Type.Words())
		case ir.Param:
			m.values[r] = m.params[n.Imm]
		case ir.Select:
			m.values[r] = PairOf(ir.Choose(bits(n.Args[0]), bits(n.Args[1]), bits(n.Args[2])), n.Type.Words())
		default:
			m.values[r] = PairOf(f.Primitive(n).Eval(bits(n.Args[0]), bits(n.Args[1])), n.Type.Words())
		}
	}
}

func (m *Machine) point(number int, memory []byte, size, step, tiles int) {
	_ = memory[step*(tiles-1)+size-1]
	m.operands[number] = operand{unsafe.Pointer(&memory[0]), step}
}

// SetTiles points a Lanes or Picked parameter at the first of some tiles, which lie step words apart.
func (m *Machine) SetTiles(param int, words []uint32, step, tiles int) {
	_ = words[step*(tiles-1)+m.isa.TileWords-1]
	m.operands[param] = operand{unsafe.Pointer(&words[0]), 4 * step}
	if m.asTiles != nil {
		m.operands[m.spec.picking(param)].at = unsafe.Pointer(m.asTiles)
	}
}

// SetParamsInTurn points some Lanes parameters, from the first on, each at the next tile of words.
func (m *Machine) SetParamsInTurn(first, count int, words []uint32) {
	m.pointInTurn(m.operands[first:][:count], words)
}

// SetOutputsInTurn is SetParamsInTurn for all outputs, none of which is in an item.
func (m *Machine) SetOutputsInTurn(words []uint32) {
	m.pointInTurn(m.operands[m.spec.output(0):m.spec.state(0)], words)
}

func (m *Machine) pointInTurn(operands []operand, words []uint32) {
	size := m.isa.TileWords
	words = words[:len(operands)*size]
	for k := range operands {
		operands[k] = operand{at: unsafe.Pointer(&words[k*size])}
	}
}

// SetScalars points a Scalar parameter at a value of some size for each tile. They lie step bytes apart.
func (m *Machine) SetScalars(param int, memory []byte, size, step, tiles int) {
	m.point(param, memory, size, step, tiles)
}

// SetCounter points a Counter parameter at its two words.
func (m *Machine) SetCounter(param int, counter *[2]uint32) {
	m.operands[param] = operand{at: unsafe.Pointer(counter)}
}

// Share is one of some equal parts. The zero Share is nothing.
type Share struct{ Part, Parts int }

// SetPicked points a Picked parameter at the values for some tiles, which lie step bytes apart. It asks for a
// share of the memory of a later tile too: the fields of a record do that in turn, so that none has to wait long.
func (m *Machine) SetPicked(param int, memory []byte, l Layout, step, tiles int, fetched Share) {
	const leastAhead, largestShare = 2048, 8192
	m.point(param, memory, m.Span(l)+m.Overshoot(l), step, tiles)
	s := m.pickings[param].shuffleFor(m.Program, l, &memory[0], step, tiles)
	s.FetchFrom, s.FetchTo = 0, 0
	if fetched.Parts > 0 && step <= largestShare*fetched.Parts {
		ahead, size := max(2*step, leastAhead), step/fetched.Parts
		s.FetchFrom, s.FetchTo = int64(ahead+fetched.Part*size), int64(ahead+(fetched.Part+1)*size)
	}
	m.operands[m.spec.picking(param)].at = unsafe.Pointer(s)
}

// FetchAhead follows SetPicked. Each tile then asks for the memory between two distances from its start.
func (m *Machine) FetchAhead(param, from, to int) {
	s := (*handler.Shuffle)(m.operands[m.spec.picking(param)].at)
	s.FetchFrom, s.FetchTo = int64(from), int64(to)
}

// SetAhead is for a program that asks for memory. Machines of one goroutine can share it.
func (m *Machine) SetAhead(ahead *Ahead) { m.call.ahead = ahead }

// SetOutput points an output that writes tiles at the first of some, which lie step bytes apart.
func (m *Machine) SetOutput(output int, memory []byte, step, tiles int) {
	m.point(m.spec.output(output), memory, m.outputBytes[output], step, tiles)
}

// StartAppending points a Compress at room for the values of all lanes of some tiles.
func (m *Machine) StartAppending(output int, words []uint32, tiles int) {
	m.point(m.spec.output(output), As[byte](words), tiles*m.Lanes()*m.valueBytes(output), 0, 1)
}

// Appended returns how many values a Compress has written.
func (m *Machine) Appended(output int) int {
	return m.operands[m.spec.output(output)].step / m.valueBytes(output)
}

func (m *Machine) valueBytes(output int) int { return 4 * m.spec.resultType(output).Words() }

// Forget drops the pointers to the caller's memory.
func (m *Machine) Forget() {
	operands := m.operands[:m.spec.state(0)]
	for k := range operands {
		operands[k].at = nil
	}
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
func (m *Machine) Run(tiles int, job Job) { m.RunFrom(0, tiles, job) }

// RunFrom is Run without the tiles before the first.
func (m *Machine) RunFrom(first, tiles int, job Job) {
	c := &m.call
	c.tile, c.tiles, c.paused, c.flushes, c.status = first, tiles, 0, !job.ExpectsNoSubnormals(), 0
	for c.halted = tiles; ; {
		c.next = (*instruction)(unsafe.Add(unsafe.Pointer(c.first), c.paused))
		c.turns = m.turns
		if m.isa.run(c); c.status&handler.SubnormalFlags != 0 {
			job.MetSubnormal()
		}
		if c.tile >= tiles || c.halted < tiles || job.Stopped() {
			return
		}
	}
}

// Halted returns the tile at which the last run has halted, or else the number of its tiles.
func (m *Machine) Halted() int { return m.call.halted }
