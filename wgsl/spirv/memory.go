package spirv

import (
	"slices"

	"github.com/millrace-go/millrace/wgsl/internal/code"
)

// memory writes an access or a barrier, and returns its value, if it has one.
func (w *writer) memory(in *code.Instruction, args []id) (result id) {
	switch in.Op {
	case code.Address:
		result = w.variable(in.Var)
	case code.Length:
		field := max(len(in.Var.Type.Fields)-1, 0)
		result = w.emit(opArrayLength, w.typeOf(in.Type), w.variable(in.Var), id(field))
	case code.Load:
		result = w.emit(opLoad, w.typeOf(in.Type), w.access(in)...)
	case code.Store:
		w.functions.add(opStore, w.access(in, args[0])...)
	case code.MatrixLoad:
		result = w.emit(opCooperativeMatrixLoadKHR, w.typeOf(in.Type), w.access(in, w.matrixLayout(in)...)...)
	case code.MatrixStore:
		w.functions.add(opCooperativeMatrixStoreKHR, w.access(in, slices.Concat(args[2:], w.matrixLayout(in))...)...)
	case code.Atomic:
		result = w.atomic(in, args)
	case code.Barrier:
		w.barrier(barriers[in.Name])
	case code.UniformLoad:
		w.barrier(memorySemanticsWorkgroupMemory)
		result = w.emit(opLoad, w.typeOf(in.Type), w.access(in)...)
		w.barrier(memorySemanticsWorkgroupMemory)
	}
	return result
}

// access returns the operands of a load or a store: the pointer, the given ones, and whether barriers order it.
func (w *writer) access(in *code.Instruction, operands ...id) []id {
	all := append([]id{w.pointer(in)}, operands...)
	v := in.Var
	if w.hasVulkanModel && (v.Space == code.Workgroup || v.Space == code.Storage && !v.IsReadOnly && w.sharesStorage) {
		return append(all, memoryAccessNonPrivatePointer)
	}
	return all
}

// pointer returns the pointer to the place that in accesses.
func (w *writer) pointer(in *code.Instruction) id {
	chain := append(make([]id, 0, 8), w.variable(in.Var))
	if isWrapped(in.Var) {
		chain = append(chain, w.word(0))
	}
	for _, index := range in.Path {
		chain = append(chain, w.value(index))
	}
	if len(chain) == 1 {
		return chain[0]
	}
	return w.emit(opAccessChain, w.pointerType(in.Var.Space, in.Place()), chain...)
}

// barriers holds the memory that each orders.
var barriers = map[string]id{
	"workgroupBarrier": memorySemanticsWorkgroupMemory,
	"storageBarrier":   memorySemanticsUniformMemory,
}

func (w *writer) barrier(memory id) {
	if w.hasVulkanModel {
		memory |= memorySemanticsMakeAvailable | memorySemanticsMakeVisible
	}
	scope := w.word(scopeWorkgroup)
	w.functions.add(opControlBarrier, scope, scope, w.word(memory|memorySemanticsAcquireRelease))
}

var atomics = map[string]byKind[opcode]{
	"atomicLoad":     {unsigned: opAtomicLoad, signed: opAtomicLoad},
	"atomicExchange": {unsigned: opAtomicExchange, signed: opAtomicExchange},
	"atomicAdd":      {unsigned: opAtomicIAdd, signed: opAtomicIAdd},
	"atomicSub":      {unsigned: opAtomicISub, signed: opAtomicISub},
	"atomicMin":      {unsigned: opAtomicUMin, signed: opAtomicSMin},
	"atomicMax":      {unsigned: opAtomicUMax, signed: opAtomicSMax},
	"atomicAnd":      {unsigned: opAtomicAnd, signed: opAtomicAnd},
	"atomicOr":       {unsigned: opAtomicOr, signed: opAtomicOr},
	"atomicXor":      {unsigned: opAtomicXor, signed: opAtomicXor},
}

// scopeOf returns the invocations that can reach a variable.
func (w *writer) scopeOf(v *code.Variable) id {
	switch {
	case v.Space == code.Workgroup:
		return scopeWorkgroup
	case w.hasVulkanModel: // where that of the device is optional
		return scopeQueueFamily
	}
	return scopeDevice
}

func (w *writer) atomic(in *code.Instruction, args []id) id {
	held := in.Place().Elem
	if held.Size == 8 {
		w.require(capabilityInt64Atomics)
	}
	pointer, scope, relaxed := w.pointer(in), w.word(w.scopeOf(in.Var)), w.word(memorySemanticsNone)
	switch in.Name {
	case "atomicStore":
		w.functions.add(opAtomicStore, pointer, scope, relaxed, args[0])
		return 0
	case "atomicCompareExchangeWeak":
		expected, wanted := args[0], args[1]
		old := w.emit(opAtomicCompareExchange, w.typeOf(held), pointer, scope, relaxed, relaxed, wanted, expected)
		exchanged := w.emit(opIEqual, w.typeOf(code.Bool), old, expected)
		return w.emit(opCompositeConstruct, w.typeOf(in.Type), old, exchanged)
	}
	return w.emit(atomics[in.Name].of(held), w.typeOf(held), append([]id{pointer, scope, relaxed}, args...)...)
}
