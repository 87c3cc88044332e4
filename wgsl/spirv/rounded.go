package spirv

import "github.com/millrace-go/millrace/wgsl/internal/code"

// exactInstructions finds the arithmetic that makes the operand of a rounded(x), or uses its result.
// Drivers inline calls and keep variables in registers, so a value is followed through both.
func exactInstructions(m *code.Module) []bool {
	isExact := make([]bool, m.IDs)
	var barriers []int
	m.Walk(func(in *code.Instruction) {
		if isRounded(in) {
			barriers = append(barriers, in.ID)
		}
	})
	if barriers == nil {
		return isExact
	}
	moves := movesOf(m)
	becomesRounded, wasRounded := moves.from.Reached(barriers), moves.to.Reached(barriers)
	m.Walk(func(in *code.Instruction) {
		if !computesFloat(in) {
			return
		}
		isExact[in.ID] = becomesRounded[in.ID]
		for _, arg := range in.Args {
			isExact[in.ID] = isExact[in.ID] || wasRounded[arg.ID]
		}
	})
	return isExact
}

func isRounded(in *code.Instruction) bool { return in.Op == code.Builtin && in.Name == "rounded" }

func computesFloat(in *code.Instruction) bool {
	computes := in.Op == code.Binary || in.Op == code.Convert || in.Op == code.Builtin && !isRounded(in)
	return computes && in.Type.Scalar().Kind == code.Float
}

// moves says where the value of each instruction, variable and function comes from and goes to, unrounded.
type moves struct{ from, to code.Graph }

func (m moves) add(from, to int) {
	m.to.Add(from, to)
	m.from.Add(to, from)
}

func movesOf(module *code.Module) moves {
	m := moves{make(code.Graph, module.IDs), make(code.Graph, module.IDs)}
	for _, f := range module.Functions {
		f.Body.Walk(func(in *code.Instruction) {
			switch {
			case in.Op == code.Load && !in.Var.Space.IsShared():
				m.add(in.Var.ID, in.ID)
			case in.Op == code.Store:
				m.add(in.Args[0].ID, in.Var.ID)
			case in.Op == code.Return && in.Args != nil:
				m.add(in.Args[0].ID, f.ID)
			case in.Op == code.Call:
				m.addCall(in)
			case handsOn(in):
				for _, arg := range in.Args {
					m.add(arg.ID, in.ID)
				}
			}
		})
	}
	return m
}

// handsOn reports whether in gives one of its operands, perhaps with another sign or as another type.
func handsOn(in *code.Instruction) bool {
	switch in.Op {
	case code.Unary, code.Bitcast, code.Select, code.Construct, code.Extract:
		return true
	case code.Convert:
		return in.Type.Kind == code.Float && in.Args[0].Type.Kind == code.Float
	}
	return isRounded(in) || in.Op == code.Builtin && in.Name == "abs"
}

func (m moves) addCall(call *code.Instruction) {
	m.add(call.Callee.ID, call.ID)
	for k, p := range call.Callee.Params {
		if arg := call.Args[k]; p.Var == nil {
			m.add(arg.ID, p.ID)
		} else {
			m.add(arg.Var.ID, p.Var.ID)
			m.add(p.Var.ID, arg.Var.ID)
		}
	}
}
