package graph

import (
	"errors"
	"slices"
	"unsafe"
)

// Sequence is the Data of a Stream.
type Sequence struct {
	// Chunks hands the memory of whole elements to yield, until that returns false. It may reuse a chunk.
	Chunks func(yield func([]byte) bool) error
	// Reader, if not nil, is what Chunks moves on. It is comparable.
	Reader any
}

// CheckReaders refuses data in which two sequences have one reader, since each would get only a part of it.
func CheckReaders(data []any) error {
	var readers []any
	for _, d := range data {
		if s, ok := d.(*Sequence); ok && s.Reader != nil {
			if slices.Contains(readers, s.Reader) {
				return errors.New("two calls of Read in one run have the same reader; " +
					"call Read once, and use its flow twice")
			}
			readers = append(readers, s.Reader)
		}
	}
	return nil
}

// Recast returns the memory of data, up to its capacity, as elements of another type.
// The last word of an input can reach past its allocation, which the race detector must not check.
//
//go:nocheckptr
func Recast[To, From any](data []From) []To {
	from, to := int(unsafe.Sizeof(*new(From))), int(unsafe.Sizeof(*new(To)))
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(data))), cap(data)*from/to)[:len(data)*from/to]
}
