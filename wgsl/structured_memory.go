package wgsl

import (
	"slices"

	"github.com/millrace-go/millrace/wgsl/internal/code"
	"github.com/millrace-go/millrace/wgsl/internal/syntax"
)

// declare returns a pointer to v, a variable of type t.
func (s *structured) declare(v *code.Variable, t *typ) *value {
	v.ID, v.Type = s.newID(), s.typeOf(t)
	s.roots, s.rootTypes = append(s.roots, v), append(s.rootTypes, t)
	return pointerTo(v.Space, t, place{variable: len(s.roots) - 1})
}

// declareGlobal is declare for a variable outside functions.
func (s *structured) declareGlobal(v *code.Variable, t *typ) *value {
	s.out.Variables = append(s.out.Variables, v)
	return s.declare(v, t)
}

func (s *structured) newVariable(v *value) *value {
	local := &code.Variable{Space: code.Local}
	s.current.Locals = append(s.current.Locals, local)
	pointer := s.declare(local, v.t)
	s.write(pointer.pointee, v)
	return pointer
}

// typeAt returns the type of a place.
func (s *structured) typeAt(p place) *typ {
	t := s.rootTypes[p.variable]
	for _, at := range p.path {
		k, _ := s.constantInteger(at)
		t = t.part(int(k))
	}
	return t
}

// accessTo returns an instruction, not yet added, that works on a place.
func (s *structured) accessTo(p place, op code.Op) *code.Instruction {
	return &code.Instruction{Op: op, Var: s.roots[p.variable], Path: s.operands(p.path)}
}

// goesByParts reports whether a t at p is accessed part by part, since its layout is not that of a value,
// or since drivers keep cooperative matrices in registers one by one.
func (s *structured) goesByParts(p place, t *typ) bool {
	return s.roots[p.variable].Space.IsShared() && !t.hasComponents() || t.isList() && t.leaf().isCooperative()
}

func (s *structured) partOf(p place, k int) place {
	return place{p.variable, append(slices.Clip(p.path), s.constant(u32, uint64(k)))}
}

func (s *structured) load(p place, pos syntax.Pos) *value {
	t := s.typeAt(p)
	s.refuseMemoryOnly(t, pos)
	if s.goesByParts(p, t) {
		return compose(t, func(k int) *value { return s.load(s.partOf(p, k), pos) })
	}
	in := s.accessTo(p, code.Load)
	in.Type = s.typeOf(t)
	return s.valueOf(t, s.add(in))
}

func (s *structured) store(p place, v *value, pos syntax.Pos) {
	s.checkWritable(p, pos)
	s.write(p, v)
}

func (s *structured) checkWritable(p place, pos syntax.Pos) {
	if v := s.roots[p.variable]; v.IsReadOnly {
		pos.Fail("`%s` is read-only; to write it, it must be <storage, read_write>", v.Name)
	}
}

func (s *structured) write(p place, v *value) {
	if s.goesByParts(p, v.t) {
		for k, part := range v.parts {
			s.write(s.partOf(p, k), part)
		}
		return
	}
	in := s.accessTo(p, code.Store)
	in.Args = []*code.Instruction{s.operand(v)}
	s.add(in)
}

func (s *structured) length(p place) *value {
	in := s.accessTo(p, code.Length)
	in.Type = code.U32
	return s.valueOf(u32, s.add(in))
}

// element puts v in a variable if the index is no constant, since only those can be indexed at run time.
func (s *structured) element(v, at *value) *value {
	switch k, known := s.constantInteger(at); {
	case known && v.t.isCooperative():
		own := s.compute(code.Extract, "", v.t.elem, v)
		own.node.Bits = uint64(k)
		return own
	case known:
		return v.parts[k]
	}
	var held place
	if whole := s.operand(v); whole.Op == code.Constant {
		held = s.tableOf(whole, v.t)
	} else {
		held = s.newVariable(v).pointee
	}
	return s.load(place{held.variable, []*value{at}}, syntax.Pos{})
}

// tableKey has the name of the type, since an array of vectors and a matrix can be one constant.
type tableKey struct {
	constant *code.Instruction
	typeName string
}

func (s *structured) tableOf(c *code.Instruction, t *typ) place {
	key := tableKey{c, t.String()}
	if _, known := s.tables[key]; !known {
		s.tables[key] = s.declareGlobal(&code.Variable{Space: code.Private, Start: c, IsReadOnly: true}, t).pointee
	}
	return s.tables[key]
}
