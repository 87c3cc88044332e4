package lower

import (
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/fuse/slot"
	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// Go's memory has whole elements side by side, and narrow scalars as they are. Between an input and an output
// each part is a column of its own, with values of 32 bits or more.

// Memory says how the elements of a Source, a Stream or a Dispatch reach registers.
type Memory struct {
	// Data is its position in the listing's Data, and Size the bytes of an element.
	Data, Size int
	Banks      []Bank

	// isOnBackend marks what a shader has written.
	isOnBackend bool
}

// Bank is the parts of an element that are needed and have one size. They share a register.
type Bank struct {
	Register int
	// Size is the bytes of each part, and Offsets says where those lie in the element.
	Size    int
	Offsets []int

	parts []int
}

// IsInPlace reports whether the register of a bank holds the elements as they lie. If not, it holds
// just the parts of the bank, so that no more is uploaded than is needed.
func (m *Memory) IsInPlace(b *Bank, limits *fuse.Limits) bool {
	if len(b.Offsets)*b.Size == m.Size || m.isOnBackend {
		return true
	}
	misplaced := m.Size % b.Size // as a float64 can be on a machine of 32 bits
	for _, offset := range b.Offsets {
		misplaced += offset % b.Size
	}
	return limits.Shared && misplaced == 0
}

// Bytes returns how much of each element the register of a bank holds.
func (m *Memory) Bytes(b *Bank, limits *fuse.Limits) int {
	if m.IsInPlace(b, limits) {
		return m.Size
	}
	return len(b.Offsets) * b.Size
}

// NeededBytes returns how much of each element is in some bank.
func (m *Memory) NeededBytes() (bytes float64) {
	for _, b := range m.Banks {
		bytes += float64(len(b.Offsets) * b.Size)
	}
	return bytes
}

func (s *scripter) newMemory(from *step) *Memory {
	m := &Memory{Data: from.Data, Size: from.Type.Size, isOnBackend: from.Op == graph.Dispatch}
	var sizes []int
	for k, part := range from.Type.Parts {
		if !from.needs[k] && len(from.Type.Parts) > 1 {
			continue
		}
		position := ir.Position(&sizes, part.Stored.Bytes())
		if position == len(m.Banks) {
			m.Banks = append(m.Banks, Bank{Register: s.newRegisters(1)[0], Size: part.Stored.Bytes()})
		}
		b := &m.Banks[position]
		b.Offsets, b.parts = append(b.Offsets, part.Offset), append(b.parts, k)
	}
	return m
}

// decode returns the elements of a step that has a Memory.
func (l *lowering) decode(s *step, rows, cols slot.Int) array {
	a := array{parts: make([]*fuse.Node, len(s.Type.Parts)), rows: rows, cols: cols}
	m := s.memory
	for k := range m.Banks {
		b := &m.Banks[k]
		at := fuse.Column{Stride: m.Bytes(b, l.limits), Size: b.Size}
		for position, number := range b.parts {
			part := s.Type.Parts[number]
			if at.Offset = position * b.Size; m.IsInPlace(b, l.limits) {
				at.Offset = part.Offset
			}
			if b.Size >= 4 {
				a.parts[number] = l.g.Column(part.Type, a.len(), b.Register, at)
				continue
			}
			column := l.g.Map(wideningFn(part.Stored), a.len(), l.g.Column(ir.Word, a.len(), b.Register, at))
			isClean := s.Op == graph.Source || part.Stored != graph.Bool // a file can have any byte for true
			if a.parts[number] = column; m.Size == b.Size && isClean {
				l.decoded[decodedColumn{column, part.Stored}] = b.Register
			}
		}
	}
	return a
}

// decodedColumn is a column of a narrow scalar.
type decodedColumn struct {
	column *fuse.Node
	stored graph.Scalar
}

var wideningFn = memo(func(s graph.Scalar) *fuse.Fn {
	var b ir.Builder
	value := b.Param(ir.Word, 0)
	switch shift := b.Word(uint32(32 - 8*s.Bytes())); {
	case s == graph.Bool:
		value = asBool(&b, value)
	case s == graph.F16:
		value = b.Op(ir.FromHalf, value)
	case s == graph.BF16:
		value = b.Op(ir.FromBits, b.Op(ir.Shl, value, shift))
	case s.IsSigned():
		value = b.Op(ir.SShr, b.Op(ir.Shl, value, shift), shift)
	}
	return fuse.NewFn(b.Func(value), 0)
})

// encode returns the words of an array as it lies in Go's memory.
func (l *lowering) encode(t *graph.Type, a array) *fuse.Node {
	g := l.g
	register, isInput := l.decoded[decodedColumn{a.parts[0], t.Scalar()}]
	if isInput && t.Size == t.Scalar().Bytes() {
		return g.Source(oneWord, a.len().Scaled(t.Size).CeilOver(slot.Const(4)), register)
	}
	isOneInteger := a.len() == slot.One && !t.IsRecord() && !t.Scalar().IsFloat() // whose low bytes come first
	bytes := 0
	for _, part := range t.Parts {
		if part.Stored.Bytes() >= 4 {
			bytes += part.Stored.Bytes()
		}
	}
	if bytes == t.Size || isOneInteger {
		return a.values(g)
	}
	return g.Pack(g.Map(encodingFn(t), a.len(), a.parts...), t.Size)
}

// encodingFn puts narrow parts together in words, and fills Go's padding with zeros.
var encodingFn = memo(func(t *graph.Type) *fuse.Fn {
	var b ir.Builder
	words := make([]ir.Ref, (t.Size+3)/4)
	for k := range words {
		words[k] = b.Word(0)
	}
	isHigh := make([]bool, len(words)) // of a Double
	for k, part := range t.Parts {
		value, word := b.Param(part.Type, k), part.Offset/4
		if part.Stored.Bytes() < 4 {
			value = b.Op(ir.Shl, storedBits(&b, part.Stored, value), b.Word(uint32(part.Offset%4*8)))
			value = b.Op(ir.Or, words[word], value)
		} else if part.Type == ir.Double {
			isHigh[word+1] = true
		}
		words[word] = value
	}
	var values []ir.Ref
	for k, word := range words {
		if !isHigh[k] {
			values = append(values, word)
		}
	}
	return fuse.NewFn(b.Func(values...), 0)
})

// storedBits undoes wideningFn.
func storedBits(b *ir.Builder, s graph.Scalar, value ir.Ref) ir.Ref {
	switch {
	case s == graph.Bool:
		return asWord(b, value)
	case s.IsFloat():
		return libraryOf(s).inline(b, "bitsOf"+s.String(), value)[0]
	case s.IsSigned():
		return b.Op(ir.And, value, b.Word(1<<(8*s.Bytes())-1))
	}
	return value
}
