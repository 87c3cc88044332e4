package arrow

import (
	"encoding/binary"
	"reflect"
	"unsafe"

	"github.com/millrace-go/millrace/interop/internal/bridge"
)

// sliceOf is [bridge.Recast] for a type that is known only by reflection.
func sliceOf(t reflect.Type, memory []byte) reflect.Value {
	if uintptr(unsafe.Pointer(unsafe.SliceData(memory)))%uintptr(t.Align()) != 0 {
		memory = append(make([]byte, 0, len(memory)+16), memory...) // which is too large to be packed with others
	}
	return reflect.SliceAt(t, unsafe.Pointer(unsafe.SliceData(memory)), len(memory)/int(t.Size()))
}

func memoryOfSlice(slice reflect.Value) []byte {
	return unsafe.Slice((*byte)(slice.UnsafePointer()), slice.Len()*int(slice.Type().Elem().Size()))
}

// unpacked returns n bits from the first on.
func unpacked(bitmap []byte, first, n int) []bool {
	bitmap = bitmap[first/8 : (first+n+7)/8]
	bools := make([]byte, 8*len(bitmap))
	for k, bits := range bitmap {
		const eachByte, ownBit = 0x0101010101010101, 0x8040201008040201
		spread := uint64(bits) * eachByte & ownBit
		binary.LittleEndian.PutUint64(bools[8*k:], (spread+0x7f*eachByte)>>7&eachByte)
	}
	return bridge.Recast[bool](bools[first%8:][:n])
}

// strided is items that lie a stride of bytes apart.
type strided struct {
	memory []byte
	stride int
}

// from returns what lies at an offset in each item, if there are any.
func (s strided) from(offset int) strided {
	return strided{s.memory[min(offset, len(s.memory)):], s.stride}
}

// copyFrom copies n items of 1, 2, 4 or 8 bytes.
func (s strided) copyFrom(src strided, size, n int) {
	switch size {
	case 1:
		copyItems[[1]byte](s, src, n)
	case 2:
		copyItems[[2]byte](s, src, n)
	case 4:
		copyItems[[4]byte](s, src, n)
	default:
		copyItems[[8]byte](s, src, n)
	}
}

func copyItems[Item any](dst, src strided, n int) {
	for k := range n {
		*(*Item)(unsafe.Pointer(&dst.memory[k*dst.stride])) = *(*Item)(unsafe.Pointer(&src.memory[k*src.stride]))
	}
}
