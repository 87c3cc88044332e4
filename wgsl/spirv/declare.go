package spirv

import (
	"math"

	"github.com/millrace-go/millrace/wgsl/internal/code"
)

// declaration is a short instruction that is written once, however often it is asked for.
type declaration struct {
	op       opcode
	operands [3]id
}

func (w *writer) declareType(op opcode, operands ...id) id {
	key := declaration{op: op}
	copy(key.operands[:], operands)
	if w.declared[key] == 0 {
		w.declared[key] = w.newType(op, operands...)
	}
	return w.declared[key]
}

func (w *writer) newType(op opcode, operands ...id) id {
	result := w.newID()
	w.declarations.add(op, append([]id{result}, operands...)...)
	return result
}

// newGlobal declares a constant or a variable of type t.
func (w *writer) newGlobal(op opcode, t id, operands ...id) id {
	result := w.newID()
	w.declarations.add(op, append([]id{t, result}, operands...)...)
	return result
}

func (w *writer) decorate(target id, d decoration, operands ...id) {
	w.annotations.add(opDecorate, append([]id{target, id(d)}, operands...)...)
}

// typeKey tells apart the two forms of an aggregate, since only memory that the host sees may have a layout.
type typeKey struct {
	t         *code.Type
	hasLayout bool
}

// typeOf returns the type of a value. It is void for nil.
func (w *writer) typeOf(t *code.Type) id {
	if t == nil {
		return w.declareType(opTypeVoid)
	}
	return w.typeIn(code.Local, t)
}

func (w *writer) typeIn(space code.Space, t *code.Type) id {
	key := typeKey{t, space.IsShared() && t.IsAggregate()}
	if w.types[key] == 0 {
		w.types[key] = w.newTypeIn(space, t)
	}
	return w.types[key]
}

var scalarCapabilities = map[*code.Type]capability{
	code.F16: capabilityFloat16, code.F64: capabilityFloat64, code.I64: capabilityInt64, code.U64: capabilityInt64,
}

func (w *writer) newTypeIn(space code.Space, t *code.Type) id {
	if c, isOptional := scalarCapabilities[t]; isOptional {
		w.require(c)
	}
	switch t.Kind {
	case code.Boolean:
		return w.declareType(opTypeBool)
	case code.Unsigned:
		return w.declareType(opTypeInt, id(8*t.Size), 0)
	case code.Signed:
		return w.declareType(opTypeInt, id(8*t.Size), 1)
	case code.Float:
		return w.declareType(opTypeFloat, id(8*t.Size))
	case code.Vector:
		return w.declareType(opTypeVector, w.typeOf(t.Elem), id(t.Count))
	case code.Matrix:
		return w.newMatrixType(t)
	case code.AtomicOf:
		return w.typeOf(t.Elem)
	case code.Array:
		return w.newArray(space, t)
	}
	return w.newStruct(space, t.Fields)
}

func (w *writer) newArray(space code.Space, t *code.Type) (array id) {
	if elem := w.typeIn(space, t.Elem); t.Count == 0 {
		array = w.newType(opTypeRuntimeArray, elem)
	} else {
		array = w.newType(opTypeArray, elem, w.word(id(t.Count)))
	}
	if space.IsShared() {
		w.decorate(array, decorationArrayStride, id(t.Stride()))
	}
	return array
}

func (w *writer) newStruct(space code.Space, fields []code.Field) id {
	members := make([]id, len(fields))
	for k, f := range fields {
		members[k] = w.typeIn(space, f.Type)
	}
	result := w.newType(opTypeStruct, members...)
	for k, f := range fields {
		if space.IsShared() {
			w.annotations.add(opMemberDecorate, result, id(k), id(decorationOffset), id(f.Offset))
		}
	}
	return result
}

var storageClasses = map[code.Space]id{
	code.Local: storageClassFunction, code.Private: storageClassPrivate, code.Workgroup: storageClassWorkgroup,
	code.Uniform: storageClassUniform, code.Storage: storageClassStorageBuffer,
	code.PushConstant: storageClassPushConstant, code.Input: storageClassInput,
}

func (w *writer) pointerType(space code.Space, t *code.Type) id {
	return w.declareType(opTypePointer, storageClasses[space], w.typeIn(space, t))
}

func (w *writer) word(n uint32) id { return w.scalarConstant(code.U32, uint64(n)) }

func (w *writer) scalarConstant(t *code.Type, bits uint64) id {
	if t.Size < 8 {
		bits = uint64(uint32(bits))
	}
	typeID, low, high := w.typeOf(t), id(bits), id(bits>>32)
	key := declaration{opConstant, [3]id{typeID, low, high}}
	if w.declared[key] != 0 {
		return w.declared[key]
	}
	switch {
	case t == code.Bool && bits == 0:
		w.declared[key] = w.newGlobal(opConstantFalse, typeID)
	case t == code.Bool:
		w.declared[key] = w.newGlobal(opConstantTrue, typeID)
	case t == code.F16:
		w.declared[key] = w.newGlobal(opConstant, typeID, halfBits(low))
	case t.Size == 8:
		w.declared[key] = w.newGlobal(opConstant, typeID, low, high)
	default:
		w.declared[key] = w.newGlobal(opConstant, typeID, low)
	}
	return w.declared[key]
}

// halfBits takes the bits of an f32 that is a finite f16.
func halfBits(bits uint32) uint32 {
	const signBit, excessBias, extraBits = 1 << 31, 127 - 15, 23 - 10
	sign, size := bits&signBit>>16, math.Float32frombits(bits&^signBit)
	if size < 0x1p-14 {
		return sign | uint32(size*0x1p24)
	}
	return sign | (bits&^signBit-excessBias<<23)>>extraBits
}

func (w *writer) constant(c *code.Instruction) id {
	switch {
	case c.Type.IsScalar():
		return w.scalarConstant(c.Type, c.Bits)
	case c.Args == nil:
		return w.newGlobal(opConstantNull, w.typeOf(c.Type))
	}
	return w.newGlobal(opConstantComposite, w.typeOf(c.Type), w.values(c.Args)...)
}

var builtinInputs = map[string]struct {
	builtIn id
	needs   capability
}{
	"local_invocation_id":    {builtInLocalInvocationID, capabilityShader},
	"local_invocation_index": {builtInLocalInvocationIndex, capabilityShader},
	"global_invocation_id":   {builtInGlobalInvocationID, capabilityShader},
	"workgroup_id":           {builtInWorkgroupID, capabilityShader},
	"num_workgroups":         {builtInNumWorkgroups, capabilityShader},
	"subgroup_size":          {builtInSubgroupSize, capabilityGroupNonUniform},
	"subgroup_invocation_id": {builtInSubgroupLocalInvocationID, capabilityGroupNonUniform},
	"subgroup_id":            {builtInSubgroupID, capabilityGroupNonUniform},
	"num_subgroups":          {builtInNumSubgroups, capabilityGroupNonUniform},
}

// variable returns the pointer to a whole variable.
func (w *writer) variable(v *code.Variable) id {
	if w.ids[v.ID] == 0 {
		w.ids[v.ID] = w.newVariable(v)
	}
	return w.ids[v.ID]
}

func (w *writer) newVariable(v *code.Variable) id {
	if v.Space.IsShared() {
		return w.newBuffer(v)
	}
	operands := []id{storageClasses[v.Space]}
	if v.Start != nil {
		operands = append(operands, w.value(v.Start))
	}
	pointer := w.newGlobal(opVariable, w.pointerType(v.Space, v.Type), operands...)
	if v.Space == code.Input {
		w.require(builtinInputs[v.Name].needs)
		w.decorate(pointer, decorationBuiltIn, builtinInputs[v.Name].builtIn)
		w.inputs = append(w.inputs, pointer)
	}
	return pointer
}

// isWrapped reports whether a variable lies in a struct that the source does not have. Vulkan binds only structs.
func isWrapped(v *code.Variable) bool { return v.Space.IsShared() && v.Type.Kind != code.Struct }

var halfCapabilities = map[code.Space]capability{
	code.Storage:      capabilityStorageBuffer16BitAccess,
	code.Uniform:      capabilityUniformAndStorageBuffer16BitAccess,
	code.PushConstant: capabilityStoragePushConstant16,
}

func (w *writer) newBuffer(v *code.Variable) id {
	fields, class := v.Type.Fields, storageClasses[v.Space]
	if isWrapped(v) {
		fields = []code.Field{{Type: v.Type}}
	}
	block := w.newStruct(v.Space, fields)
	w.decorate(block, decorationBlock)
	pointer := w.newGlobal(opVariable, w.declareType(opTypePointer, class, block), class)
	if v.Space != code.PushConstant {
		w.decorate(pointer, decorationDescriptorSet, id(v.Group))
		w.decorate(pointer, decorationBinding, id(v.Binding))
	}
	switch {
	case v.Space != code.Storage:
	case v.IsReadOnly:
		w.decorate(pointer, decorationNonWritable)
	case w.sharesStorage && !w.hasVulkanModel:
		w.decorate(pointer, decorationCoherent)
	}
	if v.Type.Holds(func(t *code.Type) bool { return t == code.F16 }) {
		w.require(halfCapabilities[v.Space])
	}
	return pointer
}
