package spirv

import "github.com/millrace-go/millrace/wgsl/internal/code"

// emit writes an instruction that gives a value of type t.
func (w *writer) emit(op opcode, t id, operands ...id) id {
	result := w.newID()
	w.functions = append(w.functions, uint32(len(operands)+3)<<16|uint32(op), t, result)
	w.functions = append(w.functions, operands...)
	return result
}

func (w *writer) value(in *code.Instruction) id {
	if w.ids[in.ID] == 0 {
		w.ids[in.ID] = w.constant(in)
	}
	return w.ids[in.ID]
}

func (w *writer) values(list []*code.Instruction) []id {
	ids := make([]id, len(list))
	for k, in := range list {
		ids[k] = w.value(in)
	}
	return ids
}

// instruction writes one that is no control flow, and returns its value.
func (w *writer) instruction(in *code.Instruction) id {
	args := w.values(in.Args)
	switch in.Op {
	case code.Select:
		return w.emit(opSelect, w.typeOf(in.Type), args...)
	case code.Bitcast:
		return w.emit(opBitcast, w.typeOf(in.Type), args...)
	case code.Construct:
		return w.emit(opCompositeConstruct, w.typeOf(in.Type), args...)
	case code.Extract:
		return w.emit(opCompositeExtract, w.typeOf(in.Type), args[0], id(in.Bits))
	case code.Call:
		return w.emit(opFunctionCall, w.typeOf(in.Type), append([]id{w.ids[in.Callee.ID]}, args...)...)
	case code.Subgroup:
		return w.subgroup(in, args)
	case code.Cooperative:
		return w.cooperative(in, args)
	case code.Unary, code.Binary, code.Convert, code.Builtin:
		result := w.arithmetic(in, args)
		if w.isExact[in.ID] {
			w.decorate(result, decorationNoContraction)
		}
		return result
	}
	return w.memory(in, args)
}

// byKind holds an instruction for each kind of scalar that has one.
type byKind[T any] struct{ unsigned, signed, float, boolean T }

func (b byKind[T]) of(t *code.Type) T {
	switch t.Scalar().Kind {
	case code.Unsigned:
		return b.unsigned
	case code.Signed:
		return b.signed
	case code.Float:
		return b.float
	}
	return b.boolean
}

var unaryOperators = map[string]byKind[opcode]{
	"-": {float: opFNegate},
	"!": {boolean: opLogicalNot},
}

var binaryOperators = map[string]byKind[opcode]{
	"+":  {unsigned: opIAdd, signed: opIAdd, float: opFAdd},
	"-":  {unsigned: opISub, signed: opISub, float: opFSub},
	"*":  {unsigned: opIMul, signed: opIMul, float: opFMul},
	"/":  {unsigned: opUDiv, signed: opSDiv, float: opFDiv},
	"%":  {unsigned: opUMod, float: opFRem},
	"&":  {unsigned: opBitwiseAnd, signed: opBitwiseAnd, boolean: opLogicalAnd},
	"|":  {unsigned: opBitwiseOr, signed: opBitwiseOr, boolean: opLogicalOr},
	"^":  {unsigned: opBitwiseXor, signed: opBitwiseXor},
	"<<": {unsigned: opShiftLeftLogical, signed: opShiftLeftLogical},
	">>": {unsigned: opShiftRightLogical, signed: opShiftRightArithmetic},
	"==": {unsigned: opIEqual, signed: opIEqual, float: opFOrdEqual, boolean: opLogicalEqual},
	"!=": {unsigned: opINotEqual, signed: opINotEqual, float: opFUnordNotEqual, boolean: opLogicalNotEqual},
	"<":  {unsigned: opULessThan, signed: opSLessThan, float: opFOrdLessThan},
	"<=": {unsigned: opULessThanEqual, signed: opSLessThanEqual, float: opFOrdLessThanEqual},
	">":  {unsigned: opUGreaterThan, signed: opSGreaterThan, float: opFOrdGreaterThan},
	">=": {unsigned: opUGreaterThanEqual, signed: opSGreaterThanEqual, float: opFOrdGreaterThanEqual},
}

func (w *writer) arithmetic(in *code.Instruction, args []id) id {
	from := in.Args[0].Type
	switch in.Op {
	case code.Unary:
		return w.emit(unaryOperators[in.Name].of(from), w.typeOf(in.Type), args...)
	case code.Convert:
		return w.convert(from, in.Type, args[0])
	case code.Builtin:
		return w.builtin(in, args)
	}
	t, a, b := w.typeOf(in.Type), args[0], args[1]
	switch {
	case from.Kind == code.Float:
	case in.Name == "<<" || in.Name == ">>":
		b = w.shiftCount(in.Args[1], 8*from.Size)
	case in.Name == "/" || in.Name == "%":
		b = w.divisor(a, in.Args[1])
	}
	if in.Name == "%" && from.Kind == code.Signed { // Vulkan leaves the remainder of negative numbers open
		return w.emit(opISub, t, a, w.emit(opIMul, t, w.emit(opSDiv, t, a, b), b))
	}
	return w.emit(binaryOperators[in.Name].of(from), t, a, b)
}

func (w *writer) shiftCount(count *code.Instruction, width int) id {
	if count.Op == code.Constant {
		return w.word(uint32(count.Bits) % uint32(width))
	}
	return w.emit(opBitwiseAnd, w.typeOf(code.U32), w.value(count), w.word(uint32(width-1)))
}

// divisor returns b, or 1 where a / b has no result. That gives the quotient and the remainder that WGSL asks for.
func (w *writer) divisor(a id, b *code.Instruction) id {
	t, truth := b.Type, w.typeOf(code.Bool)
	signBit := uint64(1) << (8*t.Size - 1)
	minusOne := signBit | (signBit - 1)
	if b.Op == code.Constant && b.Bits != 0 && b.Bits != minusOne {
		return w.value(b)
	}
	equals := func(x id, bits uint64) id { return w.emit(opIEqual, truth, x, w.scalarConstant(t, bits)) }
	fails := equals(w.value(b), 0)
	if t.Kind == code.Signed {
		overflows := w.emit(opLogicalAnd, truth, equals(a, signBit), equals(w.value(b), minusOne))
		fails = w.emit(opLogicalOr, truth, fails, overflows)
	}
	return w.emit(opSelect, w.typeOf(t), fails, w.scalarConstant(t, 1), w.value(b))
}

func (w *writer) convert(from, to *code.Type, x id) id {
	t := w.typeOf(to)
	switch {
	case to.Kind == code.Float:
		return w.emit(byKind[opcode]{unsigned: opConvertUToF, signed: opConvertSToF, float: opFConvert}.of(from), t, x)
	case from.Kind == code.Float:
		return w.emit(byKind[opcode]{unsigned: opConvertFToU, signed: opConvertFToS}.of(to), t, x)
	case from.Size == to.Size:
		return w.emit(opBitcast, t, x)
	case from.Kind == code.Signed || from.Size > to.Size:
		return w.emit(opSConvert, t, x)
	case to == code.I64:
		return w.emit(opBitcast, t, w.convert(from, code.U64, x))
	}
	return w.emit(opUConvert, t, x)
}

var coreBuiltins = map[string]opcode{"countOneBits": opBitCount, "reverseBits": opBitReverse}

var extendedBuiltins = map[string]byKind[extension]{
	"min":              {unsigned: glslUMin, signed: glslSMin, float: glslNMin},
	"max":              {unsigned: glslUMax, signed: glslSMax, float: glslNMax},
	"abs":              {signed: glslSAbs, float: glslFAbs},
	"sign":             {signed: glslSSign, float: glslFSign},
	"firstLeadingBit":  {unsigned: glslFindUMsb, signed: glslFindSMsb},
	"firstTrailingBit": {unsigned: glslFindILsb, signed: glslFindILsb},

	"floor": {float: glslFloor}, "ceil": {float: glslCeil}, "round": {float: glslRoundEven},
	"trunc": {float: glslTrunc}, "fract": {float: glslFract}, "fma": {float: glslFma}, "ldexp": {float: glslLdexp},
	"sqrt": {float: glslSqrt}, "inverseSqrt": {float: glslInverseSqrt}, "pow": {float: glslPow},
	"exp": {float: glslExp}, "exp2": {float: glslExp2}, "log": {float: glslLog}, "log2": {float: glslLog2},
	"sin": {float: glslSin}, "cos": {float: glslCos}, "tan": {float: glslTan},
	"asin": {float: glslAsin}, "acos": {float: glslAcos}, "atan": {float: glslAtan}, "atan2": {float: glslAtan2},
	"sinh": {float: glslSinh}, "cosh": {float: glslCosh}, "tanh": {float: glslTanh},
	"asinh": {float: glslAsinh}, "acosh": {float: glslAcosh}, "atanh": {float: glslAtanh},

	"length": {float: glslLength}, "distance": {float: glslDistance}, "normalize": {float: glslNormalize},
	"cross": {float: glslCross}, "reflect": {float: glslReflect}, "refract": {float: glslRefract},
	"faceForward": {float: glslFaceForward},

	"pack4x8unorm": {float: glslPackUnorm4x8}, "unpack4x8unorm": {unsigned: glslUnpackUnorm4x8},
	"pack4x8snorm": {float: glslPackSnorm4x8}, "unpack4x8snorm": {unsigned: glslUnpackSnorm4x8},
	"pack2x16unorm": {float: glslPackUnorm2x16}, "unpack2x16unorm": {unsigned: glslUnpackUnorm2x16},
	"pack2x16snorm": {float: glslPackSnorm2x16}, "unpack2x16snorm": {unsigned: glslUnpackSnorm2x16},
	"pack2x16float": {float: glslPackHalf2x16}, "unpack2x16float": {unsigned: glslUnpackHalf2x16},
}

func (w *writer) builtin(in *code.Instruction, args []id) id {
	if in.Name == "rounded" { // see exactInstructions
		return args[0]
	}
	if op, isCore := coreBuiltins[in.Name]; isCore {
		return w.emit(op, w.typeOf(in.Type), args...)
	}
	which := extendedBuiltins[in.Name].of(in.Args[0].Type)
	return w.emit(opExtInst, w.typeOf(in.Type), append([]id{w.extended, id(which)}, args...)...)
}
