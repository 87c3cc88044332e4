package guarded

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/millrace-go/millrace/wgsl/internal/code"
)

// A read out of range is a fault only once its value is put to use, since select(0, a[k], k < n) reads a[k]
// for any k. So beside each value that comes from a read there is a bool, which says that it was misread.

// clamped returns an index within a count, and notes in which case it was not.
func (p *printer) clamped(index *code.Instruction, count string) string {
	word := "u32(" + name(index) + ")"
	if index.Op == code.Constant {
		word = fmt.Sprintf("%du", index.Bits)
	}
	p.misses = append(p.misses, word+" >= "+count)
	return fmt.Sprintf("clamped(%s, %s)", word, count)
}

// followMisses hands on to the value of in, or else raises, what was misread for it.
func (p *printer) followMisses(in *code.Instruction) {
	misses, operands := p.misses, slices.Concat(in.Args, in.Path)
	p.misses = nil
	if in.Op == code.Select {
		operands = operands[:1]
		if yes, no := p.misread[in.Args[1]], p.misread[in.Args[2]]; yes+no != "" {
			yes, no = cmp.Or(yes, "false"), cmp.Or(no, "false")
			misses = append(misses, fmt.Sprintf("select(%s, %s, %s)", no, yes, name(in.Args[0])))
		}
	}
	isNew := misses != nil
	for _, operand := range operands {
		if miss := p.misread[operand]; miss != "" && !slices.Contains(misses, miss) {
			misses = append(misses, miss)
		}
	}
	switch {
	case misses == nil:
	case !p.onlyGivesValue(in):
		p.line("raised |= select(0u, FAULT_INDEX, %s);", anyOf(misses))
	case len(misses) == 1 && !isNew:
		p.misread[in] = misses[0]
	default:
		p.misread[in] = fmt.Sprint("misread", in.ID)
		p.line("let %s = %s;", p.misread[in], anyOf(misses))
	}
}

// anyOf halves the list, so that the text does not nest deeply.
func anyOf(conditions []string) string {
	if half := len(conditions) / 2; half > 0 {
		return anyOf(conditions[:half]) + " || (" + anyOf(conditions[half:]) + ")"
	}
	return conditions[0]
}

func (p *printer) onlyGivesValue(in *code.Instruction) bool {
	return in.Op <= code.Address || in.Op == code.Call && !p.hasEffects[in.Callee]
}

// noteEffects must be called for the callees of f first.
func (p *printer) noteEffects(f *code.Function) {
	f.Body.Walk(func(in *code.Instruction) {
		isOwn := in.Op >= code.If || in.Op == code.Store && slices.Contains(f.Locals, in.Var)
		p.hasEffects[f] = p.hasEffects[f] || !isOwn && !p.onlyGivesValue(in)
	})
}
