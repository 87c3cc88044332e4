package graph

import "github.com/millrace-go/millrace/wgsl"

// Scalar is the type of one field of an element.
type Scalar uint8

// The scalars. All but I64, which counts and indices have, are types of the language.
const (
	F32  = Scalar(wgsl.F32)
	I32  = Scalar(wgsl.I32)
	U32  = Scalar(wgsl.U32)
	Bool = Scalar(wgsl.Bool)
	I64  = Bool + 1
)

// WGSL returns s as a type of the language.
func (s Scalar) WGSL() wgsl.Type { return wgsl.Type(s) }

// Type is the type of an element. A node with several results has a field for each, and each
// field is computed and stored as a column of its own. Equal types are the same pointer.
type Type struct {
	Fields []Scalar
	id     uint32
}

var scalars, ranked = func() (scalars, ranked [I64 + 1]Type) {
	for s := range I64 + 1 {
		scalars[s] = Type{Fields: []Scalar{s}, id: 2 * uint32(s)}
		ranked[s] = Type{Fields: []Scalar{s, U32}, id: 2*uint32(s) + 1}
	}
	return scalars, ranked
}()

// Type returns the type whose one field is s.
func (s Scalar) Type() *Type { return &scalars[s] }

// WithIndex returns the type whose fields are s and an index.
func (s Scalar) WithIndex() *Type { return &ranked[s] }

// Scalar returns the first field.
func (t *Type) Scalar() Scalar { return t.Fields[0] }

// Reduction says what a Reduce computes. The Type of the node tells those apart that have several.
type Reduction uint8

// The reductions.
const (
	Sum Reduction = iota
	Product
	Min
	Max
	Mean
	Variance
	StdDev
	LogSumExp
	Count
	ArgMin
	ArgMax
	Quantile // Numbers holds the bits of q, the low word first

	// The searches take conditions, and can stop before the end.
	Any
	Every
	Find

	// These give Items values, each with its index.
	Smallest
	Largest

	// These give Items groups. The keys are the last input that is read in step.
	Bincount
	SumBy
	CombineBy // by Expr; the last of Numbers is the result for an empty group

	Histogram // see [Bins]
	Combine   // by Expr
)

// IsSearch reports whether r can be decided before the end of its input.
func (r Reduction) IsSearch() bool { return r == Any || r == Every || r == Find }

// HasKeys reports whether r is given the group of each row.
func (r Reduction) HasKeys() bool { return r == Bincount || r == SumBy || r == CombineBy }

// String returns the name of the method that users call.
func (r Reduction) String() string {
	return [...]string{
		Sum: "Sum", Product: "Product", Min: "Min", Max: "Max", Mean: "Mean", Variance: "Variance", StdDev: "StdDev",
		LogSumExp: "LogSumExp", Count: "Count", ArgMin: "ArgMin", ArgMax: "ArgMax", Quantile: "Quantile",
		Any: "Any", Every: "All", Find: "Find", Smallest: "Smallest", Largest: "Largest",
		Bincount: "Bincount", SumBy: "SumBy", CombineBy: "ReduceBy", Histogram: "Histogram", Combine: "Reduce",
	}[r]
}
