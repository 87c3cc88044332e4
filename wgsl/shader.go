package wgsl

import (
	"slices"
	"strings"

	"github.com/millrace-go/millrace/wgsl/internal/code"
	"github.com/millrace-go/millrace/wgsl/internal/guarded"
	"github.com/millrace-go/millrace/wgsl/internal/syntax"
)

// Shader is a checked compute shader. It must not be changed.
type Shader struct {
	WorkgroupSize  [3]int
	WorkgroupBytes int
	Needs          Features
	// Bindings are in the order of their declarations.
	Bindings []Binding
	// Overrides holds the names that [Shader.With] can set.
	Overrides []string

	id     uint64
	source string
	cost   guarded.Cost
	module *code.Module
}

// Features are what not every GPU has.
type Features struct{ F16, F64, I64, Subgroups bool }

// ID is different for each Shader.
func (s *Shader) ID() uint64 { return s.id }

const (
	// maxMemoryBytes bounds the memory of a workgroup, and that of an invocation. It is more than GPUs have.
	maxMemoryBytes = 256 << 10
	// maxParams leaves room for ours within the 255 that compilers take.
	maxParams = 240
)

// CheckShader checks a compute shader with one entry point. Its error is an [*Error].
func CheckShader(source string) (*Shader, error) { return checkShaderWith(source, nil) }

// With checks the shader anew, with a bool, an int64 or a float64 for some of its overrides. Its error is an [*Error].
func (s *Shader) With(overrides map[string]any) (*Shader, error) {
	return checkShaderWith(s.source, overrides)
}

func checkShaderWith(source string, overrides map[string]any) (shader *Shader, err error) {
	defer syntax.Catch(&err)
	syntax.CheckLength(source)
	whole, decls := newStructured(source, overrides, false)
	for _, d := range decls {
		whole.checkDeclaration(d)
	}

	s, decls := newStructured(source, overrides, false)
	s.copiesCallees = true // which makes the limits those of the inlined shader
	m := s.lowerModule(decls, source)
	shader = &Shader{
		WorkgroupSize: m.WorkgroupSize, Needs: featuresOf(m),
		id: libCount.Add(1), source: source, module: m,
	}
	for _, v := range m.Variables {
		if v.Space == code.Workgroup {
			shader.WorkgroupBytes += code.RoundUp(v.Type.Size, 16) // as WebGPU counts
		}
	}
	for _, d := range decls {
		switch d.Kind {
		case syntax.Var:
			shader.Bindings = s.appendBinding(shader.Bindings, d)
		case syntax.Override:
			shader.Overrides = append(shader.Overrides, d.Name)
		}
	}
	shader.checkLimits(entryPoint(decls, source).Pos)
	checkBarriers(m)
	shader.cost = guarded.CostOf(m)
	return shader, nil
}

// checkDeclaration lowers a declaration for the sake of its errors, since the entry point may not reach it.
func (s *structured) checkDeclaration(d *syntax.Stmt) {
	switch d.Kind {
	case syntax.Var, syntax.Assert: // newStructured has checked those
	case syntax.Func:
		args := make([]*value, len(d.Params))
		for k, p := range d.Params {
			args[k] = s.anyArgument(p)
		}
		s.invoke(s.module, d, nil, args, d.Pos)
	default:
		s.check(d)
	}
}

// anyArgument returns a value that a parameter takes.
func (s *structured) anyArgument(p *syntax.Stmt) *value {
	t := s.paramType(p.Type)
	if t.kind != pointerKind {
		return s.parameter(t)
	}
	isReadOnly := len(p.Type.Template) > 1 && isReadOnly(t.space, p.Type.Template[2:])
	return s.declare(&code.Variable{Name: p.Name, Space: t.space, IsReadOnly: isReadOnly}, t.elem)
}

func featuresOf(m *code.Module) (f Features) {
	seen := map[*code.Type]bool{nil: true}
	note := func(t *code.Type) {
		if seen[t] {
			return
		}
		seen[t] = true
		t.Holds(func(inner *code.Type) bool {
			f.F16, f.F64 = f.F16 || inner == code.F16, f.F64 || inner == code.F64
			f.I64 = f.I64 || inner == code.I64 || inner == code.U64
			return false
		})
	}
	for _, function := range m.Functions {
		for _, p := range function.Params {
			note(p.Type)
		}
	}
	for _, v := range m.Variables {
		f.Subgroups = f.Subgroups || v.Space == code.Input && strings.Contains(v.Name, "subgroup")
	}
	m.Walk(func(in *code.Instruction) {
		f.Subgroups = f.Subgroups || in.Op == code.Subgroup
		note(in.Type)
		for _, arg := range in.Args {
			note(arg.Type)
		}
		if in.Var != nil {
			note(in.Var.Type)
		}
	})
	return f
}

func (s *Shader) checkLimits(pos syntax.Pos) {
	instructions, own := 0, slices.Clone(s.module.Variables)
	s.module.Walk(func(in *code.Instruction) {
		instructions++
		if in.Op == code.Call && len(in.Args) > maxParams {
			in.Pos.Fail("a function takes at most %d arguments; put them in a struct", maxParams)
		}
	})
	for _, f := range s.module.Functions {
		own = append(own, f.Locals...)
	}
	ownBytes := 0
	for _, v := range own {
		if v.Space == code.Local || v.Space == code.Private {
			ownBytes += v.Type.Size
		}
	}
	switch {
	case instructions > MaxNodes:
		pos.Fail("the shader is too large once its calls are inlined: the limit is %d operations", MaxNodes)
	case s.WorkgroupBytes > maxMemoryBytes:
		pos.Fail("the shader has %d bytes of workgroup memory, and the limit is %d", s.WorkgroupBytes, maxMemoryBytes)
	case ownBytes > maxMemoryBytes:
		pos.Fail("the variables of one invocation have %d bytes, and the limit is %d", ownBytes, maxMemoryBytes)
	}
}

func checkBarriers(m *code.Module) {
	diverges := m.Divergence()
	m.Walk(func(in *code.Instruction) {
		if in.Op.IsBarrier() && diverges[in.ID] {
			in.Pos.Fail("all invocations of a workgroup must reach `%s` together, or the device can hang; "+
				"an if, a loop or an earlier return here depends on a value that can differ between them", in.Name)
		}
	})
}
