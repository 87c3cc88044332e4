package arrow

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/millrace-go/millrace/flow"
)

// field is the part of an element that one column gives.
type field struct {
	// name is the column's if isTagged, and otherwise Go's. It is empty for a whole element.
	name     string
	isTagged bool
	offset   int
	// whole is the type of the field, and value is that or, for a Nullable, the type of its Value.
	whole, value reflect.Type
}

func (f *field) isNullable() bool { return f.whole != f.value }

// validAt is the offset of Valid in a Nullable.
func (f *field) validAt() int { return int(f.whole.Field(1).Offset) }

func isNullable(t reflect.Type) bool {
	return t.Implements(reflect.TypeFor[nullable]()) && !t.Field(0).Anonymous
}

// hasColumns reports whether an element of type t takes a column for each field.
func hasColumns(t reflect.Type) bool { return t.Kind() == reflect.Struct && !isNullable(t) }

func fieldsOf[T any]() (fields []field, err error) {
	if err := flow.From([]T{}).Err(); err != nil {
		return nil, err
	}
	add := func(f field) {
		if f.value = f.whole; f.whole.Kind() == reflect.Struct && isNullable(f.whole) {
			f.value = f.whole.Field(0).Type
		}
		if naturalType(f.value) == nil {
			name := cmp.Or(f.name, "the element")
			err = fmt.Errorf("arrow: a column holds numbers or bools, and %s is %v", name, f.whole)
		}
		fields = append(fields, f)
	}
	t := reflect.TypeFor[T]()
	if !hasColumns(t) {
		add(field{whole: t})
		return fields, err
	}
	for f := range t.Fields() {
		if tag := f.Tag.Get("arrow"); f.Name != "_" {
			add(field{name: cmp.Or(tag, f.Name), isTagged: tag != "", offset: int(f.Offset), whole: f.Type})
		}
	}
	return fields, err
}

// columnIn returns the number of the field's column.
func (f *field) columnIn(schema *arrow.Schema) (int, error) {
	var names []string
	var alike []int
	plain := func(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }
	for k, column := range schema.Fields() {
		names = append(names, column.Name)
		if f.name == "" && !f.isTagged || !f.isTagged && plain(column.Name) == plain(f.name) {
			alike = append(alike, k)
		}
	}
	if exact := schema.FieldIndices(f.name); exact != nil {
		alike = exact
	}
	switch {
	case len(alike) == 1:
		return alike[0], nil
	case f.name == "":
		return 0, fmt.Errorf("arrow: name one of the columns %q with the option Column, or read a struct", names)
	case len(names) == 1 && names[0] == "":
		return 0, fmt.Errorf("arrow: an array has no columns, such as %q; read it as numbers, "+
			"or make a record batch of it", f.name)
	case len(alike) == 0:
		return 0, fmt.Errorf("arrow: there is no column %q among %q", f.name, names)
	}
	return 0, fmt.Errorf("arrow: more than one of the columns %q could be %q", names, f.name)
}
