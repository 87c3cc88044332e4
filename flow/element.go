package flow

import (
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"sync"
	"time"
	"unsafe"

	"golang.org/x/exp/constraints"

	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/wgsl"
)

// Scalar is a number: any integer or float of Go, a type that is named after one, [Float16] or [BFloat16].
//
// An element is a Scalar, a bool or a record. A record is an array of elements, or a struct of them whose
// fields are exported or blank. A flow of any other type carries an error that names the field.
type Scalar interface {
	constraints.Integer | constraints.Float
}

// MaxFields is the most scalars in a record.
const MaxFields = wgsl.MaxScalars

// scalarKinds holds the type for each kind of scalar, and nil for other kinds.
var scalarKinds = func() (types [reflect.UnsafePointer + 1]*graph.Type) {
	signed, unsigned := graph.I64, graph.U64
	if strconv.IntSize == 32 {
		signed, unsigned = graph.I32, graph.U32
	}
	for kind, s := range map[reflect.Kind]graph.Scalar{
		reflect.Bool: graph.Bool, reflect.Float32: graph.F32, reflect.Float64: graph.F64,
		reflect.Int8: graph.I8, reflect.Int16: graph.I16, reflect.Int32: graph.I32, reflect.Int64: graph.I64,
		reflect.Uint8: graph.U8, reflect.Uint16: graph.U16, reflect.Uint32: graph.U32, reflect.Uint64: graph.U64,
		reflect.Int: signed, reflect.Uint: unsigned, reflect.Uintptr: unsigned,
	} {
		if types[kind] = s.Type(); s.Bytes() != 4 && !isLittleEndian {
			types[kind] = graph.Unusable(fmt.Errorf("elements of %v need a little-endian machine", kind))
		}
	}
	return types
}()

var isLittleEndian = binary.NativeEndian.Uint16([]byte{1, 0}) == 1

func typeOf[T any]() *graph.Type { return elementType(reflect.TypeFor[T]()) }

// otherTypes holds the *graph.Type of each reflect.Type that is no scalar.
var otherTypes sync.Map

// elementType returns the type for a Go type. If that cannot be an element, it carries the reason.
func elementType(t reflect.Type) *graph.Type {
	switch kind := t.Kind(); {
	case kind == reflect.Uint16 && t == reflect.TypeFor[Float16]():
		return graph.F16.Type()
	case kind == reflect.Uint16 && t == reflect.TypeFor[BFloat16]():
		return graph.BF16.Type()
	case scalarKinds[kind] != nil:
		return scalarKinds[kind]
	}
	known, ok := otherTypes.Load(t)
	if !ok {
		known, _ = otherTypes.LoadOrStore(t, newRecord(t))
	}
	return known.(*graph.Type)
}

// unusable says why a type cannot be an element. Its path leads to the field that is at fault.
type unusable struct{ record, path, reason string }

func (u *unusable) Error() string {
	if u.path == "" {
		return fmt.Sprintf("%s cannot be an element: it %s", u.record, u.reason)
	}
	return fmt.Sprintf("%s cannot be an element: its field %s %s", u.record, u.path, u.reason)
}

func newRecord(t reflect.Type) *graph.Type {
	refuse := func(path, reason string) *graph.Type {
		if path != "" && path[0] == '.' {
			path = path[1:]
		}
		return graph.Unusable(&unusable{t.String(), path, reason})
	}
	if t == reflect.TypeFor[time.Time]() {
		return refuse("", "is a time.Time; use its UnixNano")
	}
	var members []graph.Member
	var fields []wgsl.Field
	switch t.Kind() {
	case reflect.Array:
		each, size := elementType(t.Elem()), int(t.Elem().Size())
		for k := range min(t.Len(), MaxFields+1) {
			members = append(members, graph.Member{Name: fmt.Sprintf("[%d]", k), Type: each, Offset: k * size})
		}
	case reflect.Struct:
		for f := range t.Fields() {
			if f.Name == "_" {
				continue
			}
			if !f.IsExported() {
				return refuse(f.Name,
					"is not exported; copy the fields that you need to a type of your own, or use Zip")
			}
			member := graph.Member{Name: "." + f.Name, Type: elementType(f.Type), Offset: int(f.Offset)}
			members = append(members, member)
			fields = append(fields, wgsl.Field{Name: f.Name, Type: member.Type.WGSL, IsEmbedded: f.Anonymous})
		}
	case reflect.Complex64, reflect.Complex128:
		return refuse("", fmt.Sprintf("is complex; use [2]float%d, which is a vector of its two parts", t.Bits()/2))
	default:
		return refuse("", fmt.Sprintf("has the type %v, which is no number, bool, array or struct; "+
			"Zip makes records of the columns that you need", t))
	}

	count := 0
	for _, m := range members {
		if inner, ok := errors.AsType[*unusable](m.Type.Err); ok && (inner.path == "" || inner.path[0] == '[') {
			return refuse(m.Name+inner.path, inner.reason)
		} else if ok {
			return refuse(m.Name+"."+inner.path, inner.reason)
		} else if m.Type.Err != nil {
			return m.Type
		}
		count += len(m.Type.Fields)
	}
	switch {
	case count == 0:
		return refuse("", "holds no number")
	case count > MaxFields:
		return refuse("", fmt.Sprintf("holds more than %d numbers; use Rows", MaxFields))
	case hasPointers(t):
		return refuse("_", "holds a pointer")
	case t.Kind() == reflect.Array:
		return graph.Record(t.String(), int(t.Size()), wgsl.ArrayOf(members[0].Type.WGSL, t.Len()), members)
	}
	return graph.Record(t.String(), int(t.Size()), wgsl.StructOf(t.Name(), fields), members)
}

func hasPointers(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return t.Len() > 0 && hasPointers(t.Elem())
	case reflect.Struct:
		for f := range t.Fields() {
			if hasPointers(f.Type) {
				return true
			}
		}
		return false
	}
	return scalarKinds[t.Kind()] == nil
}

// memoryOf returns the bytes of a variable.
func memoryOf[T any](x *T) []byte { return unsafe.Slice((*byte)(unsafe.Pointer(x)), unsafe.Sizeof(*x)) }
