package flowbeam

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"reflect"
	"unsafe"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/millrace-go/millrace/flow"
)

func init() { beam.RegisterType(reflect.TypeFor[Block]()) }

// Block is some consecutive elements of an input. It holds them as bytes, or names the range of a file that does.
// Such a range is read only by the step that needs it, so it costs a runner nothing to move or store the block.
// Make one with [NewBlock], and read it with [Values].
type Block struct {
	// First is the position of the first element in the whole input, and Len the number of elements.
	First, Len int64
	// Cols is the number of elements in a row, if the file or the [Options] have said so. Otherwise it is 0 or 1.
	Cols int64
	// Type names the Go type of the elements.
	Type string
	// Data holds the elements as they lie in memory, unless a file does.
	Data []byte
	// File holds them from the byte Offset on, if it has a Path.
	File   File
	Offset int64
}

// NewBlock returns a block that borrows some values, of which the first has a position in the whole input.
// The blocks of one reduction must not overlap, and can have gaps between them.
func NewBlock[T any](first int64, values []T) Block {
	return Block{First: first, Len: int64(len(values)), Type: typeName[T](), Data: memoryOf(values)}
}

// String says where the block lies.
func (b Block) String() string {
	place := fmt.Sprintf("the block of %d elements at position %d", b.Len, b.First)
	if b.File.Path != "" {
		place += fmt.Sprintf(" (%s from byte %d)", b.File.Path, b.Offset)
	}
	return place
}

// Values returns the elements of a block in a new slice. Another T than the block's own is an error.
func Values[T any](b Block) ([]T, error) {
	values, err := valuesOf[T](b)
	return values, b.blame(err)
}

// blame adds the block's name to an error, if there is one.
func (b Block) blame(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%v: %w", b, err)
}

func valuesOf[T any](b Block) ([]T, error) {
	contents, err := open[T](b)
	if err != nil {
		return nil, err
	}
	defer contents.Close() //nolint:errcheck // it was only read
	values := make([]T, b.Len)
	if _, err := io.ReadFull(contents, memoryOf(values)); err != nil {
		return nil, err
	}
	return values, nil
}

// chunkBytes fit a core's own cache.
const chunkBytes = 1 << 18

// streamOf gives the elements in little memory, and lets reading overlap with computing.
func streamOf[T any](b Block) flow.Flow[T] {
	return flow.Replay(func(yield func([]T, error) bool) {
		contents, err := open[T](b)
		if err != nil {
			yield(nil, err)
			return
		}
		defer contents.Close() //nolint:errcheck // it was only read
		chunk := make([]T, min(b.Len, max(chunkBytes/sizeOf[T](), 1)))
		for left := b.Len; left > 0; left -= int64(len(chunk)) {
			chunk = chunk[:min(left, int64(len(chunk)))]
			if _, err := io.ReadFull(contents, memoryOf(chunk)); !yield(chunk, err) {
				return
			}
		}
	})
}

// open returns the bytes of the elements, once it knows them to be of T and all there.
func open[T any](b Block) (io.ReadCloser, error) {
	if err := checkElement[T](); err != nil {
		return nil, err
	}
	held := int64(len(b.Data))
	if b.File.Path != "" {
		held = b.File.Size - b.Offset
	}
	switch {
	case b.Type != typeName[T]():
		return nil, fmt.Errorf("its elements are %q, not %q", b.Type, typeName[T]())
	case b.Len < 0, b.Len > held/sizeOf[T](), b.File.Path == "" && b.Len*sizeOf[T]() != held:
		return nil, fmt.Errorf("its length does not match its %d bytes", held)
	case b.First < 0, b.First > math.MaxInt64-b.Len:
		return nil, errors.New("its positions do not lie from 0 to 2^63")
	case b.File.Path != "":
		return b.File.openAt(b.Offset)
	}
	return io.NopCloser(bytes.NewReader(b.Data)), nil
}

// checkElement refuses a type that no flow can have, and so all that hold pointers.
func checkElement[T any]() error { return flow.From[T](nil).Err() }

func typeName[T any]() string { return reflect.TypeFor[T]().String() }

func sizeOf[T any]() int64 { return int64(reflect.TypeFor[T]().Size()) }

func memoryOf[T any](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), int64(len(values))*sizeOf[T]())
}
