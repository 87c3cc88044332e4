// Package eml holds trees for symbolic regression. A leaf is 1, a constant or a column
// of the data, and every inner node is the one operator
//
//	eml(a, b) = exp(clamp(a, -50, 50)) - log(clamp(b, 1e-12, 3.4e38))
//
// Trees are data, which one interpreter in a flow runs, so a new tree compiles nothing. Only where there is
// much data for few trees does each get a kernel of its own. Its constants are arguments even then.
package eml

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// MaxNodes is the most nodes in a tree. A subtree that is used twice counts twice.
const MaxNodes = 2047

// Tree is an immutable expression. The zero Tree is the leaf 1.
type Tree struct {
	kind     kind
	constant float32
	column   int
	children *[2]Tree
	inner    int // the number of inner nodes, up to just past the limit
	// lowest and highest are the columnRange of an inner node.
	lowest, highest int
}

type kind uint8

const (
	one kind = iota
	constant
	column
	operator
)

// One returns the leaf 1, which is no constant that [Tree.WithConstants] could change.
func One() Tree { return Tree{} }

// Const returns a constant leaf.
func Const(value float32) Tree { return Tree{kind: constant, constant: value} }

// Column returns the leaf that reads column j, counted from 0.
func Column(j int) Tree { return Tree{kind: column, column: j} }

// Node returns eml(a, b).
func Node(a, b Tree) Tree {
	lowA, highA := a.columnRange()
	lowB, highB := b.columnRange()
	return Tree{
		kind: operator, children: &[2]Tree{a, b}, inner: min(a.inner+b.inner+1, MaxNodes),
		lowest: min(lowA, lowB), highest: max(highA, highB),
	}
}

// columnRange bounds the columns that t reads. The lowest is at most 0, and the highest at least -1.
func (t Tree) columnRange() (lowest, highest int) {
	switch t.kind {
	case column:
		return min(t.column, 0), max(t.column, -1)
	case operator:
		return t.lowest, t.highest
	}
	return 0, -1
}

// Size is the number of nodes. For a tree past [MaxNodes] it is only known to be more than that.
func (t Tree) Size() int { return 2*t.inner + 1 }

// Children returns the operands, if t is no leaf.
func (t Tree) Children() (a, b Tree, ok bool) {
	if t.kind != operator {
		return a, b, false
	}
	return t.children[0], t.children[1], true
}

var errTooLarge = fmt.Errorf("eml: a tree can have %d nodes", MaxNodes)

// mapLeaves returns t with each leaf replaced, from left to right.
func (t Tree) mapLeaves(f func(leaf Tree) Tree) Tree {
	if a, b, ok := t.Children(); ok {
		a = a.mapLeaves(f)
		return Node(a, b.mapLeaves(f))
	}
	return f(t)
}

// Constants returns the constants from left to right, or nil for a tree past [MaxNodes].
func (t Tree) Constants() (values []float32) {
	if t.Size() <= MaxNodes {
		t.mapLeaves(func(leaf Tree) Tree {
			if leaf.kind == constant {
				values = append(values, leaf.constant)
			}
			return leaf
		})
	}
	return values
}

// WithConstants returns t with new values for all that [Tree.Constants] returns.
func (t Tree) WithConstants(values []float32) (Tree, error) {
	if t.Size() > MaxNodes {
		return t, errTooLarge
	}
	if have := len(t.Constants()); have != len(values) {
		return t, fmt.Errorf("eml: the tree has %d constants, not %d", have, len(values))
	}
	return t.mapLeaves(func(leaf Tree) Tree {
		if leaf.kind == constant {
			leaf.constant, values = values[0], values[1:]
		}
		return leaf
	}), nil
}

// String returns what [Parse] reads, as in "eml(x0, eml(1, 2.5))". A constant always has a point or an exponent.
func (t Tree) String() string {
	switch {
	case t.Size() > MaxNodes:
		return "eml(…)"
	case t.kind == operator:
		return "eml(" + t.children[0].String() + ", " + t.children[1].String() + ")"
	case t.kind == column:
		return "x" + strconv.Itoa(t.column)
	case t.kind == one:
		return "1"
	}
	text := strconv.FormatFloat(float64(t.constant), 'g', -1, 32)
	if strings.Trim(text, "-0123456789") == "" {
		text += ".0"
	}
	return text
}

// Parse reads what [Tree.String] writes, with any white space. Its error names the byte at which the text goes wrong.
func Parse(text string) (Tree, error) {
	p := parser{rest: strings.TrimPrefix(text, "\ufeff")}
	t, err := p.tree()
	if err == nil && !p.accept("") {
		err = errors.New("expected the end of the text")
	}
	if err != nil {
		return Tree{}, fmt.Errorf("eml: at byte %d, before %.20q: %w", len(text)-len(p.rest), p.rest, err)
	}
	return t, nil
}

type parser struct {
	rest  string
	nodes int
}

// accept takes a token. The empty one stands for the end.
func (p *parser) accept(token string) (found bool) {
	p.rest, found = strings.CutPrefix(strings.TrimSpace(p.rest), token)
	return found && (token != "" || p.rest == "")
}

func (p *parser) tree() (Tree, error) {
	if p.nodes++; p.nodes > MaxNodes {
		return Tree{}, errTooLarge
	}
	if !p.accept("eml") {
		return p.leaf()
	}
	var children [2]Tree
	for k, before := range []string{"(", ","} {
		if !p.accept(before) {
			return Tree{}, fmt.Errorf("expected %q", before)
		}
		var err error
		if children[k], err = p.tree(); err != nil {
			return Tree{}, err
		}
	}
	if !p.accept(")") {
		return Tree{}, errors.New(`expected ")"`)
	}
	return Node(children[0], children[1]), nil
}

func (p *parser) leaf() (Tree, error) {
	end := strings.IndexAny(p.rest+",", ",()")
	word := strings.TrimSpace(p.rest[:end])
	digits, isColumn := strings.CutPrefix(word, "x")
	j, notColumn := strconv.ParseUint(digits, 10, 31)
	value, notNumber := strconv.ParseFloat(word, 32)
	var t Tree
	switch {
	case word == "1":
	case isColumn && notColumn == nil:
		t = Column(int(j))
	case notNumber == nil && !math.IsNaN(value) && !math.IsInf(value, 0):
		t = Const(float32(value))
	default:
		return t, errors.New("expected eml, 1, a finite float32, or a column such as x0")
	}
	p.rest = p.rest[end:]
	return t, nil
}
