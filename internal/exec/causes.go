package exec

import (
	"fmt"
	"strings"

	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/internal/lower"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// The wording of faults: what has gone wrong in a step, in the user's terms.

func describeSite(n *graph.Node, table int, kind faultKind) string {
	switch {
	case table == lower.NoTable:
		return fmt.Sprintf("in %v, %s", n, kind.cause(n))
	case n.Op == graph.Pick:
		return fmt.Sprintf("in %v, a number lies past the last row%s", n, ofLength(n.In[1].Rows, "the matrix", "rows"))
	}
	name, length := n.Table(table)
	return fmt.Sprintf("in %v, an index lies outside %s%s", n, name, ofLength(length, name, "elements"))
}

func ofLength(length int, name, unit string) string {
	if length == graph.Unknown {
		return ""
	}
	return fmt.Sprintf(" (%s has %d %s)", name, length, unit)
}

func indexCause(n *graph.Node) string {
	if n.Op == graph.Reduce && n.Reduction.HasKeys() && !n.IsByLabel() {
		return fmt.Sprintf("a key is not below the number of groups, %d", n.Items)
	}
	if n.Op == graph.Scatter {
		return "an index lies past the last element" + ofLength(n.In[0].Rows, "the flow", "elements")
	}
	if n.Op == graph.Dispatch {
		return "an index lies outside a binding, or another array, vector or matrix of the shader"
	}
	return "an index lies outside an array, a vector or a matrix that the expression declares"
}

func loopCause(*graph.Node) string {
	return fmt.Sprintf("a nest of loops can take %d turns for each element, and about 65000 on a software adapter",
		ir.MaxTurns)
}

func overflowCause(n *graph.Node) string {
	var causes []string
	if misfit := misfitOf(n); misfit != "" {
		causes = append(causes, misfit)
	}
	if n.Expr != nil && n.Expr.Uses(graph.FromWide) {
		causes = append(causes, "a count or an index in Vars does not fit the type that the expression uses it as")
	}
	if n.Expr != nil && n.Expr.MayOverflow {
		causes = append(causes, "arithmetic on Go integers outgrows the type that the expression uses it as")
	}
	return strings.Join(causes, ", or ")
}

// misfitOf says which result of a step can overflow, if any can.
func misfitOf(n *graph.Node) string {
	t, isExact := n.Type, n.Op == graph.Pairs || n.Op == graph.Reduce && n.Expr == nil
	var fields []string
	for _, f := range t.Fields {
		if f.IsNarrow() || isExact && !f.IsFloat() {
			fields = append(fields, fmt.Sprintf("%s (%v)", strings.TrimPrefix(f.Path, "."), f.Scalar))
		}
	}
	const mostNamed = 4
	if len(fields) > mostNamed {
		fields = append(fields[:mostNamed], "another")
	}
	isSum := n.Op == graph.Reduce && n.Reduction == graph.Sum && !n.Is(graph.InRows) && n.In[0].Cols == 1
	switch {
	case n.Is(graph.Converts):
		return "an element does not fit " + t.Name
	case fields == nil:
		return ""
	case t.IsRecord():
		return fmt.Sprintf("a result does not fit its field of %s: %s", t.Name, strings.Join(fields, " or "))
	case !isExact:
		return "a result does not fit " + t.Name
	case t.Size == 8:
		return "the exact result does not fit " + t.Name
	case n.Op == graph.Reduce && (n.Reduction == graph.Histogram || n.Reduction == graph.Bincount):
		return "a count does not fit " + t.Name
	case isSum && !t.Scalar().IsFloat():
		return fmt.Sprintf("the exact result does not fit %s; Sum64 has room for it", t.Name)
	}
	return fmt.Sprintf("a result does not fit %s; convert the elements to a wider type with As", t.Name)
}
