package flow

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/wgsl"
)

// Shader is a checked WGSL compute shader. It is immutable.
type Shader struct {
	shader   *wgsl.Shader
	bindings []binding
	// result is the position of the binding named out.
	result int
}

// DefineShader checks a whole WGSL module with one compute entry point, for [Dispatch]. It must have
// a storage binding named out. An error in the text is a [*wgsl.Error].
func DefineShader(wgslSource string) (*Shader, error) {
	checked, err := wgsl.CheckShader(wgslSource)
	if err != nil {
		return nil, err
	}
	s := &Shader{shader: checked}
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
	out := s.bindings[s.result]
	if err := errors.Join(s.checkGrid(workgroups), out.checkResult(result, outLen)); err != nil {
		return nil, err
	}
	inputs := make([]*graph.Node, len(s.bindings))
	for k, b := range s.bindings {
		var err error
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
