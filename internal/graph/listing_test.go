package graph_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/wgsl"
)

func source(rows int) *graph.Node {
	form := graph.Form{Op: graph.Source, Type: graph.F32.Type()}
	return &graph.Node{Form: form, Rows: rows, Cols: 1, Data: new(uint32)}
}

func expr(t *testing.T, text string) *graph.Expr {
	t.Helper()
	x := graph.Name{Name: wgsl.Name{Name: "x"}, From: graph.FromElement}
	e, err := graph.Check(text, &graph.Scope{Own: graph.NewOwn("", x), Element: wgsl.F32, Result: wgsl.F32})
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func apply(op graph.Op, in ...*graph.Node) *graph.Node {
	form := graph.Form{Op: op, Type: in[0].Type, InStep: int32(len(in))}
	return (&graph.Node{Form: form, Rows: in[0].Rows, Cols: 1}).Of(in...)
}

// sample is a slice of a map of two sources.
type sample struct {
	x, y, mapped, slice *graph.Node
	want                graph.Want
}

func newSample(t *testing.T) *sample {
	s := &sample{x: source(100), y: source(100)}
	s.mapped = apply(graph.Map, s.x, s.y)
	s.mapped.Expr, s.mapped.Data = expr(t, "x * 2.0"), graph.Numbers{7}
	s.slice = apply(graph.Slice, s.mapped)
	s.slice.Data = graph.Span{Offset: 3, Count: 50}
	return s
}

func list(want graph.Want, outputs ...*graph.Node) *graph.Listing {
	l := new(graph.Listing)
	for _, n := range outputs {
		l.Add(n, want)
	}
	return l
}

func (s *sample) key() string { return string(list(s.want, s.slice).Key()) }

func TestValuesAreNoPartOfTheKey(t *testing.T) {
	for name, change := range map[string]func(*sample){
		"data":     func(*sample) {},
		"length":   func(s *sample) { s.x.Rows, s.y.Rows, s.mapped.Rows = 77, 77, 77 },
		"offset":   func(s *sample) { s.slice.Data = graph.Span{Offset: 100, Count: 50} }, // a length too
		"count":    func(s *sample) { s.slice.Data = graph.Span{Offset: 3, Count: 3} },
		"number":   func(s *sample) { s.mapped.Numbers()[0] = 100 },
		"spelling": func(s *sample) { s.mapped.Expr = expr(t, "let y = x; (y)*2") },
	} {
		s := newSample(t)
		if change(s); s.key() != newSample(t).key() {
			t.Errorf("another %s changes the key", name)
		}
	}
}

func TestEachStructureHasItsOwnKey(t *testing.T) {
	seen := map[string]string{newSample(t).key(): "the sample"}
	for name, change := range map[string]func(*sample){
		"op":               func(s *sample) { s.mapped.Op = graph.Scan },
		"reduction":        func(s *sample) { s.mapped.Reduction = graph.Max },
		"trait":            func(s *sample) { s.mapped.Traits = graph.InRows },
		"side input":       func(s *sample) { s.mapped.InStep = 1 },
		"width":            func(s *sample) { s.x.Cols = 2 },
		"items":            func(s *sample) { s.mapped.Items = 2 },
		"type":             func(s *sample) { s.x.Type = graph.U32.Type() },
		"type with index":  func(s *sample) { s.x.Type = graph.F32.Type().WithIndex() },
		"expression":       func(s *sample) { s.mapped.Expr = expr(t, "x * 3.0") },
		"more numbers":     func(s *sample) { s.mapped.Data = graph.Numbers{7, 7} },
		"one input twice":  func(s *sample) { s.y.Data = s.x.Data },
		"unequal lengths":  func(s *sample) { s.y.Rows = 99 },
		"unknown length":   func(s *sample) { s.mapped.Rows = graph.Unknown },
		"long inputs":      func(s *sample) { s.x.Rows, s.y.Rows = 1<<20, 1<<20 },
		"no offset":        func(s *sample) { s.slice.Data = graph.Span{Count: 50} },
		"no count":         func(s *sample) { s.slice.Data = graph.Span{Offset: 3, Count: graph.All} },
		"output elsewhere": func(s *sample) { s.want = graph.ToKeep },
	} {
		s := newSample(t)
		change(s)
		if other, isSeen := seen[s.key()]; isSeen {
			t.Errorf("%q has the key of %q", name, other)
		}
		seen[s.key()] = name
	}
}

func TestTheGraphNamesTheValues(t *testing.T) {
	s := newSample(t)
	l := list(graph.OnHost, s.slice)
	steps := l.Graph().Steps
	y, mapped, slice := steps[1], steps[2], steps[3]
	got := []int{l.Slots[y.Rows], l.Slots[mapped.Numbers[0]], l.Slots[slice.Offset], l.Slots[slice.Count]}
	if !slices.Equal(got, []int{100, 7, 3, 50}) || l.Data[y.Data] != s.y.Data || !slices.Equal(mapped.In, []int{0, 1}) {
		t.Errorf("the steps %+v have the values %v", steps, got)
	}
}

// Random nodes are listed beside their description in full, which says which of them are equal.
func TestJustTheEqualNodesMerge(t *testing.T) {
	random, l := rand.New(rand.NewPCG(1, 2)), new(graph.Listing)
	graphs := map[string]*graph.Graph{}
	for range 2000 {
		nodes, descriptions := []*graph.Node{source(9), source(9)}, []string{"x", "y"}
		for range 1 + random.IntN(12) {
			a, b, number := random.IntN(min(len(nodes), 4)), random.IntN(len(nodes)), random.IntN(2)
			n := apply(graph.Map, nodes[a], nodes[b])
			n.Data = graph.Numbers{uint32(number)}
			nodes = append(nodes, n)
			descriptions = append(descriptions, fmt.Sprintf("f%d(%s, %s)", number, descriptions[a], descriptions[b]))
		}
		l.Reset()
		for _, n := range nodes {
			l.Add(n, graph.OnHost)
		}
		g := l.Graph()
		for a := range nodes {
			for b := range a {
				if areOne := g.Outputs[a].Step == g.Outputs[b].Step; areOne != (descriptions[a] == descriptions[b]) {
					t.Fatalf("%s and %s: being one step is %v", descriptions[a], descriptions[b], areOne)
				}
			}
		}
		if known := graphs[string(l.Key())]; known != nil && !reflect.DeepEqual(known, g) {
			t.Fatalf("%+v and %+v have one key", known, g)
		}
		graphs[string(l.Key())] = g
	}
}

func TestADeepChainIsListed(t *testing.T) {
	n := source(1)
	for range graph.MaxDepth {
		n = apply(graph.Map, n, n)
	}
	if steps := len(list(graph.OnHost, n).Graph().Steps); steps != graph.MaxDepth+1 {
		t.Errorf("there are %d steps", steps)
	}
	if err := apply(graph.Map, n).Err(); err == nil {
		t.Error("a longer chain is accepted")
	}
}
