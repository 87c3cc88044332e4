// Package bridge holds what the packages of interop share. It depends on none of their libraries.
package bridge

import (
	"fmt"
	"reflect"
	"unsafe"

	"github.com/millrace-go/millrace/flow"
)

// Recast returns the same memory as another type.
func Recast[U, T any](values []T) []U {
	n := uintptr(len(values)) * unsafe.Sizeof(*new(T)) / unsafe.Sizeof(*new(U))
	return unsafe.Slice((*U)(unsafe.Pointer(unsafe.SliceData(values))), n)
}

// IsNil is also true for a nil pointer in an interface.
func IsNil(x any) bool {
	v := reflect.ValueOf(x)
	return x == nil || v.Kind() == reflect.Pointer && v.IsNil()
}

// CheckShape returns the error of a matrix, or one if the number of its elements will not tell its shape.
func CheckShape[T any](r flow.Rows[T]) error {
	if err := r.Err(); err != nil {
		return err
	}
	if rows, cols := r.Dims(); min(rows, cols) < 0 && max(rows, cols) <= 0 {
		return fmt.Errorf("%w: the size of the matrix is not known before it runs; Keep it first", flow.ErrShape)
	}
	return nil
}

// Shape returns that of a matrix which has passed [CheckShape], and has given so many elements.
func Shape[T any](r flow.Rows[T], count int64) (rows, cols int64) {
	knownRows, knownCols := r.Dims()
	rows, cols = int64(knownRows), int64(knownCols)
	switch {
	case rows < 0:
		rows = count / cols
	case cols < 0:
		cols = count / rows
	}
	return rows, cols
}
