// Package graph holds what a user has written, as immutable data.
//
// A [Node] is an operation on earlier nodes. Its [Form] is structure, which is compiled. Its
// lengths, offsets, numbers and data are values, which each run supplies. A [Listing] takes
// the two apart, so that flows which differ only in values share one program.
package graph

import (
	"fmt"
	"math"
	"slices"
	"unsafe"
)

const (
	// Unknown stands for a dimension that only running tells.
	Unknown = -1
	// All is the Count of a Slice that only skips.
	All = math.MaxInt
	// MaxDepth is the most nodes in one chain. Each takes a little stack to compile.
	MaxDepth = 200_000
)

// Node is a lazy matrix. A flow is one column, and a value one element.
// Its size is much of what a small flow costs, so what few ops need goes in Data.
type Node struct {
	// In holds the inputs. The rows of the first InStep are read in step with each other, and
	// can arrive in chunks. The rest are side inputs, which are read whole.
	In     []*Node
	inline [1]*Node // behind In, where that is enough

	Form
	Rows, Cols int
	// Data holds the values of the node: Numbers, a Span, or a pointer as its Op says.
	// Sources with the same one stand for the same elements.
	Data any

	// Backend is nil if neither the node nor one of its inputs names one.
	Backend Backend
	// Compiled is where the executor remembers how to compute the node. It is read and written atomically.
	Compiled unsafe.Pointer

	depth int
}

// Numbers is the Data of a node that has some: the words of the Number arguments of its Expr,
// and then those of its Reduction.
type Numbers []uint32

// Numbers returns those of n, or nil.
func (n *Node) Numbers() Numbers {
	numbers, _ := n.Data.(Numbers)
	return numbers
}

// Span is the Data of a Slice. That of an Iterate has the number of turns as its Count.
type Span struct{ Offset, Count int }

// Form is the structure of a node.
type Form struct {
	Op        Op
	Reduction Reduction
	Traits    Traits
	InStep    int32
	// Items is the number of groups or bins of a Reduction, or its k. For a Select it is the first part,
	// for a Dispatch the binding that it gives, and for a Final the variable.
	Items int
	Type  *Type
	Expr  *Expr
}

// Op is an operation. Those that say so work within each row if they have the trait InRows.
type Op uint8

// The operations.
const (
	Failed    Op = iota // carries the error in Data
	Source              // elements in memory: Data is a *byte, a *Converted or what the executor has kept
	Stream              // elements that arrive in chunks: Data is a *Sequence
	Range               // 0 to Rows-1
	State               // what the turn before has given, in the body of an Iterate
	Iterate             // the first variable after a loop; its inputs are all starts, all States, and all bodies
	Final               // a later variable after its input, an Iterate
	Map                 // Expr at each element, converted to the Type; InRows, once for each row
	Stencil             // Map in which Expr also reads neighbours; Items is the Border
	Pairs               // the sums of Expr over each row of the first input and each row of the last
	Cross               // the matrix of Expr for each element of the first input and each of the last
	Filter              // the first input where the second holds
	Scan                // the running result of Expr; InRows, within each row
	Reduce              // the Reduction of each column, as a flow; InRows, a row of its results for each row
	Sort                // each row in order; with the trait Indices, the columns that give that order
	Slice               // the rows of a Span; InRows, the columns
	Reshape             // rows of Cols elements, one after another; with the trait Slides, one at each element
	Transpose           // of its side input
	Concat              // flows one after another; InRows, side by side
	Pick                // the rows of the side input that the first names
	Scatter             // the first side input, in which the places that the second names get the third
	Search              // for each element, how many of its sorted side input are less
	Label               // for each key, a number that just its equals share; only a Reduce by keys reads it
	Zip                 // the parts of all inputs
	Select              // some parts of each element
	Dispatch            // a binding after a user's shader has run: Data is a *Launch, and each input an Encode
	Collect             // all chunks of its input; only compiling adds it
	Encode              // the memory of its input, as the Type lays that out
)

func (op Op) String() string {
	return [...]string{
		"Failed", "Source", "Stream", "Range", "State", "Iterate", "Final", "Map", "Stencil", "Pairs", "Cross",
		"Filter", "Scan", "Reduce", "Sort", "Slice", "Reshape", "Transpose", "Concat", "Pick", "Scatter",
		"SearchSorted", "GroupBy", "Zip", "Select", "Dispatch", "Collect", "Encode",
	}[op]
}

// Traits is a set of facts about a node.
type Traits uint16

// The traits.
const (
	InRows     Traits = 1 << iota // see Op
	Indices                       // see Sort
	Slides                        // see Reshape; a Reduce with it takes a flow, and reduces each run of Items elements
	Rereadable                    // a Stream that can be read any number of times
	Streams                       // the rows come from a Stream
	Converts                      // a Map that does nothing else
	Stops                         // an Iterate that ends once its last variable, one bool, is true
	Pauses                        // a Reduce that gives the words of its state: see [Resumption]
	Resumes                       // a Reduce that merges two such states, and reads no rows
)

// Is reports whether f has a trait.
func (f *Form) Is(trait Traits) bool { return f.Traits&trait != 0 }

// hasData reports whether a run needs the Data of a node as it is.
func (f *Form) hasData() bool { return f.Op == Source || f.Op == Stream || f.Op == Dispatch }

// IsPairwise reports whether f has a column for each row of its last input.
func (f *Form) IsPairwise() bool { return f.Op == Pairs || f.Op == Cross }

// Summarises reports whether f needs all rows of its input before it gives anything.
func (f *Form) Summarises() bool { return f.Op == Collect || f.Op == Reduce && !f.Is(InRows) }

// IsSum64 reports whether n adds up integers of another type into an int64.
func (n *Node) IsSum64() bool { return n.Op == Reduce && n.Reduction == Sum && n.Type != n.In[0].Type }

// IsByLabel reports whether n is a Reduce into the groups of a Label.
func (n *Node) IsByLabel() bool { return n.Op == Reduce && n.In[n.InStep-1].Op == Label }

// Backend is what the graph knows of a backend.
type Backend interface{ Name() string }

// Fail returns a node that carries err.
func Fail(err error) *Node { return &Node{Rows: Unknown, Cols: Unknown, Data: err} }

// Err returns the error of a Failed node, and nil for any other.
func (n *Node) Err() error {
	if n.Op != Failed {
		return nil
	}
	return n.Data.(error)
}

// Of completes a new node with its inputs, and returns it. If an input has failed, or
// the inputs do not go together, or the type is of no use, it returns a Failed node.
func (n *Node) Of(in ...*Node) *Node {
	if n.In = n.inline[:min(len(in), len(n.inline))]; len(in) > len(n.In) {
		n.In = make([]*Node, len(in))
	}
	for k, input := range in {
		n.In[k] = input
		if input.Op == Failed {
			return input
		}
		if input.Is(Streams) && k >= int(n.InStep) {
			return Fail(NeedsWhole("reading by index or by Pick, or as the second input of Pairs or Cross,"))
		}
		if n.Backend == nil {
			n.Backend = input.Backend
		} else if _, err := commonBackend(n.Backend, input.Backend); err != nil {
			return Fail(err)
		}
		if input.Is(Streams) && !n.Summarises() {
			n.Traits |= Streams
		}
		// A Filter and its condition are one step to the user.
		if n.Op == Filter && k > 0 {
			n.depth = max(n.depth, input.depth)
		} else {
			n.depth = max(n.depth, input.depth+1)
		}
	}
	if n.Type.Err != nil {
		return Fail(n.Type.Err)
	}
	if n.depth > MaxDepth {
		return Fail(fmt.Errorf("a chain can have %d steps; use Iterate, or Keep a result on the way", MaxDepth))
	}
	return n
}

// On returns a copy of n that is tied to a backend. Both stand for the same elements.
// It never returns n itself, so that a source which is made only to be tied stays on the stack.
func (n *Node) On(b Backend) *Node {
	if _, err := commonBackend(n.Backend, b); err != nil {
		return Fail(err)
	}
	return &Node{Form: n.Form, Rows: n.Rows, Cols: n.Cols, In: n.In, Data: n.Data, Backend: b, depth: n.depth}
}

// Select returns the parts of each element from first on, which make up a type.
func (n *Node) Select(first int, t *Type) *Node {
	form := Form{Op: Select, Items: first, Type: t, InStep: 1}
	return (&Node{Form: form, Rows: n.Rows, Cols: n.Cols}).Of(n)
}

// Columns returns a node for each part of an element.
func (n *Node) Columns() []*Node {
	if !n.Type.IsRecord() && len(n.Type.Parts) == 1 {
		return []*Node{n}
	}
	columns := make([]*Node, len(n.Type.Parts))
	for k, part := range n.Type.Parts {
		columns[k] = n.Select(k, part.Stored.Type())
	}
	return columns
}

// Holding returns n with a reference to owner. That lies past the end of In, where only the collector looks.
func (n *Node) Holding(owner any) *Node {
	held := n.On(n.Backend)
	held.In = append(slices.Clip(n.In), &Node{Data: owner})[:len(n.In)]
	return held
}

// BackendBeside returns the backend for a run of n and of nodes that name another, or why there can be none.
func (n *Node) BackendBeside(named Backend) (Backend, error) {
	if err := n.Err(); err != nil {
		return nil, err
	}
	return commonBackend(named, n.Backend)
}

// commonBackend returns the one that is not nil, or an error if they differ.
func commonBackend(a, b Backend) (Backend, error) {
	if a == nil {
		return b, nil
	}
	if b != nil && a != b {
		return nil, fmt.Errorf("one computation names two backends, %s and %s; "+
			"Collect from one and start anew on the other", a.Name(), b.Name())
	}
	return a, nil
}
