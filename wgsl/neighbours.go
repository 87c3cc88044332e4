package wgsl

import (
	"slices"

	"github.com/millrace-go/millrace/wgsl/internal/syntax"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// NeighbourName is the function that reads a name of the kind [Neighbours].
const NeighbourName = "at"

// A call at(di, dj) gathers from the tables of its name at the index Down[di] + Across[dj]. Those two are Parts
// of a [Table] that stand for no data: whoever runs the expression puts arithmetic in their place.
const (
	Down   = -2
	Across = -3
)

// needsNeighbours ends the check of a library's function, since only its use says which type at gives.
type needsNeighbours struct{}

// catchNeedsNeighbours must be deferred.
func catchNeedsNeighbours() {
	if caught := recover(); caught != nil && caught != (needsNeighbours{}) {
		panic(caught)
	}
}

func (l *lowerer) neighbour(e *syntax.Expr) *value {
	checkCount(e.Text, 2, len(e.Args), e.Pos)
	var offsets []ir.Ref
	for k, offset := range l.arguments(e) {
		offsets = append(offsets, l.convert(offset, i32, e.Args[k].Pos).ref)
	}
	if l.isChecking && l.function != nil {
		panic(needsNeighbours{})
	}
	name := -1
	if l.given != nil && (l.function != nil || l.inExpression()) {
		name = slices.IndexFunc(l.given.Names, func(n Name) bool { return n.Kind == Neighbours })
	}
	if name < 0 {
		e.Pos.Fail("`%s` reads a neighbour, and only the expression of a Stencil has those", e.Text)
	}
	down := l.b.Gather(ir.Word, l.given.tables.of(Table{name, Down}), offsets[0])
	across := l.b.Gather(ir.Word, l.given.tables.of(Table{name, Across}), offsets[1])
	l.spend(len(l.given.Names[name].Type.Parts()), e.Pos)
	return l.gather(name, l.b.Op(ir.Add, down, across))
}

// Offsets returns the arguments of the call of at that gathers at an index.
func Offsets(b *ir.Builder, index ir.Ref) (di, dj ir.Ref) {
	sum := b.Node(index)
	return b.Node(sum.Args[0]).Args[0], b.Node(sum.Args[1]).Args[0]
}
