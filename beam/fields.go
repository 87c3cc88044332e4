package flowbeam

import (
	"encoding"
	"encoding/gob"
	"fmt"
	"reflect"
)

// Both Beam and gob skip some fields without a word, so those would arrive as zeros.

// checkResultFields refuses a type of which Beam would lose a part.
func checkResultFields(t reflect.Type) error {
	isOpaque := func(reflect.Type) bool { return false }
	if field := lostField(t, isOpaque, map[reflect.Type]bool{}); field != "" {
		return fmt.Errorf("its result would lose the field %s on its way; fields must be exported data", field)
	}
	return nil
}

// checkParameterFields refuses a type of which gob would lose a part.
func checkParameterFields(t reflect.Type) error {
	if field := lostField(t, encodesItself, map[reflect.Type]bool{}); field != "" {
		return fmt.Errorf("its parameter would lose the field %s on its way; fields must be exported data", field)
	}
	return nil
}

func encodesItself(t reflect.Type) bool {
	t = reflect.PointerTo(t)
	return t.Implements(reflect.TypeFor[gob.GobEncoder]()) || t.Implements(reflect.TypeFor[encoding.BinaryMarshaler]())
}

// lostField names the first field within t that an encoder skips, or returns "". It leaves opaque types alone.
func lostField(t reflect.Type, isOpaque func(reflect.Type) bool, seen map[reflect.Type]bool) string {
	if seen[t] || isOpaque(t) {
		return ""
	}
	seen[t] = true
	var parts []reflect.Type
	switch t.Kind() {
	case reflect.Array, reflect.Slice, reflect.Pointer:
		parts = append(parts, t.Elem())
	case reflect.Map:
		parts = append(parts, t.Key(), t.Elem())
	case reflect.Struct:
		for f := range t.Fields() {
			if f.Name == "_" {
				continue
			}
			if kind := f.Type.Kind(); !f.IsExported() || kind == reflect.Func || kind == reflect.Chan {
				return fmt.Sprintf("%s of %v", f.Name, t)
			}
			parts = append(parts, f.Type)
		}
	}
	for _, part := range parts {
		if field := lostField(part, isOpaque, seen); field != "" {
			return field
		}
	}
	return ""
}
