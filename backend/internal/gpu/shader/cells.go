package shader

import (
	"fmt"
	"strings"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl/emit"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// Memory is made of cells: Words, or Doubles. A shader cannot read one kind as the other, and converting
// takes much arithmetic. So a binding has the kind of what it holds, and only a mixed item is cut into words.

const vectorBytes = 4 * Granule

func cellOf(t ir.Type) ir.Type {
	if t == ir.Double {
		return ir.Double
	}
	return ir.Word
}

func bytesOf(t ir.Type) int { return 4 * t.Words() }

// cellOfUnit returns the cell of a buffer whose addresses are so many bytes apart.
func cellOfUnit(unit int) ir.Type {
	if unit == bytesOf(ir.Double) {
		return ir.Double
	}
	return ir.Word
}

func resultType(f *ir.Func, k int) ir.Type { return f.Nodes[f.Results[k]].Type }

// itemType returns the type of value j in the items of a sink.
func itemType(k *fuse.Kernel, sink *fuse.Sink, j int) ir.Type {
	switch {
	case sink.Kind == fuse.Compact:
		return resultType(k.Body, sink.Values[1+j])
	case sink.Acc != nil && sink.Acc.Finish != nil:
		return resultType(sink.Acc.Finish, j)
	case sink.Acc != nil:
		return resultType(sink.Acc.Merge, sink.First+j)
	case sink.Kind == fuse.Tally:
		return resultType(k.Body, sink.Values[len(sink.Values)-1])
	}
	return resultType(k.Body, sink.Values[j])
}

// outputCell returns the cell of the output of sink n.
func outputCell(k *fuse.Kernel, n int) ir.Type {
	sink := &k.Sinks[n]
	for j := range ceilDiv(sink.Words, 2) {
		if itemType(k, sink, j) != ir.Double {
			return ir.Word
		}
	}
	return ir.Double
}

// stateCell returns the cell of a buffer of whole states.
func stateCell(acc *fuse.Accumulator) ir.Type {
	if sizeOfState(acc).words == 0 {
		return ir.Double
	}
	return ir.Word
}

// array is a storage binding. One that is moved in vectors anywhere is declared as an array of those.
type array struct {
	name      string
	cell      ir.Type
	isVectors bool
}

// perElement is the number of cells in an element.
func (a array) perElement() int {
	if a.isVectors {
		return vectorBytes / bytesOf(a.cell)
	}
	return 1
}

func (a array) element() string {
	if a.isVectors {
		return fmt.Sprintf("vec%d<%s>", a.perElement(), emit.Cell(a.cell))
	}
	return emit.Cell(a.cell)
}

// at returns the expression for a cell.
func (a array) at(index string) string {
	if n := a.perElement(); n > 1 {
		return fmt.Sprintf("%s[(%s) >> %du][(%[2]s) & %[4]du]", a.name, index, log2(n), n-1)
	}
	return fmt.Sprintf("%s[%s]", a.name, index)
}

// listOf returns n expressions with commas between them.
func listOf(n int, expression func(j int) string) string {
	list := make([]string, n)
	for j := range list {
		list[j] = expression(j)
	}
	return strings.Join(list, ", ")
}

// vectorOf returns the expression for a vector with four components of a type.
func vectorOf(typeName string, component func(j int) string) string {
	return fmt.Sprintf("vec4<%s>(%s)", typeName, listOf(4, component))
}

// member returns the expression for value k of a state or of the results of a function.
func member(of string, k int) string { return fmt.Sprintf("%s.m%d", of, k) }

func hasDoubles(k *fuse.Kernel) bool {
	for _, sink := range k.Sinks {
		if acc := sink.Acc; acc != nil {
			if acc.Step.HasDoubles() || acc.Merge.HasDoubles() || acc.Finish != nil && acc.Finish.HasDoubles() {
				return true
			}
		}
	}
	return k.Body.HasDoubles() || k.Term != nil && k.Term.HasDoubles()
}
