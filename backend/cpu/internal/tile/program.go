package tile

import (
	"slices"

	"github.com/millrace-go/millrace/backend/cpu/internal/handler"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// Spec is what a program is compiled from. Its operands are numbered: the parameters
// of Func, then its tables, then the outputs.
type Spec struct {
	// Func has a result for each output, and no Input nodes.
	Func    *ir.Func
	Params  []Param
	Tables  int
	Outputs []Output
	Items   []Item
	// Fetched, if not nil, lists the only Lanes parameters whose memory is asked for ahead.
	Fetched []int
	// Asks says that the program asks for the memory that [Machine.SetAhead] names, a little at a time.
	Asks bool
	// LaneWords is 1, or 2 if there can be Doubles. A lane then holds any other value in both its words.
	LaneWords int

	// rounds says which outputs are Floats that are stored as halves. Compile sets it.
	rounds []bool
}

// Item joins outputs that write tiles, from the First on. That one then writes an item for each lane: the words
// of their values, up to a size in Bytes. Past that they hold zeros. An output that is in no item writes its lanes as
// they are.
type Item struct{ First, Outputs, Bytes int }

// Param says how a parameter varies.
type Param uint8

// The kinds of parameter.
const (
	Lanes   Param = iota // a tile in memory
	Picked               // values in memory, in a [Layout] that [Machine.SetPicked] gives
	Scalar               // a value in memory, for all lanes
	Fixed                // a value that [Machine.Fix] sets. What depends on such alone is computed once.
	Counter              // two words in memory: the first plus the tile's number times the second, for all lanes
)

// Output says what becomes of a result.
type Output struct {
	Action Action
	// Op is the primitive of a Fold or a Prefix.
	Op ir.Op
	// Other is the parameter that an Overwrite replaces, or the result that a Compress has for its mask.
	Other int
	// Streamed says that the tiles of a Store or a Prefix will not be read soon.
	Streamed bool
	// IsCold says that they may lie in no cache. All later stores would wait for them, so they are asked for ahead.
	IsCold bool
}

// Action is a kind of output.
type Action uint8

// The actions.
const (
	Store     Action = iota // writes a tile
	Overwrite               // writes the tile of a parameter, once that has been read
	Fold                    // combines all lanes: see [Machine.Folded]
	Prefix                  // writes a tile of running results: see [Machine.StartPrefix]
	Compress                // appends the values that a mask keeps: see [Machine.Appended]
	Halt                    // writes a mask and ends the run, if it holds in some lane: see [Machine.Halted]
	Discard                 // for a result that is only a mask
)

// Program is compiled code. It is safe for concurrent use.
type Program struct {
	isa  *ISA
	spec Spec
	code []instruction
	// After the spec's operands come the fixed values and the slots for live tiles.
	fixed []ir.Ref
	slots int
	// packings holds the moves for each of the spec's items.
	packings [][]handler.Move

	loopsTogether bool
}

// Lanes is the number of lanes in a tile.
func (p *Program) Lanes() int { return p.isa.TileWords >> (p.spec.LaneWords - 1) }

// Param returns the kind of a parameter.
func (p *Program) Param(param int) Param { return p.spec.Params[param] }

// ItemBytes is how much an output writes for each lane.
func (p *Program) ItemBytes(output int) int {
	if item, ok := p.spec.itemOf(output); ok {
		return item.Bytes
	}
	return 4 * p.spec.LaneWords
}

// LoopsTogether reports whether the lanes of a tile are sure to take the same turns of each loop.
func (p *Program) LoopsTogether() bool { return p.loopsTogether }

// Size is the number of instructions.
func (p *Program) Size() int { return len(p.code) }

// Outputs is the number of outputs.
func (p *Program) Outputs() int { return len(p.spec.Outputs) }

// Reads reports, for each parameter, whether the program needs it.
func (p *Program) Reads() []bool {
	reads := make([]bool, len(p.spec.Params))
	for _, n := range p.spec.Func.Nodes {
		if n.Op == ir.Param {
			reads[n.Imm] = true
		}
	}
	return reads
}

// Tables returns the tables that the program gathers from.
func (p *Program) Tables() (tables []int) {
	for _, n := range p.spec.Func.Nodes {
		if n.Op == ir.Gather && !slices.Contains(tables, int(n.Imm)) {
			tables = append(tables, int(n.Imm))
		}
	}
	return tables
}

// itemOf returns the item that an output is packed into.
func (s *Spec) itemOf(output int) (Item, bool) {
	for _, item := range s.Items {
		if item.First <= output && output < item.First+item.Outputs {
			return item, true
		}
	}
	return Item{}, false
}

// narrowStore returns the instruction that writes an item straight from the accumulator, if there is one.
func (s *Spec) narrowStore(item Item) (kind handler.Kind, ok bool) {
	switch {
	case item.Bytes == 1:
		kind = handler.StoreBytes
	case s.rounds[item.First]:
		kind = handler.RoundHalves
	default:
		kind = handler.StoreHalves
	}
	return kind, item.Bytes <= 2 && s.LaneWords == 1 && !s.Outputs[item.First].Streamed
}

func (s *Spec) resultType(output int) ir.Type { return s.Func.Nodes[s.Func.Results[output]].Type }

// The numbers of operands. Those from the states on point into the machine's own memory.

func (s *Spec) table(k int) int       { return len(s.Params) + k }
func (s *Spec) output(k int) int      { return s.table(s.Tables) + k }
func (s *Spec) state(output int) int  { return s.output(len(s.Outputs)) + output }
func (s *Spec) field(output int) int  { return s.state(len(s.Outputs)) + output }
func (s *Spec) packing(item int) int  { return s.field(len(s.Outputs)) + item }
func (s *Spec) picking(param int) int { return s.packing(len(s.Items)) + param }
func (s *Spec) operands() int         { return s.picking(len(s.Params)) }

// lastOf returns the parameter that holds the last index of a table. Compile adds one for each.
func (s *Spec) lastOf(table int) int { return len(s.Params) - s.Tables + table }
