package spirv

import (
	"fmt"

	"github.com/millrace-go/millrace/wgsl/internal/code"
)

// jumps holds the blocks that jumps lead to from here.
type jumps struct {
	afterBreak, afterContinue, loopHeader id
}

func (w *writer) function(f *code.Function) {
	signature := []id{w.typeOf(f.Result)}
	for _, p := range f.Params {
		signature = append(signature, w.paramType(p))
	}
	w.ids[f.ID] = w.emit(opFunction, signature[0], functionControlNone, w.functionType(signature))
	for k, p := range f.Params {
		w.ids[p.ID] = w.emit(opFunctionParameter, signature[1+k])
		if p.Var != nil {
			w.ids[p.Var.ID] = w.ids[p.ID]
		}
	}
	w.functions.add(opLabel, w.newID())
	for _, v := range f.Locals {
		w.ids[v.ID] = w.emit(opVariable, w.pointerType(code.Local, v.Type), storageClassFunction)
	}
	w.instructions(f.Body)
	w.functions.add(opFunctionEnd)
}

func (w *writer) paramType(p *code.Instruction) id {
	if p.Var != nil {
		return w.pointerType(code.Local, p.Var.Type)
	}
	return w.typeOf(p.Type)
}

// functionType declares each signature once, as SPIR-V demands.
func (w *writer) functionType(signature []id) id {
	key := fmt.Sprint(signature)
	if w.signatures[key] == 0 {
		w.signatures[key] = w.newType(opTypeFunction, signature...)
	}
	return w.signatures[key]
}

func (w *writer) instructions(b code.Block) {
	for _, in := range b {
		if in.Op >= code.If {
			w.control(in)
		} else {
			w.ids[in.ID] = w.instruction(in)
		}
	}
}

// block writes b under a label. Unless it ends in a jump, it goes on to next.
func (w *writer) block(label id, b code.Block, next id) {
	w.functions.add(opLabel, label)
	w.instructions(b)
	if len(b) == 0 || b[len(b)-1].Op < code.BreakIf {
		w.functions.add(opBranch, next)
	}
}

func (w *writer) control(in *code.Instruction) {
	switch in.Op {
	case code.If:
		w.branch(in)
	case code.Loop:
		w.loop(in)
	case code.Switch:
		w.switchOn(in)
	case code.BreakIf:
		w.functions.add(opBranchConditional, w.value(in.Args[0]), w.afterBreak, w.loopHeader)
	case code.Break:
		w.functions.add(opBranch, w.afterBreak)
	case code.Continue:
		w.functions.add(opBranch, w.afterContinue)
	case code.Unreachable:
		w.functions.add(opUnreachable)
	case code.Return:
		if in.Args == nil {
			w.functions.add(opReturn)
		} else {
			w.functions.add(opReturnValue, w.value(in.Args[0]))
		}
	}
}

func (w *writer) branch(in *code.Instruction) {
	merge := w.newID()
	labels := []id{w.newID(), merge}
	if len(in.Blocks[1]) > 0 {
		labels[1] = w.newID()
	}
	w.functions.add(opSelectionMerge, merge, selectionControlNone)
	w.functions.add(opBranchConditional, w.value(in.Args[0]), labels[0], labels[1])
	for k, label := range labels {
		if label != merge {
			w.block(label, in.Blocks[k], merge)
		}
	}
	w.functions.add(opLabel, merge)
}

func (w *writer) loop(in *code.Instruction) {
	outer, body := w.jumps, w.newID()
	w.jumps = jumps{afterBreak: w.newID(), afterContinue: w.newID(), loopHeader: w.newID()}
	w.functions.add(opBranch, w.loopHeader)
	w.functions.add(opLabel, w.loopHeader)
	control := id(loopControlNone)
	if in.IsRolled {
		control = loopControlDontUnroll
	}
	w.functions.add(opLoopMerge, w.afterBreak, w.afterContinue, control)
	w.functions.add(opBranch, body)
	w.block(body, in.Blocks[0], w.afterContinue)
	w.block(w.afterContinue, in.Blocks[1], w.loopHeader)
	w.functions.add(opLabel, w.afterBreak)
	w.jumps = outer
}

func (w *writer) switchOn(in *code.Instruction) {
	outer := w.jumps
	w.afterBreak = w.newID()
	var labels, cases []id
	for _, values := range in.Labels {
		labels = append(labels, w.newID())
		for _, v := range values {
			cases = append(cases, id(v.Bits))
			if v.Type.Size == 8 {
				cases = append(cases, id(v.Bits>>32))
			}
			cases = append(cases, labels[len(labels)-1])
		}
	}
	w.functions.add(opSelectionMerge, w.afterBreak, selectionControlNone)
	w.functions.add(opSwitch, append([]id{w.value(in.Args[0]), labels[len(labels)-1]}, cases...)...)
	for k, label := range labels {
		w.block(label, in.Blocks[k], w.afterBreak)
	}
	w.functions.add(opLabel, w.afterBreak)
	w.jumps = outer
}
