package wgsl

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/millrace-go/millrace/wgsl/ir"
)

// Type is the type of a name or of an expression's result: a scalar, or what [ArrayOf] or [StructOf] gives.
type Type uint32

// The scalar types.
const (
	F32 Type = iota
	I32
	U32
	Bool
	F64
	I64
	U64
)

// scalars is in the order of the constants.
var scalars = []*typ{f32, i32, u32, boolean, f64, i64, u64}

// Field is a field of a struct.
type Field struct {
	Name string
	Type Type
	// IsEmbedded promotes the fields of a struct, as Go does.
	IsEmbedded bool
}

// ArrayOf returns the type of n elements, for n above 0. Two to four scalars are a vector.
// The caller keeps to [MaxScalars].
func ArrayOf(elem Type, n int) Type {
	t := &typ{kind: arrayKind, elem: elem.typ(), count: n, fromGo: true}
	if t.elem.isScalar() && 2 <= n && n <= 4 {
		t.kind = vectorKind
	}
	return types.intern(fmt.Sprintf("[%d]%d", n, elem), t)
}

// StructOf returns the type of a struct with at least one field. An expression can construct it
// if its name, up to any "[", is one that [IsName] accepts. The caller keeps to [MaxScalars].
func StructOf(name string, fields []Field) Type {
	t := &typ{kind: structKind, name: name, count: len(fields), fromGo: true}
	key := fmt.Appendf(nil, "%q", name)
	for _, f := range fields {
		t.fields = append(t.fields, field{f.Name, f.Type.typ(), f.IsEmbedded})
		key = fmt.Appendf(key, "%q%d%t", f.Name, f.Type, f.IsEmbedded)
	}
	return types.intern(string(key), t)
}

// Scalars returns the scalars that t is made of, in order. The caller must not change the list.
func (t Type) Scalars() []Type { return t.entry().scalars }

// Parts returns the values that hold t in a program, in order. An i64 or a u64 is two Words, the low one first.
// The caller must not change the list.
func (t Type) Parts() []ir.Type { return t.entry().parts }

func (t Type) String() string { return t.typ().String() }

func (t Type) typ() *typ         { return t.entry().t }
func (t Type) entry() *typeEntry { return &(*types.entries.Load())[t] }

func scalarType(t *typ) Type { return Type(slices.Index(scalars, t)) }

// typeTable holds what each Type stands for. It only grows, so readers take no lock.
type typeTable struct {
	entries atomic.Pointer[[]typeEntry]
	mutex   sync.Mutex
	byKey   map[string]Type
}

type typeEntry struct {
	t       *typ
	scalars []Type
	parts   []ir.Type
}

var types = newTypeTable()

func newTypeTable() *typeTable {
	table := &typeTable{byKey: map[string]Type{}}
	table.entries.Store(new([]typeEntry))
	for _, t := range scalars {
		table.intern(t.name, t)
	}
	return table
}

func (table *typeTable) intern(key string, t *typ) Type {
	table.mutex.Lock()
	defer table.mutex.Unlock()
	if id, known := table.byKey[key]; known {
		return id
	}
	entry := typeEntry{t: t}
	entry.flatten(t)
	entry.scalars, entry.parts = slices.Clip(entry.scalars), slices.Clip(entry.parts)
	entries := append(*table.entries.Load(), entry)
	table.entries.Store(&entries)
	table.byKey[key] = Type(len(entries) - 1)
	return table.byKey[key]
}

func (e *typeEntry) flatten(t *typ) {
	if !t.isScalar() {
		for k := range t.count {
			e.flatten(t.part(k))
		}
		return
	}
	e.scalars, e.parts = append(e.scalars, scalarType(t)), append(e.parts, t.ir())
	if t.isWide() {
		e.parts = append(e.parts, ir.Word)
	}
}
