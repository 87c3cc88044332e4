package wgsl

import (
	"slices"
	"testing"

	"github.com/millrace-go/millrace/wgsl/ir"
)

const searchLibrary = `
	struct Node { split: f64, below: u64, above: u64 }
	alias Nodes = array<Node>;
	fn isBelow(node: ptr<storage, Node>, x: f64) -> bool { return x < node.split; }
	fn walk(nodes: ptr<storage, Nodes, read>, x: f64) -> u64 {
		var at = 0lu;
		while at < u64(arrayLength(nodes)) {
			let node = &(*nodes)[at];
			at = select((*node).above, node.below, isBelow(node, x));
		}
		return at;
	}
	fn last(t: ptr<storage, array<u32>>) -> u32 { return t[arrayLength(&*t) - 1u]; }
	fn twiceLast(t: ptr<storage, array<u32>>) -> u32 { let same = t; return last(t) + last(same); }`

func TestStorage(t *testing.T) {
	node := StructOf("node", []Field{{Name: "Split", Type: F64}, {Name: "Left", Type: U64}, {Name: "Right", Type: U64}})
	inputs := []input{
		{Name{"tree", node, Array}, [][]uint64{{double(0.5), 1, 0, 10, 0}, {double(0.25), 20, 0, 30, 0}}},
		{Name{"y", U32, ValueOrArray}, [][]uint64{{5}, {6}, {7}}},
	}
	for text, want := range map[string]uint64{
		"u32(walk(&tree, 0.1))": 20, "u32(walk(&tree, 0.3))": 30, "u32(walk(&tree, 0.5))": 10,
		"twiceLast(&y) + y": 19, "arrayLength(&y) * 10u + arrayLength(tree)": 32, "let p = &y; p[1] + *&y[2]": 13,
		"u32(isBelow(&tree[1], 0.2))": 1,
	} {
		if got := run(t, text, Env{Result: U32, Libs: []*Lib{define(t, searchLibrary)}}, inputs...)[0]; got != want {
			t.Errorf("%s is %d, want %d", text, got, want)
		}
	}

	f, err := define(t, searchLibrary).Func("twiceLast")
	if err != nil {
		t.Fatal(err)
	}
	evaluator := ir.NewEvaluator(f)
	evaluator.Tables = [][]uint64{{5, 6, 7}}
	if got := evaluator.Eval(3)[0]; got != 14 {
		t.Errorf("twiceLast as a function gives %d, want 14", got)
	}
}

const stateLibrary = `
	override first = 3u;
	@id(7) override second: u32 = first * 2u;
	override scale: f32;
	var<private> state = second + 1u;
	var<private> drawn: array<u32, 4>;
	fn advance(p: ptr<private, u32>) { *p *= 2u; }
	fn draw() -> f32 { advance(&state); drawn[state % 4u]++; return f32(state); }
	fn total(n: u32) -> f32 { var sum = 0.0; for (var k = 0u; k < n; k++) { sum += draw(); } return sum; }
	fn drawIf(wanted: bool) -> f32 { if !wanted { return 0.0; } return draw(); }
	fn hidden() -> f32 { var state = 1.0; state += 1.0; return state; }`

func TestPrivatesAndOverrides(t *testing.T) {
	integer := func(name string, n int) input { return input{Name{Name: name, Kind: Integer}, n} }
	for _, c := range []struct {
		text  string
		given []input
		want  float32
	}{
		{"draw() - draw()", nil, 14 - 28},
		{"total(x) + f32(state * 1000u + drawn[0] * 100000u)", nil, 14 + 28 + 56 + 56_000 + 200_000},
		{"drawIf(x == 0u) + drawIf(x == 3u) + draw()", nil, 14 + 28},
		{"select(draw(), draw(), draw() > 0.0) + draw()", nil, 28 + 112},
		{"f32(x == 0u && draw() > 0.0) + hidden() + draw()", nil, 2 + 14},
		{"draw()", []input{integer("first", 10)}, 42},
		{"draw()", []input{integer("first", 10), valueInput("second", U32, 1)}, 4},
		{"scale * f32(first / 2)", []input{integer("first", 5), {Name{Name: "scale", Kind: Real}, 0.25}}, 0.5},
		{"scale", []input{integer("scale", 5)}, 5},
	} {
		env := Env{Own: 1, Libs: []*Lib{define(t, stateLibrary)}}
		got := run(t, c.text, env, slices.Concat([]input{valueInput("x", U32, 3)}, c.given)...)[0]
		if got != single(c.want) {
			t.Errorf("%s with %v is %v, want %v", c.text, c.given, ir.Float.Value(got), c.want)
		}
	}
}

func TestAnOverrideIgnoresTheNamesOfTheStep(t *testing.T) {
	lib := define(t, "override k = 5u; const c = 1; fn f() -> u32 { return k; }")
	got := run(t, "f() * 10u + k", Env{Own: 1, Result: U32, Libs: []*Lib{lib}}, valueInput("k", U32, 2))[0]
	if got != 52 || lib.Declares("k") || !lib.Declares("c") {
		t.Errorf("got %d, want 52; the library declares k: %v, and c: %v", got, lib.Declares("k"), lib.Declares("c"))
	}
}

func TestErrorsOfArraysAndOverrides(t *testing.T) {
	libs := []*Lib{define(t, searchLibrary), define(t, "override a: f32; override b = 1u; override c = 2u;")}
	names := []Name{{"y", U32, ValueOrArray}, {"t", F32, Array}, {"x", U32, Value}, {"b", F32, Real}, {"c", U32, Array}}
	for text, want := range map[string]string{
		"last(y)": "1:1: expected ptr<storage, array<u32>>, found u32; " +
			"pass a slice or a flow from Vars as &name",
		"last(&t)": "1:1: expected ptr<storage, array<u32>>, found ptr<storage, array<f32>>; " +
			"convert the elements with flow.As, or change the type of the parameter",
		"last(&x)":       "1:7: `x` is one value here, and `&` takes an array: a slice or a flow from Vars",
		"*&t":            "1:1: an array in storage cannot be read whole; read an element, or pass the pointer on",
		"arrayLength(x)": "1:13: `arrayLength` takes a ptr<storage, array<T>>, not u32",
		"a":              `1:10: the override ` + "`a`" + ` has no default; give it a value with Vars{"a": ...}`,
		"b":              "1:27: the override `b` is u32, but Vars gives it f32",
		"c":              "1:44: the override `c` takes one value, but Vars gives it an array",
	} {
		if _, err := Compile(text, Env{Names: names, Libs: libs}); message(err) != want {
			t.Errorf("%s\n got %s\nwant %s", text, message(err), want)
		}
	}
}

const atRunTime = " cannot depend on the override `n`, which is known only at run time; make that a const"

var badDeclarations = map[string]string{
	"fn f(t: ptr<storage, array<f32>>) { t[0] = 1.0; }":         "1:37: " + readOnly,
	"fn f(t: ptr<storage, array<vec2f>>) { (*t)[0].x += 1.0; }": "1:41: " + readOnly,
	"fn f(t: ptr<storage, array<f32>, read_write>) {}":          "1:34: the access must be `read`: " + readOnly,
	"fn f(t: ptr<storage, array<f32>>) { var p = t; }":          "1:41: only a parameter or a let can be a pointer",
	"fn f(t: array<f32>) {}": "1:9: an array needs a fixed size here, as in array<f32, 4>; " +
		"pass one of any length as a ptr<storage, array<f32>>",
	"fn f(t: ptr<uniform, f32>) {}": "1:13: a pointer points into function, private or storage; " +
		"pass an array as ptr<storage, array<T>>",
	"override n = 4; alias A = array<f32, n * 2>;": "1:38: the size of an array" + atRunTime,
	"override n = 4; const m = n + 1;":             "1:27: a const" + atRunTime,
	"override a = b; override b = a;":              "1:30: `a` is defined in terms of itself",
	"override v = vec2f();":                        "1:10: an override is a scalar, not vec2<f32>",
	"fn f(x: f64) { var sum = 0.0; sum += x; }": "1:35: `sum` holds f32, not f64; " +
		"declare it with f64, or convert the value with f32(...)",
	"fn f() { let n = 1 << 40; }": "1:20: 1099511627776 does not fit in i32; as an i64 it is 1099511627776li",
	"var n = 1;":                  "1:1: outside a function, write var<private>",
	"var<workgroup> n: u32;": "1:1: workgroups are not supported: a function sees one element; " +
		"use var<private>",
	"var<private> a = 1; var<private> b = a;": "1:38: `a` is a variable, " +
		"which a declaration outside a function cannot read",
	"var<private> a = f(); fn f() -> i32 { return a; }": "1:18: a declaration outside a function can call builtins, " +
		"but not `f`",
}

func TestErrorsOfDeclarations(t *testing.T) {
	for source, want := range badDeclarations {
		if _, err := Define(source); message(err) != want {
			t.Errorf("%s\n got %s\nwant %s", source, message(err), want)
		}
	}
}
