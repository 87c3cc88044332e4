// Package spirv compiles WGSL compute shaders to SPIR-V 1.3, for Vulkan 1.1 and later.
//
// Package wgsl reads and checks the source, so the language is that of libraries with what a whole
// shader adds: bindings, workgroups, atomics, and the extensions f16 and subgroups. Beyond WGSL
// there are f64, i64, u64, var<push_constant>, rounded(x), across which no driver fuses or regroups,
// and @rolled, which asks a driver not to unroll a for loop.
//
// The source is trusted in three things, which would cost time to guard: it indexes within range,
// it converts to an integer only floats that fit, and it writes workgroup memory before reading it.
// What [wgsl.Shader] prints does so for any shader.
//
// # Cooperative matrices
//
// With `enable cooperative_matrices;` a subgroup can hold a matrix between its invocations. The types are
// matrix_left<f16, rows, columns>, matrix_right<f16, rows, columns> and matrix_result<f32, rows, columns>,
// in shapes that the device has. They lie in functions, alone or in arrays.
//
//	T(), T(x)                                     zeros, and x in every element
//	m[k]                                          element k of this invocation's share; the order is the driver's
//	matrixLength(m)                               the number of elements in that share
//	a + b                                         the sum of two results
//	matrixMultiplyAdd(left, right, result)        left × right + result
//	matrixLoad(&m, &array, offset, stride, isColumnMajor)
//	matrixStore(m, &array, offset, stride, isColumnMajor)
//
// The array lies in storage or workgroup memory, and holds the matrix's scalar, u32, vec4u or vec4f. The offset
// and the stride are u32 and count its elements. A load's stride can be 0, and isColumnMajor is a constant.
//
// The source is trusted in three more things: workgroups are whole subgroups along x, all invocations of a subgroup
// reach each operation together and with the same arguments, and each row (or column) starts at a multiple of 16 bytes.
package spirv

import (
	"encoding/binary"
	"slices"

	"github.com/millrace-go/millrace/wgsl"
	"github.com/millrace-go/millrace/wgsl/internal/code"
)

// EntryPoint is the name of the entry point of each module.
const EntryPoint = "main"

// Options says what the device can be asked for.
type Options struct {
	// PreserveF16, PreserveF32 and PreserveF64 ask that arithmetic keep NaN, infinities and signed zeros.
	// They need Vulkan's shaderSignedZeroInfNanPreserveFloat16, 32 and 64.
	PreserveF16, PreserveF32, PreserveF64 bool
	// RoundF16 asks that an f16 be rounded to the nearest, with ties to even. It needs shaderRoundingModeRTEFloat16,
	// and that each width can have a mode of its own.
	RoundF16 bool
	// SubnormalF16 asks that no f16 be flushed to zero. It needs shaderDenormPreserveFloat16, and the same of widths.
	SubnormalF16 bool
}

// Compile returns the module for a shader with one entry point. It holds only what the entry point
// reaches, and declares only the capabilities that this needs. A @group is a descriptor set, and a
// uniform is laid out as storage is. The error is a [*wgsl.Error].
func Compile(source string, options Options) ([]uint32, error) {
	m, err := wgsl.LowerShader(source)
	if err != nil {
		return nil, err
	}
	w := newWriter(m)
	for _, f := range m.Functions {
		w.function(f)
	}
	return w.assemble(options), nil
}

// id names a type, a value, a block or a function. Operands that are plain numbers have this type too.
type id = uint32

// section is a list of instructions.
type section []uint32

func (s *section) add(op opcode, operands ...id) {
	*s = append(append(*s, uint32(len(operands)+1)<<16|uint32(op)), operands...)
}

// writer writes a module. Types, constants and variables are declared when they are first used.
type writer struct {
	module *code.Module

	annotations, declarations, functions section
	capabilities                         []capability
	inputs                               []id

	bound    id
	extended id // the set of instructions GLSL.std.450
	// ids holds the id of each instruction, variable and function, or 0 if it has none yet.
	ids        []id
	types      map[typeKey]id
	declared   map[declaration]id
	signatures map[string]id

	isExact []bool // by the ID of an instruction
	// sharesStorage says that invocations may hand each other plain values through storage.
	sharesStorage bool
	// hasVulkanModel says that the memory model is Vulkan's, as cooperative matrices demand, and not GLSL's.
	hasVulkanModel bool
	jumps
}

func newWriter(m *code.Module) *writer {
	w := &writer{
		module: m, capabilities: []capability{capabilityShader},
		ids: make([]id, m.IDs), types: map[typeKey]id{}, declared: map[declaration]id{},
		signatures: map[string]id{}, isExact: exactInstructions(m), hasVulkanModel: hasMatrices(m),
	}
	w.extended = w.newID()
	m.Walk(func(in *code.Instruction) {
		w.sharesStorage = w.sharesStorage || in.Op == code.Barrier && in.Name == "storageBarrier"
	})
	return w
}

func (w *writer) newID() id {
	w.bound++
	return w.bound
}

func (w *writer) require(c capability) {
	if !slices.Contains(w.capabilities, c) {
		w.capabilities = append(w.capabilities, c)
	}
}

// assemble puts the sections in the order that SPIR-V prescribes.
func (w *writer) assemble(options Options) []uint32 {
	const version = 0x00010300
	entry, size := w.ids[w.module.Entry().ID], w.module.WorkgroupSize
	modes, model := w.floatModes(options), id(memoryModelGLSL450)
	var extensions []string
	if modes != nil {
		extensions = append(extensions, "SPV_KHR_float_controls")
	}
	if w.hasVulkanModel {
		w.require(capabilityVulkanMemoryModel)
		extensions = append(extensions, "SPV_KHR_vulkan_memory_model", "SPV_KHR_cooperative_matrix")
		model = memoryModelVulkan
	}

	out := make(section, 0, 64+len(w.annotations)+len(w.declarations)+len(w.functions))
	out = append(out, magicNumber, version, 0, w.bound+1, 0)
	for _, c := range w.capabilities {
		out.add(opCapability, id(c))
	}
	for _, name := range extensions {
		out.add(opExtension, text(name)...)
	}
	out.add(opExtInstImport, append([]id{w.extended}, text("GLSL.std.450")...)...)
	out.add(opMemoryModel, addressingModelLogical, model)
	out.add(opEntryPoint, slices.Concat([]id{executionModelGLCompute, entry}, text(EntryPoint), w.inputs)...)
	out.add(opExecutionMode, entry, executionModeLocalSize, id(size[0]), id(size[1]), id(size[2]))
	for _, m := range modes {
		out.add(opExecutionMode, entry, m.mode, m.width)
	}
	return append(append(append(out, w.annotations...), w.declarations...), w.functions...)
}

// floatMode is an execution mode for the floats of some number of bits.
type floatMode struct{ mode, width id }

// floatModes returns those that are asked for, of the floats that are used, and requires their capabilities.
func (w *writer) floatModes(options Options) (modes []floatMode) {
	add := func(isAsked bool, float *code.Type, mode id, needs capability) {
		if isAsked && w.types[typeKey{t: float}] != 0 {
			w.require(needs)
			modes = append(modes, floatMode{mode, id(8 * float.Size)})
		}
	}
	add(options.PreserveF16, code.F16, executionModeSignedZeroInfNanPreserve, capabilitySignedZeroInfNanPreserve)
	add(options.PreserveF32, code.F32, executionModeSignedZeroInfNanPreserve, capabilitySignedZeroInfNanPreserve)
	add(options.PreserveF64, code.F64, executionModeSignedZeroInfNanPreserve, capabilitySignedZeroInfNanPreserve)
	add(options.RoundF16, code.F16, executionModeRoundingModeRTE, capabilityRoundingModeRTE)
	add(options.SubnormalF16, code.F16, executionModeDenormPreserve, capabilityDenormPreserve)
	return modes
}

// text packs a string, with a zero at its end.
func text(s string) (words []id) {
	padded := append([]byte(s), make([]byte, 4-len(s)%4)...)
	for word := range slices.Chunk(padded, 4) {
		words = append(words, binary.LittleEndian.Uint32(word))
	}
	return words
}
