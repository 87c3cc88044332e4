// Package spirv compiles WGSL compute shaders to SPIR-V 1.3, for Vulkan 1.1 and later.
//
// Package wgsl reads and checks the source, so the language is that of libraries with what a whole
// shader adds: bindings, workgroups, atomics, and the extensions f16 and subgroups. Beyond WGSL
// there are f64, i64, u64, var<push_constant>, and rounded(x), across which no driver fuses or regroups.
//
// The source is trusted in three things, which would cost time to guard: it indexes within range,
// it converts to an integer only floats that fit, and it writes workgroup memory before reading it.
// What [wgsl.Shader] prints does so for any shader.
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
	jumps
}

func newWriter(m *code.Module) *writer {
	w := &writer{
		module: m, capabilities: []capability{capabilityShader},
		ids: make([]id, m.IDs), types: map[typeKey]id{}, declared: map[declaration]id{},
		signatures: map[string]id{}, isExact: exactInstructions(m),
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
	preserved := w.preservedWidths(options)

	out := make(section, 0, 64+len(w.annotations)+len(w.declarations)+len(w.functions))
	out = append(out, magicNumber, version, 0, w.bound+1, 0)
	for _, c := range w.capabilities {
		out.add(opCapability, id(c))
	}
	if preserved != nil {
		out.add(opCapability, id(capabilitySignedZeroInfNanPreserve))
		out.add(opExtension, text("SPV_KHR_float_controls")...)
	}
	out.add(opExtInstImport, append([]id{w.extended}, text("GLSL.std.450")...)...)
	out.add(opMemoryModel, addressingModelLogical, memoryModelGLSL450)
	out.add(opEntryPoint, slices.Concat([]id{executionModelGLCompute, entry}, text(EntryPoint), w.inputs)...)
	out.add(opExecutionMode, entry, executionModeLocalSize, id(size[0]), id(size[1]), id(size[2]))
	for _, width := range preserved {
		out.add(opExecutionMode, entry, executionModeSignedZeroInfNanPreserve, width)
	}
	return append(append(append(out, w.annotations...), w.declarations...), w.functions...)
}

// preservedWidths returns the bits of each float that is used, and whose special values can be kept.
func (w *writer) preservedWidths(options Options) (widths []id) {
	add := func(float *code.Type, isAsked bool) {
		if isAsked && w.types[typeKey{t: float}] != 0 {
			widths = append(widths, id(8*float.Size))
		}
	}
	add(code.F16, options.PreserveF16)
	add(code.F32, options.PreserveF32)
	add(code.F64, options.PreserveF64)
	return widths
}

// text packs a string, with a zero at its end.
func text(s string) (words []id) {
	padded := append([]byte(s), make([]byte, 4-len(s)%4)...)
	for word := range slices.Chunk(padded, 4) {
		words = append(words, binary.LittleEndian.Uint32(word))
	}
	return words
}
