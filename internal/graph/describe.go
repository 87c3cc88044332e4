package graph

import "fmt"

// String names a node as the user wrote it, for errors: Sum of Map("x * 2").
func (n *Node) String() string {
	if n.Op != Reduce && n.Op != Pick {
		return n.call()
	}
	from := n.In[0]
	for from.Expr == nil && from.InStep > 0 {
		from = from.In[0]
	}
	if from.Expr == nil {
		return n.call()
	}
	return n.call() + " after " + from.call()
}

func (n *Node) call() string {
	name := n.Op.String()
	switch {
	case n.IsSum64():
		name = "Sum64"
	case n.IsByLabel():
		name = "GroupBy." + n.Reduction.nameInGroups()
	case n.Op == Reduce && n.Is(Slides):
		name = "Windows." + n.Reduction.String()
	case n.Op == Reduce:
		name = n.Reduction.String()
	case n.Is(Converts):
		return "As[" + n.Type.Name + "]"
	case n.Op == Map && n.Is(InRows):
		name = "MapRows"
	case n.Op == Map && n.Type == Bool.Type():
		name = "the condition "
	case n.Op == Reshape && n.Is(Slides):
		name = "Windows"
	case n.Op == Slice && n.Is(InRows):
		name = "Cols"
	case n.Op == Slice:
		name = "Skip or Take"
	case n.Op == Reshape:
		name = "Rows"
	}
	if n.Expr == nil {
		return name
	}
	const mostRunes = 80
	text := []rune(n.Expr.Text)
	if len(text) > mostRunes {
		text = append(text[:mostRunes-1], '…')
	}
	return fmt.Sprintf("%s(%q)", name, string(text))
}

// nameInGroups is String for a reduction by a Label.
func (r Reduction) nameInGroups() string {
	switch r {
	case Bincount:
		return Count.String()
	case SumBy:
		return Sum.String()
	case CombineBy:
		return Combine.String()
	}
	return r.String()
}

// Table returns the name of a table of the node's expression, and its length or Unknown.
func (n *Node) Table(k int) (name string, length int) {
	if arg := n.Expr.Tables[k]; arg.From != FromElement {
		return n.Expr.TableNames[k], n.In[int(n.InStep)+arg.Position].Rows
	}
	return n.Expr.TableNames[k], n.In[0].Cols
}
