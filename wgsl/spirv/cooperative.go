package spirv

import "github.com/millrace-go/millrace/wgsl/internal/code"

var matrixUses = map[code.Role]id{
	code.Left: cooperativeMatrixUseMatrixAKHR, code.Right: cooperativeMatrixUseMatrixBKHR,
	code.Result: cooperativeMatrixUseMatrixAccumulatorKHR,
}

// hasMatrices reports whether the module names a cooperative matrix.
func hasMatrices(m *code.Module) (found bool) {
	note := func(t *code.Type) {
		for t != nil && t.Kind == code.Array {
			t = t.Elem
		}
		found = found || t != nil && t.Kind == code.Matrix
	}
	m.Walk(func(in *code.Instruction) { note(in.Type) }) // a variable is stored to, and a parameter is passed
	return found
}

func (w *writer) newMatrixType(t *code.Type) id {
	w.require(capabilityCooperativeMatrixKHR)
	w.require(capabilityGroupNonUniform) // by which a driver can tell that the size of subgroups matters
	return w.newType(opTypeCooperativeMatrixKHR, w.typeOf(t.Elem), w.word(scopeSubgroup),
		w.word(id(t.Shape.Rows)), w.word(id(t.Shape.Columns)), w.word(matrixUses[t.Shape.Role]))
}

func (w *writer) cooperative(in *code.Instruction, args []id) id {
	if in.Name == "matrixLength" {
		return w.emit(opCooperativeMatrixLengthKHR, w.typeOf(in.Type), w.typeOf(in.Args[0].Type))
	}
	return w.emit(opCooperativeMatrixMulAddKHR, w.typeOf(in.Type), args...)
}

// matrixLayout returns the operands that say how the matrix of a load or a store lies in memory.
func (w *writer) matrixLayout(in *code.Instruction) []id {
	order := id(cooperativeMatrixLayoutRowMajorKHR)
	if in.Args[1].Bits != 0 {
		order = cooperativeMatrixLayoutColumnMajorKHR
	}
	return []id{w.word(order), w.value(in.Args[0])}
}
