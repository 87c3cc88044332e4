package arrow

import "slices"

// Option says how columns are read. One that names a column which is not read is an error.
type Option struct {
	kind optionKind
	// columns holds their names in Arrow. If it is empty, the option is for all.
	columns []string
	fill    any
	labels  *Labels
	places  int
}

type optionKind uint8

const (
	choosing optionKind = iota + 1
	dropping
	filling
	labelling
	scaling
)

// Column names the column to read, for an element that is no struct.
func Column(name string) Option { return Option{kind: choosing, columns: []string{name}} }

// DropNulls leaves out each row that has a null in one of the columns, or in any if none is named.
// Of several options for the nulls of a column, the last holds.
func DropNulls(columns ...string) Option {
	return Option{kind: dropping, columns: slices.Clone(columns)}
}

// FillNulls puts a number or a bool in place of each null in the columns, or in all if none is named.
// The value is one of the field, so under [Scaled] with 2 places 150 stands for 1.5.
// It is an error if a column has a null and an integer type that cannot hold the value.
func FillNulls(value any, columns ...string) Option {
	return Option{kind: filling, columns: slices.Clone(columns), fill: value}
}

// Labelled reads strings, or dictionaries of them, as their codes in labels, for a field of type int32 or uint32.
// It covers the named columns, or all of such a type. Equal strings get one code, whatever dictionary each batch has.
func Labelled(labels *Labels, columns ...string) Option {
	return Option{kind: labelling, columns: slices.Clone(columns), labels: labels}
}

// Scaled reads amounts as int64 with so many decimal places, from 0 to 18: with 2, 1.5 becomes 150. It covers the
// named columns; or the only one that is read; or else all decimal ones, of which there must be some. They can hold
// decimals of any scale, int32, int64 or float64. A value that would be rounded, or does not fit, is an error.
func Scaled(places int, columns ...string) Option {
	return Option{kind: scaling, columns: slices.Clone(columns), places: places}
}

// Nullable is an element, or a field of one, that says whether it is null. The Value of a null is 0 or false,
// unless a [FillNulls] names its column.
type Nullable[T any] struct {
	Value T
	Valid bool
}

func (Nullable[T]) isNullable() {}

type nullable interface{ isNullable() }
