package flowbeam

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"reflect"
	"regexp"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/millrace-go/millrace/flow"
	"github.com/millrace-go/millrace/interop/npy"
)

// ReadNpy is [ReadRaw] for NumPy's .npy files. A block holds whole rows, which are the indices of the first axis,
// and all files must have rows of one length. They must be little-endian, in C order, and of the type T: to
// convert, use [flow.As] in the flow.
func ReadNpy[T flow.Scalar](s beam.Scope, pattern string, o Options) (beam.PCollection, error) {
	return transform(s, "ReadNpy", func(s beam.Scope) (beam.PCollection, error) {
		if err := cmp.Or(o.check(), checkElement[T]()); err != nil {
			return beam.PCollection{}, err
		}
		return read[T](s, pattern, o, npyLayout[T])
	})
}

// The entries of a header that keep a range of the file from being some rows as they lie in memory.
var (
	bigEndian    = regexp.MustCompile(`descr['"]\s*:\s*['"]>`)
	fortranOrder = regexp.MustCompile(`fortran_order['"]\s*:\s*True`)
)

func npyLayout[T flow.Scalar](f File) (layout, error) {
	array, err := npy.Open(f.Path)
	if err != nil {
		return layout{}, err
	}
	if err := npy.Rows[T](array).Err(); err != nil {
		return layout{}, err
	}
	header, offset, err := npyHeader(f)
	switch {
	case err != nil:
		return layout{}, fmt.Errorf("%s: %w", f.Path, err)
	case array.DType() != dtypeOf[T]():
		const text = "%s holds %s, not %s; read it as that, and convert it with flow.As"
		return layout{}, fmt.Errorf(text, f.Path, array.DType(), dtypeOf[T]())
	case bigEndian.Match(header):
		return layout{}, fmt.Errorf("%s is big-endian; write it again with package npy", f.Path)
	case fortranOrder.Match(header) && len(array.Shape()) > 1:
		return layout{}, fmt.Errorf("%s is in Fortran order; write it again with package npy", f.Path)
	}
	l := layout{offset: offset, elements: 1, cols: 1}
	for axis, length := range array.Shape() {
		if l.elements *= int64(length); axis > 0 {
			l.cols *= int64(length)
		}
	}
	return l, nil
}

// dtypeOf returns NumPy's name for a type.
func dtypeOf[T flow.Scalar]() string {
	switch t := reflect.TypeFor[T](); {
	case t == reflect.TypeFor[flow.Float16]():
		return "float16"
	case t == reflect.TypeFor[flow.BFloat16]():
		return "bfloat16"
	case t.Kind() == reflect.Int, t.Kind() == reflect.Uint:
		return fmt.Sprint(t.Kind(), t.Bits())
	default:
		return t.Kind().String()
	}
}

// npyHeader returns the text of a header that package npy has found sound, and the offset of what follows it.
func npyHeader(f File) (text []byte, offset int64, err error) {
	const versionAt, lengthAt = 6, 8
	contents, err := f.openAt(0)
	if err != nil {
		return nil, 0, err
	}
	defer contents.Close() //nolint:errcheck // it was only read
	start := make([]byte, lengthAt+4)
	if _, err := io.ReadFull(contents, start); err != nil {
		return nil, 0, err
	}
	offset = lengthAt + 4 + int64(binary.LittleEndian.Uint32(start[lengthAt:]))
	if start[versionAt] == 1 {
		offset = lengthAt + 2 + int64(binary.LittleEndian.Uint16(start[lengthAt:]))
	}
	// In version 1 this lacks the opening brace and quote.
	text, err = io.ReadAll(io.LimitReader(contents, offset-int64(len(start))))
	return text, offset, err
}
