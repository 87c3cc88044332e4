package backend

import "github.com/millrace-go/millrace/wgsl"

// Launcher is the [Queue] of a backend with [Limits.Shaders].
type Launcher interface {
	// Launch runs a user's shader. It does not keep l. If the device lacks what the shader needs,
	// the error is [errors.ErrUnsupported].
	Launch(l *Launch) error
}

// Launch is a user's shader, with its data.
type Launch struct {
	Shader     *wgsl.Shader
	Workgroups [3]int
	// Bindings has an entry for each of the shader's. One that is written shares its buffer with no other.
	Bindings []Binding
}

// Binding holds Count elements, laid out as the shader has them.
type Binding struct {
	Count int
	// View has room for at least one element. In its place, a binding of a fixed size that is
	// not written can have up to MostInlineWords in Words.
	View  View
	Words []uint32
}

// MostInlineWords is how many words of a binding can travel with the launch.
const MostInlineWords = 64
