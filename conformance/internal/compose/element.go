package compose

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
)

// element is a type of element, as the list of its scalars. A scalar has one field.
//
// Formulas and twins are written for scalars, and apply to each field of a result. Field k of the result
// takes field k of an operand, counted round and round, so that any type can be made from any other.
type element struct {
	goType reflect.Type
	fields []field
}

type field struct {
	scalar
	// path leads to it in WGSL, and route in Go.
	path  string
	route []int
}

func elementFor[T any]() element { return elementOf(reflect.TypeFor[T]()) }

func elementOf(t reflect.Type) element {
	e := element{goType: t}
	for k, m := range membersOf(t) {
		for _, f := range elementOf(m.Type).fields {
			e.fields = append(e.fields, field{f.scalar, m.Name + f.path, append([]int{k}, f.route...)})
		}
	}
	if e.fields == nil {
		e.fields = []field{{scalar: scalarOf(t)}}
	}
	return e
}

// elementIn returns the element of a slice, Flow, Rows or Value.
func elementIn(t reflect.Type) element {
	if !isSlice(t) {
		t = destinationOf(t, "To")
	}
	if isSlice(t) {
		t = t.Elem()
	}
	return elementOf(t)
}

// membersOf returns those of a record, each with its selector for a name. An array has to be a vector.
func membersOf(t reflect.Type) (members []reflect.StructField) {
	switch t.Kind() {
	case reflect.Array:
		for k := range t.Len() {
			members = append(members, reflect.StructField{Name: "." + "xyzw"[k:k+1], Type: t.Elem()})
		}
	case reflect.Struct:
		for f := range t.Fields() {
			members = append(members, reflect.StructField{Name: "." + f.Name, Type: f.Type})
		}
	}
	return members
}

func (e element) String() string { return sourceOf(e.goType) }

func (e element) isRecord() bool { return e.fields[0].path != "" }

func (e element) has(s scalar) bool {
	return slices.ContainsFunc(e.fields, func(f field) bool { return f.scalar == s })
}

func (e element) field(k int) field { return e.fields[k%len(e.fields)] }

// in returns the field of an element.
func (f field) in(v reflect.Value) reflect.Value {
	for _, k := range f.route {
		if v.Kind() == reflect.Array {
			v = v.Index(k)
		} else {
			v = v.Field(k)
		}
	}
	return v
}

// decoded returns the elements of a slice.
func (e element) decoded(slice reflect.Value) record {
	return each(e.fields, func(f field) array {
		data := make([]int64, slice.Len())
		for i := range data {
			data[i] = f.number(f.in(slice.Index(i)))
		}
		return column(data...)
	})
}

// operandInText matches a name that stands for an element in a formula, with its index if it has one.
var operandInText = regexp.MustCompile(`\b[abmtvxy]\b(\[[^\]]*\])?`)

// read returns the WGSL for the field of an operand, as a number.
func (f field) read(operand string) string {
	if f.scalar == boolean {
		return "u32(" + operand + f.path + ")"
	}
	return operand + f.path
}

// spelled returns the WGSL of a formula that reads just this field of its operands.
func (f field) spelled(formula string) string {
	return operandInText.ReplaceAllStringFunc(formula, f.read)
}

// spelled returns the WGSL that makes an element by a formula, from operands of the same type.
func (e element) spelled(formula string) string { return e.spelledFrom(formula, e, 0) }

// spelledFrom is spelled for operands of another type, whose fields are counted from the given one.
func (e element) spelledFrom(formula string, operands element, first int) string {
	k := -1
	return constructed(e.goType, func() string {
		k++
		return operands.field(first + k).spelled(strings.ReplaceAll(formula, "T(", e.fields[k].wgsl()+"("))
	})
}

// constructed returns the WGSL that makes a t from the numbers that next gives.
func constructed(t reflect.Type, next func() string) string {
	members := each(membersOf(t), func(m reflect.StructField) string { return constructed(m.Type, next) })
	switch t.Kind() {
	case reflect.Bool:
		return "(" + next() + ") % 2u == 1u"
	case reflect.Array:
		return fmt.Sprintf("vec%d<%s>(%s)", t.Len(), scalarOf(t.Elem()).wgsl(), strings.Join(members, ", "))
	case reflect.Struct:
		return t.Name() + "(" + strings.Join(members, ", ") + ")"
	}
	return next()
}
