package graph

import (
	"encoding/binary"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/millrace-go/millrace/wgsl"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// Type is the type of an element: a scalar, or a record of those. It is immutable, and there is one for each.
type Type struct {
	// Name is what Go calls it, and Size its bytes in Go's memory.
	Name string
	Size int
	WGSL wgsl.Type
	// Members holds those of a struct or an array, and is nil for a scalar.
	Members []Member
	// Fields holds the scalars, however deeply they are nested.
	Fields []Field
	// Parts holds the values that those are made of. Each is computed and stored as a column of its own.
	Parts []Part
	// Err says why elements cannot have this type. It then has the fields of a float32.
	Err error

	id     uint32
	ranked func() *Type
}

// Member is a field of a struct, or an element of an array.
type Member struct {
	// Name is as it follows the record in Go: ".Price" or "[2]".
	Name   string
	Type   *Type
	Offset int
}

// Field is a scalar of an element.
type Field struct {
	Scalar
	// Path is the names of the members that lead to it.
	Path string
	// First is the position of its first part, and Count their number.
	First, Count int
}

// Part is a scalar, or a word of a 64-bit integer.
type Part struct {
	// Stored is how it lies in Go's memory, at Offset.
	Stored Scalar
	Offset int
	Type   ir.Type
}

var (
	typeCount   atomic.Uint32
	scalarTypes [numScalars]*Type
)

func init() {
	for s := range numScalars {
		t := newType(s.String(), s.Bytes(), s.WGSL())
		t.Parts = []Part{{Stored: s, Type: s.WGSL().Parts()[0]}}
		if s == I64 || s == U64 {
			t.Parts = []Part{{Stored: U32}, {Stored: U32, Offset: 4}}
		}
		t.Fields, scalarTypes[s] = []Field{{Scalar: s, Count: len(t.Parts)}}, t
	}
}

func newType(name string, size int, inWGSL wgsl.Type) *Type {
	t := &Type{Name: name, Size: size, WGSL: inWGSL, id: typeCount.Add(1)}
	t.ranked = sync.OnceValue(func() *Type {
		return Record("", 0, inWGSL, []Member{{Type: t}, {Type: U32.Type()}})
	})
	return t
}

// Record returns a new type with some members.
func Record(name string, size int, inWGSL wgsl.Type, members []Member) *Type {
	t := newType(name, size, inWGSL)
	t.Members = members
	for _, m := range members {
		for _, f := range m.Type.Fields {
			f.Path, f.First = m.Name+f.Path, len(t.Parts)+f.First
			t.Fields = append(t.Fields, f)
		}
		for _, p := range m.Type.Parts {
			p.Offset += m.Offset
			t.Parts = append(t.Parts, p)
		}
	}
	return t
}

// Unusable returns a type that carries an error.
func Unusable(err error) *Type {
	t := Record("", 4, wgsl.F32, []Member{{Type: F32.Type()}})
	t.Err = err
	return t
}

// Type returns the type of an element that is just s.
func (s Scalar) Type() *Type { return scalarTypes[s] }

// WithIndex returns the type of a node with two results: an element, and its index. It has no form in Go's memory.
func (t *Type) WithIndex() *Type { return t.ranked() }

// IsRecord reports whether t has members.
func (t *Type) IsRecord() bool { return t.Members != nil }

// Scalar returns the first field.
func (t *Type) Scalar() Scalar { return t.Fields[0].Scalar }

// Has reports whether a test holds for some field.
func (t *Type) Has(test func(Scalar) bool) bool {
	return slices.ContainsFunc(t.Fields, func(f Field) bool { return test(f.Scalar) })
}

// IsPlain reports whether the one column of t is also how Go holds it.
func (t *Type) IsPlain() bool {
	return len(t.Parts) == 1 && t.Size >= 4 && t.Parts[0].Stored.Bytes() == t.Size
}

// AppendPart appends the words that an expression reads for a part of an element in Go's memory.
func (t *Type) AppendPart(words []uint32, part int, element []byte) []uint32 {
	p := t.Parts[part]
	var bits [8]byte
	copy(bits[:], element[p.Offset:][:p.Stored.Bytes()])
	return p.Stored.AppendWords(words, p.Stored.Widen(binary.LittleEndian.Uint64(bits[:])))
}
