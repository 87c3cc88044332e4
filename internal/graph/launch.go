package graph

import (
	"fmt"
	"sync"

	"github.com/millrace-go/millrace/wgsl"
)

// Launch is the Data of a Dispatch. The node has an input for each binding of the shader, in order.
type Launch struct {
	Shader     *wgsl.Shader
	Workgroups [3]int
}

// layouts holds a *Type for each way in which a binding has laid out its elements.
var layouts sync.Map

// LayoutOf returns the type whose memory is that of an element of a binding.
func LayoutOf(b *wgsl.Binding) *Type {
	type key struct {
		element wgsl.Type
		places  string
	}
	k := key{b.Type, fmt.Sprint(b.Stride, b.Parts)}
	known, ok := layouts.Load(k)
	if !ok {
		known, _ = layouts.LoadOrStore(k, newLayout(b))
	}
	return known.(*Type)
}

func newLayout(b *wgsl.Binding) *Type {
	var members []Member
	places := b.Parts
	for _, t := range b.Type.Scalars() {
		s := ScalarOf(t)
		if places[0].IsHalf {
			s = F16
		}
		members = append(members, Member{Type: s.Type(), Offset: places[0].Offset})
		places = places[len(s.Type().Parts):]
	}
	if only := members[0].Type; len(members) == 1 && only.Size == b.Stride {
		return only
	}
	return Record(b.Type.String(), b.Stride, b.Type, members)
}

// FillsBinding returns an error unless a binding can have some elements. The one for the result must have outLen.
func FillsBinding(b *wgsl.Binding, isResult bool, outLen, elements int) error {
	switch {
	case isResult && differ(outLen, elements):
		return fmt.Errorf("%w: %q in Vars has %d elements, and outLen is %d", ErrShape, b.Name, elements, outLen)
	case b.Count != 0 && differ(b.Count, elements):
		return fmt.Errorf("%w: the binding %s is %s, and cannot have %d elements",
			ErrShape, b.Name, b.Declared, elements)
	}
	return nil
}
