package code

import (
	"slices"
	"strings"
)

// scalarNatives holds the scalars for which drivers have each builtin.
var scalarNatives = func() map[string][]*Type {
	all := map[string][]*Type{}
	add := func(names string, scalars ...*Type) {
		for _, name := range strings.Fields(names) {
			all[name] = scalars
		}
	}
	add("min max", U32, I32, U64, I64, F32, F64)
	add("abs sign", I32, I64, F32, F64)
	add("countOneBits reverseBits firstLeadingBit firstTrailingBit", U32, I32)
	add("floor ceil round trunc fract sqrt inverseSqrt fma ldexp rounded", F32, F64)
	add("exp exp2 log log2 pow sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh", F32)
	add("unpack4x8unorm unpack4x8snorm unpack2x16unorm unpack2x16snorm unpack2x16float", U32)
	return all
}()

// vectorNatives are those that drivers have for vectors of f32.
var vectorNatives = strings.Fields(`length distance normalize cross reflect refract faceForward
	pack4x8unorm pack4x8snorm pack2x16unorm pack2x16snorm pack2x16float`)

// IsNative reports whether a Builtin can have a name, if its first operand is a t.
func IsNative(name string, t *Type) bool {
	if t.Kind == Vector {
		return t.Elem == F32 && slices.Contains(vectorNatives, name)
	}
	return slices.Contains(scalarNatives[name], t)
}
