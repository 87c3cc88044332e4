package spirv

import "github.com/millrace-go/millrace/wgsl/internal/code"

// memory writes an access or a barrier, and returns its value, if it has one.
func (w *writer) memory(in *code.Instruction, args []id) (result id) {
	switch in.Op {
	case code.Address:
		result = w.variable(in.Var)
	case code.Length:
		field := max(len(in.Var.Type.Fields)-1, 0)
		result = w.emit(opArrayLength, w.typeOf(in.Type), w.variable(in.Var), id(field))
	case code.Load:
		result = w.emit(opLoad, w.typeOf(in.Type), w.pointer(in))
	case code.Store:
		w.functions.add(opStore, w.pointer(in), args[0])
	case code.Atomic:
		result = w.atomic(in, args)
	case code.Barrier:
		w.barrier(barriers[in.Name])
	case code.UniformLoad:
		w.barrier(memorySemanticsWorkgroupMemory)
		result = w.emit(opLoad, w.typeOf(in.Type), w.pointer(in))
		w.barrier(memorySemanticsWorkgroupMemory)
	}
	return result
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

func (w *writer) atomic(in *code.Instruction, args []id) id {
	held := in.Place().Elem
	if held.Size == 8 {
		w.require(capabilityInt64Atomics)
	}
	pointer, scope, relaxed := w.pointer(in), w.word(scopeDevice), w.word(memorySemanticsNone)
	if in.Var.Space == code.Workgroup {
		scope = w.word(scopeWorkgroup)
	}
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
