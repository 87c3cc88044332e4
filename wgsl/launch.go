package wgsl

import (
	"github.com/millrace-go/millrace/wgsl/internal/code"
	"github.com/millrace-go/millrace/wgsl/internal/guarded"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// Frame connects a shader to the engine that runs it.
type Frame struct {
	// ForSPIRV says that package spirv compiles the text. It must be set if the shader needs more than F64.
	ForSPIRV bool
	// Software says that the driver may be lavapipe, which ends long loops silently.
	Software bool
	// InUniforms marks the bindings whose contents travel with the uniforms. Those must have a
	// Count and not be written. It can be nil.
	InUniforms []bool
}

func (f Frame) inUniforms(binding int) bool { return f.InUniforms != nil && f.InUniforms[binding] }

// WGSL prints the shader from its checked form, so that nothing of the user's text reaches a driver.
// Workgroup memory starts at zero. An index out of range is clamped. It raises [ir.FaultIndex], unless
// it is that of a read whose value a select in the same function drops.
// A loop ends and raises [ir.FaultLoop] once an invocation has had [ir.MaxTurns].
//
// The entry point is main. Group 0 has the uniforms at binding 0, then a storage buffer for each of
// Bindings that is not among those, then one whose first word gathers the faults.
func (s *Shader) WGSL(f Frame) string {
	o := guarded.Options{ForSPIRV: f.ForSPIRV, Software: f.Software, HasDoubles: s.Needs.F64}
	if s.Needs.F16 {
		o.Enabled = append(o.Enabled, "f16")
	}
	if s.Needs.Subgroups {
		o.Enabled = append(o.Enabled, "subgroups")
	}
	for k, b := range s.Bindings {
		o.Bindings = append(o.Bindings,
			guarded.Binding{Variable: b.variable, IsWritten: b.IsWritten, InUniforms: f.inUniforms(k)})
	}
	return guarded.Print(s.module, o)
}

// Launch is one dispatch of a shader.
type Launch struct {
	// Workgroups is what the shader takes for their number, and First for the first of this dispatch.
	// So a large launch can be cut into several.
	Workgroups, First [3]int
	// Views has one for each of Bindings.
	Views []View
}

// View is where the elements of a binding lie.
type View struct {
	// Start is a word of what is bound, and even if the elements are made of f64 alone.
	// There must be room for one element even if Count is 0.
	Start, Count int
	// Words is the contents of a binding that is InUniforms.
	Words []uint32
}

// Operations estimates those of one invocation. A loop of unknown length is taken to go through the longest view.
func (s *Shader) Operations(views []View) float64 {
	turns := 1
	for _, view := range views {
		turns = max(turns, view.Count)
	}
	return s.cost.Fixed + s.cost.PerTurn*float64(min(turns, ir.MaxTurns))
}

// AppendUniforms appends those of a launch. Their number depends on the shader and the frame alone.
func (s *Shader) AppendUniforms(words []uint32, f Frame, l Launch) []uint32 {
	for _, triple := range [][3]int{l.Workgroups, l.First} {
		words = append(words, uint32(triple[0]), uint32(triple[1]), uint32(triple[2]), 0)
	}
	for k, view := range l.Views {
		if !f.inUniforms(k) {
			words = append(words, uint32(view.Start), uint32(view.Count), 0, 0)
			continue
		}
		contents := make([]uint32, code.RoundUp(s.Bindings[k].variable.Type.Size, 16)/4)
		copy(contents, view.Words)
		words = append(words, contents...)
	}
	return words
}
