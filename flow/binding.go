package flow

import (
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/wgsl"
)

// binding is one of a shader, with the type that its elements lie as.
type binding struct {
	*wgsl.Binding
	layout *graph.Type
}

// unit is the type of which the memory of the binding is a whole number.
func (b binding) unit() *graph.Type {
	if b.Stride%4 != 0 {
		return graph.U16.Type()
	}
	return graph.U32.Type()
}

// holds reports whether the binding has every value of an element, with no rounding.
func (b binding) holds(t *graph.Type) bool { return b.Matches(t.WGSL) && fieldsHold(b.layout, t) }

// fieldsHold reports whether each field of a type has every value of that of another, which matches it.
func fieldsHold(to, from *graph.Type) bool {
	return slices.EqualFunc(to.Fields, from.Fields, func(a, b graph.Field) bool { return a.Holds(b.Scalar) })
}

func (b binding) checkResult(t *graph.Type, outLen int) error {
	switch {
	case t.Err != nil:
		return t.Err
	case !b.Matches(t.WGSL) || !fieldsHold(t, b.layout):
		return fmt.Errorf("the binding out is %s, whose elements are not %s%s", b.Declared, t.Name, b.difference(t))
	case outLen < 0 || int64(outLen) > math.MaxUint32/int64(b.Stride/b.unit().Size):
		return shapeError("Dispatch with an outLen of %d", outLen)
	}
	return graph.FillsBinding(b.Binding, true, outLen, outLen)
}

// encoded returns the memory of the elements of n, as a type with the same parts lays it out.
func encoded(n *graph.Node, layout *graph.Type) *graph.Node {
	form := graph.Form{Op: graph.Encode, Type: layout, InStep: 1}
	return (&graph.Node{Form: form, Rows: n.Rows, Cols: n.Cols}).Of(whole("a shader", n))
}

func (b binding) zeros(elements int) *graph.Node {
	return encoded(evaluate(counting(elements*b.Stride/b.unit().Size), b.unit(), "0u", nil), b.unit())
}

// asSlice returns a Go array as a slice, if the binding is an array too. It need not be short enough for a record.
func (b binding) asSlice(x any) any {
	v := reflect.ValueOf(x)
	if !b.IsArray || v.Kind() != reflect.Array {
		return x
	}
	copied := reflect.New(v.Type()).Elem()
	copied.Set(v)
	return copied.Slice(0, v.Len()).Interface()
}

// input returns the memory of a value in Vars.
func (b binding) input(x any, isResult bool, outLen int) (*graph.Node, error) {
	g, err := describe(b.asSlice(x))
	g.name = b.Name
	switch {
	case err != nil:
		return nil, fmt.Errorf("%q in Vars: %w", b.Name, err)
	case g.shape == number && !b.IsArray:
		return b.constant(&g, x)
	case g.node != nil && g.node.Op == graph.Failed:
		return g.node, nil
	case g.shape == lazyScalar && g.kind == wgsl.Integer && !b.layout.IsRecord():
		g.node = converted(g.node, b.layout)
	}
	if g.node == nil || b.IsArray == (g.shape == lazyScalar) || !b.holds(g.node.Type) {
		return nil, b.mistyped(x, g.t)
	}
	elements := known(g.node.Rows*g.node.Cols, g.node.Rows, g.node.Cols)
	return encoded(g.node, b.layout), graph.FillsBinding(b.Binding, isResult, outLen, elements)
}

func (b binding) mistyped(x any, t *graph.Type) error {
	return fmt.Errorf("the binding %s is %s, and Vars has a %T for it%s", b.Name, b.Declared, x, b.difference(t))
}

// difference says how a record is unlike an element of the binding, if it is.
func (b binding) difference(t *graph.Type) string {
	wanted := b.layout.Fields
	if !t.IsRecord() || b.holds(t) {
		return ""
	}
	if len(t.Fields) != len(wanted) {
		return fmt.Sprintf(": %s has %d numbers, and the shader's element %d", t.Name, len(t.Fields), len(wanted))
	}
	for k, f := range t.Fields {
		if f.WGSL() != wanted[k].WGSL() || !wanted[k].Holds(f.Scalar) {
			return fmt.Sprintf(": %s%s is %v, where the shader has %v", t.Name, f.Path, f.Scalar, wanted[k].Scalar)
		}
	}
	return ": their fields are nested differently, or a name that both have stands in another position"
}

// constant lays out a Go number or record on the host, so that it can travel with the launch.
func (b binding) constant(g *given, x any) (*graph.Node, error) {
	isNumber := !b.layout.IsRecord() && (g.kind == wgsl.Integer || g.kind == wgsl.Real && b.layout.Scalar().IsFloat())
	if !isNumber && !b.holds(g.t) {
		return nil, b.mistyped(x, g.t)
	}
	hasHalves := b.layout.Has(graph.Scalar.IsNarrow)
	if hasHalves && g.record != nil {
		return encoded(source(g.t, 1, &g.record[0]), b.layout), nil
	}
	memory := make([]uint32, (b.Stride+3)/4)
	for k, part := range b.layout.Parts {
		words, err := g.appendWords(nil, wgsl.Param{Type: b.layout.Scalar().WGSL(), Part: k})
		if err != nil {
			return nil, err
		}
		copy(memory[part.Offset/4:], words)
	}
	n := source(graph.U32.Type(), len(memory), &graph.Recast[byte](memory)[0])
	if hasHalves { // a kernel rounds it
		n.Type = graph.F32.Type()
		return encoded(converted(n, b.layout), b.layout), nil
	}
	return encoded(n, n.Type), nil
}
