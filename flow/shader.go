package flow

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/millrace-go/millrace/internal/cache"
	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/wgsl"
)

// Shader is a checked WGSL compute shader. It is immutable.
type Shader struct {
	shader   *wgsl.Shader
	bindings []binding
	// result is the position of the binding named out.
	result int
	// variants holds the shader for the values of its overrides that were used last.
	variants *cache.Cache[*Shader]
}

const maxVariants = 64

// DefineShader checks a whole WGSL module with one compute entry point, for [Dispatch]. It must have
// a storage binding named out. An error in the text is a [*wgsl.Error].
func DefineShader(wgslSource string) (*Shader, error) {
	checked, err := wgsl.CheckShader(wgslSource)
	if err != nil {
		return nil, err
	}
	return newShader(checked)
}

func newShader(checked *wgsl.Shader) (*Shader, error) {
	s := &Shader{shader: checked, variants: cache.New[*Shader](maxVariants)}
	s.result = slices.IndexFunc(checked.Bindings, func(b wgsl.Binding) bool { return b.Name == "out" && !b.IsUniform })
	if s.result < 0 {
		return nil, errors.New("the shader has no storage binding named out, which would be its result")
	}
	for k := range checked.Bindings {
		s.bindings = append(s.bindings, binding{&checked.Bindings[k], graph.LayoutOf(&checked.Bindings[k])})
	}
	return s, nil
}

// maxInvocations is the most in a Dispatch.
const maxInvocations = 1 << 40

// Dispatch runs a shader on a grid of workgroups, and gives the outLen elements of its binding out. Those
// start as zeros, unless vars has out. It needs a GPU, and on another backend is [errors.ErrUnsupported].
//
// Each other binding takes the value of its name in vars: a slice, a [Flow], [Rows] or a Go array for an
// array, and otherwise a number, a record or a [Value]. Data is laid out as WGSL wants it. The shader
// works on a copy of whatever it writes. An index out of range is [ErrIndex], and reaches no other memory.
//
// A Go number or bool in vars sets the override of its name. Each new set of those compiles the shader anew.
//
// The result runs on the backend that an input names, or that [Flow.On] does.
func Dispatch[T any](s *Shader, workgroups [3]int, outLen int, vars Vars) Flow[T] {
	n, err := s.dispatch(typeOf[T](), workgroups, outLen, vars)
	if err != nil {
		return Fail[T](err)
	}
	return Flow[T]{n}
}

func (s *Shader) dispatch(result *graph.Type, workgroups [3]int, outLen int, vars Vars) (*graph.Node, error) {
	if s == nil || s.shader == nil {
		return nil, errors.New("a Shader is nil or zero; make it with DefineShader")
	}
	s, err := s.withOverrides(vars)
	if err != nil {
		return nil, err
	}
	out := s.bindings[s.result]
	if err := errors.Join(s.checkGrid(workgroups), s.checkNames(vars), out.checkResult(result, outLen)); err != nil {
		return nil, err
	}
	inputs := make([]*graph.Node, len(s.bindings))
	for k, b := range s.bindings {
		if x, isGiven := vars[b.Name]; isGiven {
			inputs[k], err = b.input(x, k == s.result, outLen)
		} else if k == s.result {
			inputs[k] = b.zeros(outLen)
		} else {
			err = fmt.Errorf("the shader has the binding %s: %s, which is not in Vars", b.Name, b.Declared)
		}
		if err != nil {
			return nil, err
		}
	}
	launch := &graph.Node{
		Form: graph.Form{Op: graph.Dispatch, Type: out.layout, Items: s.result}, Rows: outLen, Cols: 1,
		Data: &graph.Launch{Shader: s.shader, Workgroups: workgroups},
	}
	asInGo := &graph.Node{Form: graph.Form{Op: graph.Select, Type: result, InStep: 1}, Rows: outLen, Cols: 1}
	return asInGo.Of(launch.Of(inputs...)), nil
}

// withOverrides returns the shader whose overrides have the values in vars.
func (s *Shader) withOverrides(vars Vars) (*Shader, error) {
	values, key := map[string]any{}, ""
	for _, name := range s.shader.Overrides {
		x, isGiven := vars[name]
		if !isGiven {
			continue
		}
		if values[name] = overrideValue(x); values[name] == nil {
			return nil, fmt.Errorf("the override %s takes a Go bool, float or integer below 2^63, and Vars has a %T "+
				"for it; for a Value, declare a var<uniform>", name, x)
		}
		key += fmt.Sprintf("%s %T %[2]v,", name, values[name])
	}
	if key == "" {
		return s, nil
	}
	if variant, isKnown := s.variants.Get(key); isKnown {
		return variant, nil
	}
	checked, err := s.shader.With(values)
	if err != nil {
		return nil, err
	}
	variant, err := newShader(checked)
	if err == nil {
		s.variants.Put(key, variant, 1)
	}
	return variant, err
}

// overrideValue returns x as a bool, an int64 or a float64, or else nil.
func overrideValue(x any) any {
	switch g, err := describe(x); {
	case err != nil || g.shape != number || g.t.IsRecord(), g.t == graph.U64.Type() && g.bits > math.MaxInt64:
		return nil
	case g.t == graph.Bool.Type():
		return g.bits != 0
	case g.kind == wgsl.Real:
		return math.Float64frombits(g.bits)
	default:
		return int64(g.bits)
	}
}

// checkNames refuses a slip in the case of a name that vars may leave out, since nothing else would show it.
func (s *Shader) checkNames(vars Vars) error {
	optional := append([]string{"out"}, s.shader.Overrides...)
	for name := range vars {
		k := slices.IndexFunc(optional, func(meant string) bool { return strings.EqualFold(name, meant) })
		isBinding := slices.ContainsFunc(s.bindings, func(b binding) bool { return b.Name == name })
		if k >= 0 && !isBinding && !slices.Contains(optional, name) {
			return fmt.Errorf("the shader has %s, and Vars spells it %s", optional[k], name)
		}
	}
	return nil
}

func (s *Shader) checkGrid(workgroups [3]int) error {
	total := 1.0
	for axis, count := range workgroups {
		invocations := float64(count) * float64(s.shader.WorkgroupSize[axis])
		if total *= invocations; count < 0 || invocations > math.MaxUint32 || total > maxInvocations {
			return shapeError("Dispatch of %v workgroups; there can be up to 2^32-1 invocations along an axis, "+
				"and 2^40 in all", workgroups)
		}
	}
	if total == 0 && workgroups[0] > 0 { // as in [3]int{n}
		return shapeError("Dispatch of %v workgroups; an axis that is not used has 1", workgroups)
	}
	return nil
}
