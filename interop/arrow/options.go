package arrow

import (
	"errors"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
)

// Option says how columns are read. It covers the columns that it names. With no name it covers the only column that
// is read or, of several, those that it suits. It is an error if it covers none, or names one that is not read.
type Option struct {
	// name is that of the function that made it, and err is what was wrong with its arguments.
	name string
	err  error
	// columns holds their names in Arrow.
	columns []string
	// isChoice is for Column, which has neither of the functions below.
	isChoice bool
	suits    func(*column) bool
	set      func(*column)
}

// Column names the column to read, for an element that is no struct.
// Its flow has every row, so that it pairs up with those of other columns: it is an error with [DropNulls].
func Column(name string) Option {
	return Option{name: "Column", columns: []string{name}, isChoice: true}
}

// DropNulls leaves out each row that has a null in one of the columns. It suits all but those that are read as a
// [Nullable]. Of several options for the nulls of a column, the last holds.
//
// It is a filter on the columns of its own flow, whose elements then no longer pair up with those of another. So it
// is an error with [Column]: read all that belongs together as one struct, and take its fields with [flow.MapTo].
func DropNulls(columns ...string) Option {
	return Option{
		name: "DropNulls", columns: slices.Clone(columns),
		suits: func(c *column) bool { return !c.isNullable() },
		set:   func(c *column) { c.nulls = dropping },
	}
}

// FillNulls puts a value in place of each null in the columns. A number suits numbers; a bool, 0 and 1 suit bools; and
// a string suits strings, which must be [Labelled]. None suits a column that is read as a [Nullable].
//
// A number is a value of the field, so under [Scaled] with 2 places 150 stands for 1.5.
// It is an error if a column has a null and a type that cannot hold the value. Only floats are rounded.
func FillNulls(value any, columns ...string) Option {
	return Option{
		name: fmt.Sprintf("FillNulls(%#v)", value), columns: slices.Clone(columns),
		suits: func(c *column) bool { return !c.isNullable() && c.isOfKind(value) },
		set:   func(c *column) { c.nulls, c.fill = filling, value },
	}
}

// Labelled reads strings, or dictionaries of them, as their codes in labels, for a field of type int32 or uint32.
// It suits all such columns. Equal strings get one code, whatever dictionary each batch has.
func Labelled(labels *Labels, columns ...string) Option {
	o := Option{
		name: "Labelled", columns: slices.Clone(columns),
		suits: func(c *column) bool { return holdsStrings(c.holds) },
		set:   func(c *column) { c.labels = labels },
	}
	if labels == nil {
		o.err = errors.New("arrow: the Labels of an option are nil")
	}
	return o
}

// Scaled reads amounts as int64 with so many decimal places, from 0 to 18: with 2, 1.5 becomes 150. It suits decimals
// of any scale, and also takes int32, int64 and float64. A value that would be rounded, or does not fit, is an error.
func Scaled(places int, columns ...string) Option {
	o := Option{
		name: "Scaled", columns: slices.Clone(columns),
		suits: func(c *column) bool { return arrow.IsDecimal(c.holds.ID()) },
		set:   func(c *column) { c.isScaled, c.places = true, places },
	}
	if places < 0 || places > mostDigits {
		o.err = fmt.Errorf("arrow: Scaled takes from 0 to %d decimal places, not %d", mostDigits, places)
	}
	return o
}

// applyTo sets the option in those of the columns that it covers.
func (o Option) applyTo(read []*column) error {
	switch {
	case o.err != nil:
		return o.err
	case o.name == "":
		return errors.New("arrow: an Option is zero; make it with a function of this package")
	case o.isChoice:
		return nil
	}
	for _, name := range o.columns {
		if !slices.ContainsFunc(read, func(c *column) bool { return c.Name == name }) {
			return fmt.Errorf("arrow: %s names the column %q, which is not read", o.name, name)
		}
	}
	isUsed := false
	for _, c := range read {
		if slices.Contains(o.columns, c.Name) || len(o.columns) == 0 && (len(read) == 1 || o.suits(c)) {
			o.set(c)
			isUsed = true
		}
	}
	if !isUsed {
		return fmt.Errorf("arrow: %s suits none of the columns read; name its columns, or leave it out", o.name)
	}
	return nil
}

// Nullable is an element, or a field of one, that says whether it is null. The Value of a null is 0 or false,
// unless a [FillNulls] covers its column.
type Nullable[T any] struct {
	Value T
	Valid bool
}

func (Nullable[T]) isNullable() {}

type nullable interface{ isNullable() }
