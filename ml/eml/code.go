package eml

// A tree is written as spines. A spine starts at a leaf and climbs to the top of a subtree, with a step for each
// node, which names the node's other child: a leaf, or another spine. The spine goes through the larger child, so
// each spine that it names has less than half of its nodes.

// place says where a node stands in its tree, as in node.wgsl.
type place = uint32

const (
	root place = iota
	left
	right
)

// A step is a word: the node's place, these flags, and from operandShift on the position of what it reads.
// Without a flag that is a constant.
const (
	readsColumn = 4 << iota
	readsSpine
	endsSpine
	operandShift = 5
)

// placed is a constant, or the number of a column, with the place of its leaf.
type placed[T any] struct {
	Place place
	Value T
}

// code is some trees as data.
type code struct {
	// starts holds the first step of each tree.
	starts, steps []uint32
	constants     []placed[float32]
	// columns holds each only once, so that all trees share its terms.
	columns   []placed[uint32]
	positions map[placed[uint32]]int // in columns
}

// encode is for trees that have been checked, and for data that has a column.
func encode(trees []Tree) *code {
	steps := 2
	for k := range trees {
		steps += trees[k].Size()
	}
	// An array with fewer than two elements would get a kernel of its own, so none is that short.
	c := &code{
		steps:     make([]uint32, 2, steps),
		constants: []placed[float32]{root: {root, 1}, left: {left, 1}, right: {right, 1}},
		positions: map[placed[uint32]]int{},
	}
	for k := range trees {
		c.starts = append(c.starts, c.spine(&trees[k], root))
	}
	for len(c.columns) < 2 {
		c.columns = append(c.columns, placed[uint32]{})
	}
	return c
}

// largerFirst returns the children of an inner node, and their places.
func largerFirst(t *Tree) (larger, smaller *Tree, largerAt, smallerAt place) {
	a, b := &t.children[0], &t.children[1]
	if a.inner < b.inner {
		return b, a, right, left
	}
	return a, b, left, right
}

// spine writes that of t and those that it names, and returns its first step.
func (c *code) spine(t *Tree, at place) uint32 {
	first, length := len(c.steps), 1
	for node := t; node.kind == operator; length++ {
		node, _, _, _ = largerFirst(node)
	}
	c.steps = c.steps[:first+length]
	for k := first + length - 1; k > first; k-- {
		larger, smaller, largerAt, smallerAt := largerFirst(t)
		step := at | c.child(smaller, smallerAt)
		c.steps[k], t, at = step, larger, largerAt
	}
	c.steps[first] = c.leaf(t, at)
	c.steps[first+length-1] |= endsSpine
	return uint32(first)
}

// child returns the part of a step that reads the term of t.
func (c *code) child(t *Tree, at place) uint32 {
	if t.kind == operator {
		return readsSpine | c.spine(t, at)<<operandShift
	}
	return c.leaf(t, at)
}

func (c *code) leaf(t *Tree, at place) uint32 {
	switch t.kind {
	case one:
		return at << operandShift
	case constant:
		c.constants = append(c.constants, placed[float32]{at, t.constant})
		return uint32(len(c.constants)-1) << operandShift
	}
	read := placed[uint32]{at, uint32(t.column)}
	position, isKnown := c.positions[read]
	if !isKnown {
		position = len(c.columns)
		c.columns, c.positions[read] = append(c.columns, read), position
	}
	return readsColumn | uint32(position)<<operandShift
}
