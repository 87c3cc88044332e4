package graph

import (
	"reflect"
	"slices"
	"unsafe"
)

// Listing takes nodes apart into structure and values. It lists each node after its inputs, and
// nodes that stand for the same elements only once. The zero Listing is empty.
type Listing struct {
	// Slots holds the lengths, offsets and numbers, and Data that of each Source, Stream and Dispatch.
	Slots []int
	Data  []any

	key     []uint64
	entries []entry
	outputs []Output

	// pending holds the nodes whose inputs are being listed, and listed the steps of all but their newest.
	pending []visit
	listed  []uint64
	// byAddress holds the twins and the first indexed entries. A plain chain never needs it.
	byAddress         table
	indexed           int
	byContent, bySize table
}

// entry is a listed node, with the place in the key where its description starts.
type entry struct {
	node  *Node
	start int32
	// firstUser is the first entry whose latest input this is, or 0.
	firstUser int32
}

// visit is a node, with how many of its inputs have been turned to.
type visit struct {
	node *Node
	next int
}

// Output is a node that a run is asked for.
type Output struct {
	Step int
	Want Want
}

// Want says how a run hands over an output.
type Want uint8

// The ways.
const (
	OnHost   Want = iota // in a Go slice
	ToKeep               // left with the backend
	InChunks             // a few megabytes at a time; it is the only output
)

// longRows is the length from which a search runs in chunks, so that it can stop early.
const longRows = 1 << 18

// Reset empties the listing, and keeps its memory.
func (l *Listing) Reset() {
	clear(l.Data)
	clear(l.entries)
	l.Slots, l.Data, l.key, l.entries, l.outputs = l.Slots[:0], l.Data[:0], l.key[:0], l.entries[:0], l.outputs[:0]
	l.indexed = 0
	l.byAddress.reset()
	l.byContent.reset()
	l.bySize.reset()
}

// Node returns the node behind a step of the graph.
func (l *Listing) Node(step int) *Node { return l.entries[step].node }

// Key is the same for two listings only if they give the same [Listing.Graph]. It lasts until the listing changes.
func (l *Listing) Key() []byte { return Recast[byte](l.key) }

// address numbers the places in memory at which a node can start, leaving gaps between neighbours.
func address(n *Node) uint64 { return uint64(uintptr(unsafe.Pointer(n)) / (unsafe.Sizeof(*n) / 3)) }

// Add lists an output, which has not failed, with all that it depends on.
func (l *Listing) Add(root *Node, want Want) {
	step := l.descend(root)
	for len(l.pending) > 0 {
		last := len(l.pending) - 1
		top := &l.pending[last]
		n := top.node
		if top.next < len(n.In) {
			l.listed = append(l.listed, uint64(step))
			top.next++
			step = l.descend(n.In[top.next-1])
			continue
		}
		top.node, l.pending = nil, l.pending[:last]
		step = l.list(n, step)
	}
	l.outputs = append(l.outputs, Output{step, want})
	l.key = append(l.key, uint64(Failed)|uint64(want)<<8|uint64(step)<<32) // no step starts like that
}

// descend follows first inputs to a node that is listed or can be, and returns its step. Those on the way are pending.
func (l *Listing) descend(n *Node) int {
	for ; l.indexed < len(l.entries); l.indexed++ {
		l.byAddress.put(address(l.entries[l.indexed].node), l.indexed)
	}
	for ; ; n = n.In[0] {
		if l.indexed > 0 {
			if step, isListed := l.byAddress.get(address(n)); isListed {
				return step
			}
		}
		if len(n.In) == 0 {
			return l.list(n, 0)
		}
		l.pending = append(l.pending, visit{n, 1})
	}
}

// list returns the step of a node, given that of its last input. It takes those of the others from listed.
func (l *Listing) list(n *Node, lastInput int) int {
	start, latest := len(l.key), lastInput
	l.describeForm(n)
	if others := len(n.In) - 1; others > 0 {
		first := len(l.listed) - others
		l.key, latest = append(l.key, l.listed[first:]...), max(latest, int(slices.Max(l.listed[first:])))
		l.listed = l.listed[:first]
	}
	if len(n.In) > 0 {
		l.addToKey(lastInput)
	}
	if twin, ok := l.twinOf(n, start, latest); ok {
		l.key = l.key[:start]
		l.byAddress.put(address(n), twin)
		return twin
	}
	l.entries = append(l.entries, entry{node: n, start: int32(start)})
	if n.Data != nil || n.hasRowsSlot() {
		l.takeValues(n)
	}
	return len(l.entries) - 1
}

// twinOf returns the entry for the same elements as n, if there is one, and otherwise notes that n is the next.
// Twins have the same latest input. Only where that has several users, or there is none, does it take a look-up.
func (l *Listing) twinOf(n *Node, start, latest int) (int, bool) {
	if len(l.entries) == 0 {
		return 0, false
	}
	first := 0 // of the nodes without inputs
	if len(n.In) > 0 {
		input := &l.entries[latest]
		if first = int(input.firstUser); first == 0 {
			input.firstUser = int32(len(l.entries))
			return 0, false
		}
	}
	description := l.key[start:]
	if l.isTwin(first, n, description) {
		return first, true
	}
	hash := hashValues(n)
	for _, word := range description {
		hash = mix(hash, word)
	}
	if other, ok := l.byContent.get(hash); ok && l.isTwin(other, n, description) {
		return other, true
	}
	l.byContent.put(hash, len(l.entries))
	return 0, false
}

func (l *Listing) isTwin(step int, n *Node, description []uint64) bool {
	e := &l.entries[step]
	listed := l.key[e.start:]
	return haveSameValues(n, e.node) && slices.Equal(description, listed[:min(len(description), len(listed))])
}

// formWords is how many words describeForm adds.
const formWords = 4

func (l *Listing) describeForm(n *Node) {
	var function, size uint64
	if n.Expr != nil {
		function = uint64(n.Expr.id)
	}
	switch {
	case n.Rows == Unknown:
		size = 1
	case n.isLong():
		size = 2
	}
	l.key = append(l.key,
		uint64(n.Op)|uint64(n.Reduction)<<8|uint64(n.Traits)<<16|uint64(uint32(n.InStep))<<32,
		size|uint64(n.Type.id)<<2|function<<32,
		uint64(len(n.In))|uint64(len(n.Numbers()))<<32,
		uint64(max(n.width(), n.Items)), // no op has both
	)
}

// isLong reports whether n is in memory and has enough elements for a search to stop early.
func (n *Node) isLong() bool { return (n.Op == Source || n.Op == Range) && n.Rows*n.Cols > longRows }

// width is the number of columns where that is structure, and otherwise 0.
func (n *Node) width() int {
	if n.Op == Source || n.Op == Reshape {
		return n.Cols
	}
	return 0
}

func hashValues(n *Node) uint64 {
	hash := mix(0, uint64(n.Rows))
	switch data := n.Data.(type) {
	case nil:
	case Numbers:
		for _, number := range data {
			hash = mix(hash, uint64(number))
		}
	case Span:
		hash = mix(mix(hash, uint64(data.Offset)), uint64(data.Count))
	default:
		hash = mix(hash, uint64(reflect.ValueOf(data).Pointer()))
	}
	return hash
}

func haveSameValues(a, b *Node) bool {
	if numbers, ok := a.Data.(Numbers); ok {
		return a.Rows == b.Rows && slices.Equal(numbers, b.Numbers())
	}
	return a.Rows == b.Rows && a.Data == b.Data
}

// sizeKind keeps sizes from sharing a slot by coincidence.
type sizeKind uint64

const (
	rowsKind sizeKind = iota
	offsetKind
	countKind
	sizeKinds
)

// NoSlot stands for rows that are of no concern, an Offset of 0 and a Count of All.
const NoSlot = -1

// hasRowsSlot reports whether the rows of n are a value of their own, and do not follow from its inputs.
func (n *Node) hasRowsSlot() bool {
	return n.Rows != Unknown && (len(n.In) == 0 || n.IsPairwise() || n.Op == Dispatch || n.Op == Reduce && n.Is(InRows))
}

// takeValues adds the values of n to the slots. The key gets the slots of its sizes, and that of its first number.
func (l *Listing) takeValues(n *Node) {
	if n.hasRowsSlot() {
		l.addToKey(l.sizeSlot(rowsKind, n.Rows))
	}
	switch data := n.Data.(type) {
	case nil:
	case Span:
		offset, count := NoSlot, NoSlot
		if data.Offset != 0 {
			offset = l.sizeSlot(offsetKind, data.Offset)
		}
		if n.Op == Iterate || data.Count != All {
			count = l.sizeSlot(countKind, data.Count)
		}
		l.addToKey(offset)
		l.addToKey(count)
	case Numbers:
		l.addToKey(len(l.Slots))
		for _, number := range data {
			l.Slots = append(l.Slots, int(number))
		}
	default:
		if n.hasData() {
			l.Data = append(l.Data, data)
		}
	}
}

func (l *Listing) addToKey(number int) { l.key = append(l.key, uint64(number)) }

// sizeSlot gives equal sizes one slot. That is how the planner knows that passes over them can be one.
func (l *Listing) sizeSlot(kind sizeKind, size int) int {
	key := uint64(size)*uint64(sizeKinds) + uint64(kind)
	slot, ok := l.bySize.get(key)
	if !ok || l.Slots[slot] != size {
		slot, l.Slots = len(l.Slots), append(l.Slots, size)
		l.bySize.put(key, slot)
	}
	return slot
}

// Graph is the structure of a listing. It holds no values and keeps no data alive.
type Graph struct {
	Steps   []Step
	Outputs []Output
	// Slots and Data count those of the listing.
	Slots, Data int
}

// Step is a node of a [Graph].
type Step struct {
	Form
	// In holds the positions of the inputs, which stand before it.
	In []int
	// Width is the number of columns of a Source or a Reshape. A row of the latter starts at every Stride elements.
	Width, Stride int
	// HasRows says that the number of rows is known before the run.
	HasRows bool
	// IsLong says that it is in memory, and long enough for a search to stop early.
	IsLong bool
	// Rows, Offset and Count are slots, or NoSlot. Rows is there where they do not follow from the inputs.
	Rows, Offset, Count int
	// Numbers holds the slot of each.
	Numbers []int
	// Data is the position in the listing's Data of a Source, a Stream or a Dispatch.
	Data int
}

// Graph returns the structure.
func (l *Listing) Graph() *Graph {
	g := &Graph{Steps: make([]Step, len(l.entries)), Outputs: slices.Clone(l.outputs), Slots: len(l.Slots)}
	for k, e := range l.entries {
		n, words := e.node, l.key[e.start+formWords:]
		s := Step{Form: n.Form, Width: n.width(), HasRows: n.Rows != Unknown, IsLong: n.isLong(), Data: g.Data}
		if n.Is(Slides) {
			s.Stride = 1
		} else if n.Op == Reshape {
			s.Stride = s.Width
		}
		next := func() int {
			word := words[0]
			words = words[1:]
			return int(word)
		}
		for range n.In {
			s.In = append(s.In, next())
		}
		s.Rows, s.Offset, s.Count = NoSlot, NoSlot, NoSlot
		if n.hasRowsSlot() {
			s.Rows = next()
		}
		switch data := n.Data.(type) {
		case Span:
			s.Offset, s.Count = next(), next()
		case Numbers:
			for first, number := next(), 0; number < len(data); number++ {
				s.Numbers = append(s.Numbers, first+number)
			}
		}
		if n.hasData() {
			g.Data++
		}
		g.Steps[k] = s
	}
	return g
}
