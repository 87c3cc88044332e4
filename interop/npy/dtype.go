package npy

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/millrace-go/millrace/flow"
	"github.com/millrace-go/millrace/interop/internal/bridge"
)

// dtype is a type of NumPy's, apart from its byte order.
type dtype struct {
	kind  byte
	bytes int
}

// The kinds, by NumPy's letters.
const boolean, signed, unsigned, float, complexFloat = 'b', 'i', 'u', 'f', 'c'

var kinds = map[byte]struct {
	name  string
	sizes []int
}{
	boolean:      {"bool", []int{1}},
	signed:       {"int", []int{1, 2, 4, 8}},
	unsigned:     {"uint", []int{1, 2, 4, 8}},
	float:        {"float", []int{2, 4, 8}},
	complexFloat: {"complex", []int{8, 16}},
}

func (d dtype) String() string {
	if d.kind == boolean {
		return kinds[boolean].name
	}
	return kinds[d.kind].name + strconv.Itoa(8*d.bytes)
}

var isBigEndian = binary.NativeEndian.Uint16([]byte{0, 1}) == 1

// parseDType reads a description such as '<f4', and reports whether its byte order is not this machine's.
func parseDType(description string) (d dtype, isSwapped bool, err error) {
	quoted := strings.Trim(description, `'"`)
	if text := strings.TrimLeft(quoted, "<>|="); text != "" {
		d.kind = text[0]
		d.bytes, _ = strconv.Atoi(text[1:]) // no kind has the size 0
	}
	if !slices.Contains(kinds[d.kind].sizes, d.bytes) {
		return d, false, fmt.Errorf("its dtype %.60s is no bool, integer, float of up to 64 bits or complex "+
			"number of up to 128; convert it with astype", description)
	}
	return d, quoted[0] == '>' && !isBigEndian || quoted[0] == '<' && isBigEndian, nil
}

// describe is the reverse of parseDType, for this machine's byte order.
func (d dtype) describe() string {
	order := '<'
	switch {
	case d.bytes == 1:
		order = '|'
	case isBigEndian:
		order = '>'
	}
	return fmt.Sprintf("'%c%c%d'", order, d.kind, d.bytes)
}

// dtypeOf returns the type whose elements lie in memory as those of T do, if there is one.
func dtypeOf[T any]() (d dtype, ok bool) {
	t := reflect.TypeFor[T]()
	d.bytes = int(t.Size())
	switch zero := reflect.Zero(t); {
	case t == reflect.TypeFor[flow.BFloat16]():
	case t == reflect.TypeFor[flow.Float16](), zero.CanFloat():
		d.kind = float
	case zero.CanInt():
		d.kind = signed
	case zero.CanUint():
		d.kind = unsigned
	case t.Kind() == reflect.Bool:
		d.kind = boolean
	case t.Kind() == reflect.Array && t.Len() == 2 && zero.Index(0).CanFloat():
		d.kind = complexFloat
	}
	return d, d.kind != 0
}

// swap reverses the bytes of each number in some aligned elements.
func (d dtype) swap(elements []byte) {
	each := d.bytes
	if d.kind == complexFloat {
		each /= 2
	}
	switch each {
	case 2:
		replace(bridge.Recast[uint16](elements), bits.ReverseBytes16)
	case 4:
		replace(bridge.Recast[uint32](elements), bits.ReverseBytes32)
	case 8:
		replace(bridge.Recast[uint64](elements), bits.ReverseBytes64)
	}
}

func replace[T any](values []T, with func(T) T) {
	for k, value := range values {
		values[k] = with(value)
	}
}
