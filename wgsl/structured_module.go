package wgsl

import (
	"maps"
	"slices"
	"strings"

	"github.com/millrace-go/millrace/wgsl/internal/code"
	"github.com/millrace-go/millrace/wgsl/internal/syntax"
)

// LowerShader checks what the entry point of a compute shader reaches, and returns that in the form that
// package spirv compiles. It sets no limit on length. Its error is an [*Error].
func LowerShader(source string) (m *code.Module, err error) {
	defer syntax.Catch(&err)
	s, decls := newStructured(source, nil, true)
	s.allowance += 8 * len(source) / MaxLength
	return s.lowerModule(decls, source), nil
}

// newStructured parses a shader, and declares its variables. One that is trusted stays within its arrays by itself.
func newStructured(source string, overrides map[string]any, isTrusted bool) (*structured, []*syntax.Stmt) {
	decls, enabled := syntax.Shader(source)
	s := &structured{
		lowerer: newLowerer(module{}), out: &code.Module{}, enabled: map[string]bool{}, typeCache: newTypeCache(),
		constants: map[constantKey]*code.Instruction{}, tables: map[tableKey]place{},
		callees: map[specialization]*callee{}, current: &callee{}, overrides: overrides,
	}
	s.target, s.shader = s, s
	for _, e := range enabled {
		switch {
		case e.Text == cooperativeMatrices && !isTrusted:
			e.Pos.Fail("`%s` is only for the library's own kernels, since its loads and stores cannot be kept "+
				"in bounds; a Pairs of products runs on matrix units by itself", e.Text)
		case e.Text != "f16" && e.Text != "subgroups" && e.Text != cooperativeMatrices:
			e.Pos.Fail("unknown extension `%s`; there are f16 and subgroups", e.Text)
		}
		s.enabled[e.Text] = true
	}
	s.module.add(decls)
	for _, d := range decls {
		switch d.Kind {
		case syntax.Var:
			s.privates.declare(d, meaning{value: s.globalVariable(d), isVar: true})
		case syntax.Assert:
			s.statement(d)
		}
	}
	return s, decls
}

// require refuses the use of something at pos unless its extension is enabled.
func (s *structured) require(extension, what string, pos syntax.Pos) {
	if !s.enabled[extension] {
		pos.Fail("`%s` needs `enable %s;` at the top of the shader", what, extension)
	}
}

func (s *structured) globalVariable(d *syntax.Stmt) *value {
	defer s.enter(s.module, d, d.Pos)()
	v := &code.Variable{Name: d.Name, Space: code.Space(d.Space[0].Text)}
	v.IsReadOnly = isReadOnly(v.Space, d.Space[1:])
	if v.Space == code.Private {
		start := s.initialValue(d)
		refuseCooperative(start.t, d.Pos)
		if v.Start = s.operand(start); v.Start.Op != code.Constant {
			d.Value.Pos.Fail("a var<private> starts as a constant")
		}
		return s.declareGlobal(v, start.t)
	}
	if d.Value != nil {
		d.Value.Pos.Fail("a var<%s> cannot be given a value here", v.Space)
	}
	t := s.completeType(d.Type)
	s.checkLiesIn(v.Space, t, d.Type.Pos)
	switch group, binding := d.Attribute("group"), d.Attribute("binding"); {
	case v.Space == code.Workgroup:
	case v.Space == code.PushConstant:
		if slices.ContainsFunc(s.out.Variables, func(other *code.Variable) bool { return other.Space == v.Space }) {
			d.Pos.Fail("a shader has one var<push_constant> at most")
		}
	case group == nil || binding == nil:
		d.Pos.Fail("a var<%s> needs a @group and a @binding", v.Space)
	default:
		v.Group, v.Binding = s.attributeNumber(group), s.attributeNumber(binding)
	}
	return s.declareGlobal(v, t)
}

// constantOverride returns the value of an override, which is used at from.
func (s *structured) constantOverride(d *syntax.Stmt, from syntax.Pos) *value {
	if s.known[d] != nil {
		return s.known[d]
	}
	defer s.enter(s.module, d, from)()
	if d.Value == nil {
		d.Pos.Fail("the override `%s` needs a default, to check the shader with; Vars can then replace that", d.Name)
	}
	asConst := *d
	asConst.Kind = syntax.Const
	v := s.concrete(s.initialValue(&asConst), d.Value.Pos)
	checkOverride(d, v.t)
	if x, isGiven := s.overrides[d.Name]; isGiven {
		given := s.literalOf(x, d.Pos)
		if given == nil || !converts(given.t, v.t) {
			d.Pos.Fail("the override `%s` is %s, but Vars gives it the %T %[3]v", d.Name, v.t, x)
		}
		v = s.convert(given, v.t, d.Pos)
	}
	s.known[d] = v
	return v
}

// literalOf returns nil unless x is a bool, an int64 or a float64.
func (s *structured) literalOf(x any, pos syntax.Pos) *value {
	switch x := x.(type) {
	case bool:
		return s.truth(x)
	case int64:
		return wholeValue(x)
	case float64:
		return realValue(x, pos)
	}
	return nil
}

// lowerModule writes the entry point, and with it all that it reaches.
func (s *structured) lowerModule(decls []*syntax.Stmt, source string) *code.Module {
	d := entryPoint(decls, source)
	s.out.WorkgroupSize = s.workgroupSize(d)
	defer s.enter(s.module, d, d.Pos)()
	s.function = d
	s.define(func() {
		inputs := map[string]bool{}
		var params []*value
		for _, p := range d.Params {
			params = append(params, s.input(p, inputs))
		}
		s.functionBody(params)
	})
	s.spend(0, d.Pos)
	s.out.Prune()
	return s.out
}

func entryPoint(decls []*syntax.Stmt, source string) (entry *syntax.Stmt) {
	for _, d := range decls {
		switch {
		case d.Attribute("compute") == nil:
		case entry != nil:
			d.Pos.Fail("a shader has one entry point, and that is `%s`", entry.Name)
		case d.Kind != syntax.Func || d.Type != nil:
			d.Pos.Fail("an entry point is a function without a result")
		default:
			entry = d
		}
	}
	if entry == nil {
		syntax.Pos{Source: &source}.Fail("the shader has no entry point: write @compute @workgroup_size(64) fn main()")
	}
	return entry
}

func (s *structured) workgroupSize(entry *syntax.Stmt) [3]int {
	const largest = 1024
	a := entry.Attribute("workgroup_size")
	if a == nil || len(a.Args) == 0 || len(a.Args) > 3 {
		entry.Pos.Fail("an entry point needs a @workgroup_size, with one to three numbers")
	}
	size := [3]int{1, 1, 1}
	for k, arg := range a.Args {
		size[k] = s.constantInRange(arg, 1, largest)
	}
	return size
}

var builtinInputs = map[string]*typ{
	"local_invocation_id": vectorOf(u32, 3), "local_invocation_index": u32, "global_invocation_id": vectorOf(u32, 3),
	"workgroup_id": vectorOf(u32, 3), "num_workgroups": vectorOf(u32, 3),
	"subgroup_size": u32, "subgroup_invocation_id": u32, "subgroup_id": u32, "num_subgroups": u32,
}

// input reads a parameter of the entry point, or a field of one. It notes each builtin in taken.
func (s *structured) input(p *syntax.Stmt, taken map[string]bool) *value {
	t, a := s.valueType(p.Type), p.Attribute("builtin")
	if a == nil && t.kind == structKind {
		return compose(t, func(k int) *value { return s.input(s.module[t.name].Params[k], taken) })
	}
	if a == nil || len(a.Args) != 1 {
		p.Pos.Fail("an entry point takes only builtins, as in @builtin(global_invocation_id) id: vec3u")
	}
	name, pos := a.Args[0].Text, a.Args[0].Pos
	switch want := builtinInputs[name]; {
	case want == nil:
		pos.Fail("a compute shader has no builtin `%s`; it has %s", name,
			strings.Join(slices.Sorted(maps.Keys(builtinInputs)), ", "))
	case !converts(t, want):
		p.Type.Pos.Fail("`%s` is %s, not %s", name, want, t)
	case taken[name]:
		pos.Fail("`%s` is taken twice", name)
	case strings.Contains(name, "subgroup"):
		s.require("subgroups", name, pos)
	}
	taken[name] = true
	return s.load(s.declareGlobal(&code.Variable{Name: name, Space: code.Input}, t).pointee, pos)
}
