package graph

import (
	"reflect"
	"slices"
	"unsafe"
)

// Listing takes nodes apart into structure and values. It lists each node after its inputs, and
// nodes that stand for the same elements only once. The zero Listing is empty.
type Listing struct {
	// Slots holds the lengths, offsets and numbers, and Data the data of each Source and Stream.
	Slots []int
	Data  []any

	key     []uint32
	entries []entry
	outputs []Output

	pending                      []visit
	byAddress, byContent, bySize table
}

// entry is a listed node, with the place in the key where its inputs are listed.
type entry struct {
	node   *Node
	inputs int32
	// firstUser is the first entry whose latest input this is, or 0.
	firstUser int32
}

// visit is a node whose inputs are being listed.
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
	step, isListed := l.byAddress.get(address(root))
	if !isListed {
		l.pending = append(l.pending, visit{node: root})
	}
	for len(l.pending) > 0 {
		top := &l.pending[len(l.pending)-1]
		if top.next < len(top.node.In) {
			in := top.node.In[top.next]
			top.next++
			if _, isListed := l.byAddress.get(address(in)); !isListed {
				l.pending = append(l.pending, visit{node: in})
			}
			continue
		}
		step = l.list(top.node)
		l.byAddress.put(address(top.node), step)
		*top, l.pending = visit{}, l.pending[:len(l.pending)-1]
	}
	l.outputs = append(l.outputs, Output{step, want})
	l.key = append(l.key, uint32(Failed), uint32(step), uint32(want)) // no step starts like that
}

// list returns the number of a node whose inputs are listed.
func (l *Listing) list(n *Node) int {
	start, latest := len(l.key), -1
	l.describeForm(n)
	for _, in := range n.In {
		step, _ := l.byAddress.get(address(in))
		l.key, latest = append(l.key, uint32(step)), max(latest, step)
	}
	if twin, ok := l.twinOf(n, l.key[start:], latest); ok {
		l.key = l.key[:start]
		return twin
	}
	l.entries = append(l.entries, entry{node: n, inputs: int32(start + formWords)})
	l.takeValues(n)
	return len(l.entries) - 1
}

// twinOf returns the entry for the same elements as n, if there is one, and otherwise notes that n is the next.
// Twins have the same latest input. Only where that has several users does it take a look-up.
func (l *Listing) twinOf(n *Node, description []uint32, latest int) (int, bool) {
	isTwin := func(other int) bool {
		e := &l.entries[other]
		return haveSameValues(n, e.node) && slices.Equal(description, l.key[e.inputs-formWords:][:len(description)])
	}
	if latest >= 0 {
		input := &l.entries[latest]
		if input.firstUser == 0 {
			input.firstUser = int32(len(l.entries))
			return 0, false
		}
		if isTwin(int(input.firstUser)) {
			return int(input.firstUser), true
		}
	}
	hash := hashValues(n)
	for _, word := range description {
		hash = mix(hash, uint64(word))
	}
	if other, ok := l.byContent.get(hash); ok && isTwin(other) {
		return other, true
	}
	l.byContent.put(hash, len(l.entries))
	return 0, false
}

const formWords = 10

func (l *Listing) describeForm(n *Node) {
	var function, size uint32
	if n.Expr != nil {
		function = n.Expr.id
	}
	switch {
	case n.Rows == Unknown:
		size = 1
	case n.isLong():
		size = 2
	}
	l.key = append(l.key,
		uint32(n.Op)|uint32(n.Reduction)<<8|uint32(n.Traits)<<16|uint32(n.Field)<<24,
		n.Type.id<<2|size, function, uint32(n.InStep), uint32(len(n.In)), uint32(len(n.Numbers)),
		uint32(n.Width), uint32(uint64(n.Width)>>32), uint32(n.Stride), uint32(min(uint64(n.Items), 1<<32-1)),
	)
}

// isLong reports whether n is in memory and has enough elements for a search to stop early.
func (n *Node) isLong() bool { return (n.Op == Source || n.Op == Range) && n.Rows*n.Cols > longRows }

func hashValues(n *Node) uint64 {
	hash := mix(mix(uint64(n.Rows), uint64(n.Offset)), uint64(n.Count))
	for _, number := range n.Numbers {
		hash = mix(hash, uint64(number))
	}
	if n.Data != nil {
		hash = mix(hash, uint64(reflect.ValueOf(n.Data).Pointer()))
	}
	return hash
}

func haveSameValues(a, b *Node) bool {
	return a.Rows == b.Rows && a.Offset == b.Offset && a.Count == b.Count && a.Data == b.Data &&
		slices.Equal(a.Numbers, b.Numbers)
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

// takeValues adds the values of n to the slots. The key gets the three slots of its sizes.
func (l *Listing) takeValues(n *Node) {
	rows, offset, count := NoSlot, NoSlot, NoSlot
	if n.Rows != Unknown && (len(n.In) == 0 || n.Op == Pairs || n.Op == Reduce && n.Is(InRows)) {
		rows = l.sizeSlot(rowsKind, n.Rows)
	}
	if n.Offset != 0 {
		offset = l.sizeSlot(offsetKind, n.Offset)
	}
	if n.Op == Iterate || n.Op == Slice && n.Count != All {
		count = l.sizeSlot(countKind, n.Count)
	}
	l.key = append(l.key, uint32(rows), uint32(offset), uint32(count), uint32(len(l.Slots)))
	for _, number := range n.Numbers {
		l.Slots = append(l.Slots, int(number))
	}
	if n.Op == Source || n.Op == Stream {
		l.Data = append(l.Data, n.Data)
	}
}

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
	// HasRows says that the number of rows is known before the run.
	HasRows bool
	// IsLong says that it is in memory, and long enough for a search to stop early.
	IsLong bool
	// Rows, Offset and Count are slots, or NoSlot. Rows is there for a Source, a Range, a Pairs and a Reduce in rows.
	Rows, Offset, Count int
	// Numbers holds the slot of each.
	Numbers []int
	// Data is the position in the listing's Data of a Source or a Stream.
	Data int
}

// Graph returns the structure.
func (l *Listing) Graph() *Graph {
	g := &Graph{Steps: make([]Step, len(l.entries)), Outputs: slices.Clone(l.outputs), Slots: len(l.Slots)}
	for k, e := range l.entries {
		n, words := e.node, l.key[e.inputs:]
		next := func() int {
			word := words[0]
			words = words[1:]
			return int(int32(word))
		}
		s := Step{Form: n.Form, HasRows: n.Rows != Unknown, IsLong: n.isLong(), Data: g.Data}
		for range n.In {
			s.In = append(s.In, next())
		}
		s.Rows, s.Offset, s.Count = next(), next(), next()
		first := next()
		for number := range n.Numbers {
			s.Numbers = append(s.Numbers, first+number)
		}
		if n.Op == Source || n.Op == Stream {
			g.Data++
		}
		g.Steps[k] = s
	}
	return g
}
