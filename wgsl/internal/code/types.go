package code

// Type is a type, with the layout that WGSL gives it. A module has one Type for each.
type Type struct {
	Kind Kind
	Name string // of a scalar
	Elem *Type  // of a Vector, a Matrix, an Array or an AtomicOf
	// Count is the number of components or elements, and 0 for an array whose length is that of its binding.
	Count       int
	Fields      []Field
	Size, Align int
	Shape       Shape // of a Matrix
}

// Shape is that of a cooperative matrix.
type Shape struct {
	Role          Role
	Rows, Columns int
}

// Role is the place of a cooperative matrix in left × right + result.
type Role uint8

// The roles. Other types have none.
const (
	Left Role = iota + 1
	Right
	Result
)

// Field is a field of a struct, which starts at a byte.
type Field struct {
	Type   *Type
	Offset int
}

// Kind tells types apart.
type Kind uint8

// The kinds, scalars first.
const (
	Boolean Kind = iota
	Unsigned
	Signed
	Float
	Vector
	Matrix // a cooperative one, which has no layout
	AtomicOf
	Array
	Struct
)

// The scalars.
var (
	Bool = scalar(Boolean, "bool", 4)
	U32  = scalar(Unsigned, "u32", 4)
	U64  = scalar(Unsigned, "u64", 8)
	I32  = scalar(Signed, "i32", 4)
	I64  = scalar(Signed, "i64", 8)
	F16  = scalar(Float, "f16", 2)
	F32  = scalar(Float, "f32", 4)
	F64  = scalar(Float, "f64", 8)
)

func scalar(kind Kind, name string, size int) *Type {
	return &Type{Kind: kind, Name: name, Size: size, Align: size}
}

// IsScalar reports whether t is a number or a bool.
func (t *Type) IsScalar() bool { return t.Kind <= Float }

// IsAggregate reports whether t is an array or a struct.
func (t *Type) IsAggregate() bool { return t.Kind >= Array }

// Scalar returns the scalar of a type that is no aggregate.
func (t *Type) Scalar() *Type {
	if t.IsScalar() {
		return t
	}
	return t.Elem
}

// Part returns the type of field, element or component k.
func (t *Type) Part(k int) *Type {
	if t.Kind == Struct {
		return t.Fields[k].Type
	}
	return t.Elem
}

// Stride is the distance in bytes between the elements or components of t.
func (t *Type) Stride() int { return RoundUp(t.Elem.Size, t.Elem.Align) }

// OffsetOf returns the byte at which part k of t starts.
func (t *Type) OffsetOf(k int) int {
	if t.Kind == Struct {
		return t.Fields[k].Offset
	}
	return k * t.Stride()
}

// IsUnsized reports whether t is, or ends in, an array whose length is that of its binding.
func (t *Type) IsUnsized() bool {
	if t.Kind == Struct {
		return t.Fields[len(t.Fields)-1].Type.IsUnsized()
	}
	return t.Kind == Array && t.Count == 0
}

// Holds reports whether t, or any type inside it, is one that is asked for.
func (t *Type) Holds(isAsked func(*Type) bool) bool {
	seen := map[*Type]bool{}
	var search func(t *Type) bool
	search = func(t *Type) bool {
		if t == nil || seen[t] {
			return false
		}
		seen[t] = true
		found := isAsked(t) || search(t.Elem)
		for _, f := range t.Fields {
			found = found || search(f.Type)
		}
		return found
	}
	return search(t)
}

// Place returns the type of what an instruction accesses.
func (in *Instruction) Place() *Type {
	t := in.Var.Type
	for _, index := range in.Path {
		t = t.Part(int(index.Bits))
	}
	return t
}

// RoundUp returns the least multiple of unit that is n or more.
func RoundUp(n, unit int) int { return (n + unit - 1) / unit * unit }
