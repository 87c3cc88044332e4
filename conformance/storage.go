package conformance

import (
	"slices"

	"github.com/millrace-go/millrace/flow"
)

// Functions that read arrays, and the globals of a library.

const lowerBound = `fn find(t: ptr<storage, array<T>>, v: T) -> u32 {
	var lo = 0u;
	var hi = arrayLength(t);
	while lo < hi {
		let middle = (lo + hi) / 2u;
		if (*t)[middle] < v { lo = middle + 1u; } else { hi = middle; }
	}
	return lo;
}`

func binarySearch(s *suite) {
	searchesIn[float32](s, "f32", -1000, 1000)
	searchesIn[uint8](s, "u32", 0, 256)
	searchesIn[int64](s, "i64", -1<<40, 1<<40)
	if s.backend.Limits().Float64 {
		searchesIn[float64](s, "f64", -1<<40, 1<<40)
	}
}

func searchesIn[T uint8 | int64 | float32 | float64](s *suite, scalar string, lo, hi int64) {
	s.Helper()
	lib := s.define("alias T = " + scalar + ";" + lowerBound)
	for _, length := range []int{0, 1, 2, 1000} {
		unsorted := whole[T](s, length, lo, hi)
		table, queries := slices.Sorted(slices.Values(unsorted)), append(whole[T](s, 300, lo, hi), unsorted...)
		want := generate(len(queries), func(i int) uint32 {
			at, _ := slices.BinarySearch(table, queries[i])
			return uint32(at)
		})
		lazy, filtered := of(s, unsorted...).Sort(), of(s, table...).Filter("i < 5000u")
		for _, t := range []any{table, lazy, filtered, keep(s, lazy)} {
			gives(s, flow.MapTo[uint32](of(s, queries...), "find(&t, x)", lib, flow.Vars{"t": t}), want...)
		}
	}
}

func treeWalk(s *suite) {
	type node struct {
		Feature     uint8
		Split       float32
		Left, Right int // a leaf has neither
	}
	const inner, features = 31, 3
	tree := generate(2*inner+1, func(i int) node {
		n := node{Feature: uint8(s.random.IntN(features)), Split: s.random.Float32()}
		if i < inner {
			n.Left, n.Right = 2*i+1, 2*i+2
		}
		return n
	})
	lib := s.define(`
		struct Node { feature: u32, split: f32, left: i64, right: i64 }
		fn predict(tree: ptr<storage, array<Node>, read>, sample: ptr<storage, array<f32>>) -> f32 {
			var at = 0li;
			loop {
				let node = &tree[at];
				if node.left == 0 { return node.split; }
				at = select(node.right, node.left, sample[node.feature] < node.split);
			}
		}`)
	samples := s.uniform(500*features, 0, 1)
	want := generate(len(samples)/features, func(i int) float32 {
		n := tree[0]
		for n.Left != 0 {
			next := n.Right
			if samples[i*features+int(n.Feature)] < n.Split {
				next = n.Left
			}
			n = tree[next]
		}
		return n.Split
	})
	gives(s, s.floats(samples...).Rows(features).MapRows("predict(&tree, &x)", lib, flow.Vars{"tree": tree}), want...)
}

func sparseRows(s *suite) {
	type entry struct {
		Column uint32
		Value  int32
	}
	const rows, columns = 400, 90
	vector, starts, want := whole[int64](s, columns, -1<<40, 1<<40), []uint32{0}, make([]int64, rows)
	var entries []entry
	for row := range rows {
		for range s.random.IntN(12) {
			e := entry{s.random.Uint32N(columns), s.random.Int32N(200) - 100}
			entries, want[row] = append(entries, e), want[row]+int64(e.Value)*vector[e.Column]
		}
		starts = append(starts, uint32(len(entries)))
	}
	lib := s.define(`
		struct Entry { column: u32, value: i32 }
		alias Vector = ptr<storage, array<i64>>;
		fn term(e: Entry, v: Vector) -> i64 { return i64(e.value) * v[e.column]; }
		fn row(entries: ptr<storage, array<Entry>>, v: Vector, first: u32, end: u32) -> i64 {
			var total = 0li;
			for (var k = first; k < end; k++) { total += term(entries[k], v); }
			return total;
		}`)
	vars := flow.Vars{"entries": entries, "starts": starts, "v": vector}
	product := flow.MapTo[int64](s.count(rows), "row(&entries, &v, starts[x], starts[x + 1u])", lib, vars)
	s.equal("product", collect(s, product), want)
}

const arrayTotal = `fn total(t: ptr<storage, array<u32>>) -> u32 {
	var sum = 0u;
	for (var k = 0u; k < arrayLength(t); k++) { sum += t[k]; }
	return sum;
}`

func rowsAsArrays(s *suite) {
	lib := s.define(arrayTotal)
	gives(s, s.count(6).Rows(2).MapRows("total(&x)", lib), 1, 5, 9)
	gives(s, s.count(6).Rows(3).MapRows("total(&x)", lib), 3, 12)
	gives(s, s.count(6).Rows(3).Transpose().MapRows("total(&x) * 10u + arrayLength(&x)", lib), 32, 52, 72)

	y := flow.Vars{"y": []uint32{10, 20, 30}}
	gives(s, s.count(3).Map("total(&y) - y", lib, y), 50, 40, 30)
	gives(s, s.count(2).Map("arrayLength(&y)", y), 3, 3)
	gives(s, s.count(4).Scan("min(a + b, total(&y) / 12u)", lib, y), 0, 1, 3, 5)
}

func faultsInArrays(s *suite) {
	lib := s.define(`
		alias Words = ptr<storage, array<u32>>;
		fn read(t: Words, k: i64) -> u32 { return t[k]; }
		fn safe(t: Words, k: u32) -> u32 { if k >= arrayLength(t) { return 0u; } return t[k]; }
		fn first(t: Words, n: u32) -> u32 { var sum = 0u; for (var k = 0u; k < n; k++) { sum += t[k]; } return sum; }
		fn follow(t: Words, start: u32) -> u32 { var at = start; while t[at] != at { at = t[at]; } return at; }`)
	t := flow.Vars{"t": []uint32{1, 2, 2, 4, 3}}
	gives(s, s.count(7).Map("safe(&t, x)", lib, t), 1, 2, 2, 4, 3, 0, 0)
	gives(s, s.count(6).Map("first(&t, x)", lib, t), 0, 1, 3, 5, 9, 12)
	gives(s, s.count(3).Map("follow(&t, x)", lib, t), 2, 2, 2)
	gives(s, s.count(9).Filter("x < 2u").Map("follow(&t, x)", lib, t), 2, 2)
	const clamped = "t[min(x, arrayLength(&t) - 1u)]"
	gives(s, s.count(7).Map(clamped, t), 1, 2, 2, 4, 3, 3, 3)
	fails(s, s.count(7).Map(clamped, flow.Vars{"t": []uint32{}}), flow.ErrIndex)
	fails(s, s.count(7).Map("t[min(x, arrayLength(&t))]", t), flow.ErrIndex)
	fails(s, s.count(7).Map("t[min(x, arrayLength(&u) - 1u)]", t, flow.Vars{"u": make([]uint32, 6)}), flow.ErrIndex)
	fails(s, s.count(7).Map("first(&t, x)", lib, t), flow.ErrIndex)
	fails(s, s.count(4).Map("follow(&t, x)", lib, t), flow.ErrLoop)
	fails(s, of[uint32](s, 9).Map("follow(&t, x)", lib, t), flow.ErrIndex)
	fails(s, s.count(2).Map("read(&t, i64(x) << 32u)", lib, t), flow.ErrIndex)
	fails(s, s.count(2).Map("read(&t, -i64(x))", lib, t), flow.ErrIndex)
	fails(s, s.count(2).Map("read(&t, 0)", lib, flow.Vars{"t": []uint32{}}), flow.ErrIndex)
	fails(s, s.count(6).Rows(2).MapRows("first(&x, 1u + u32(i == 0u) * 2u)", lib), flow.ErrIndex)
}

func privateVariables(s *suite) {
	s.agrees(`
		var<private> state: u64 = 88172645463325252;
		var<private> draws: u32;
		fn next() -> u32 {
			state ^= state << 13u;
			state ^= state >> 7u;
			state ^= state << 17u;
			draws++;
			return u32(state >> 32u);
		}
		fn f(x: u32) -> u32 {
			state += u64(x);
			while next() % 4u != 0u {}
			return next() - next() + draws;
		}`, func(x uint32) uint32 {
		state, draws := 88172645463325252+uint64(x), uint32(0)
		next := func() uint32 {
			state ^= state << 13
			state ^= state >> 7
			state ^= state << 17
			draws++
			return uint32(state >> 32)
		}
		for isOver := false; !isOver; {
			isOver = next()%4 == 0
		}
		first, second := next(), next()
		return first - second + draws
	})
}

func overrides(s *suite) {
	lib := s.define(`
		override gain: f32;
		override i = 2u;
		override turns = i + 1u;
		fn f(x: f32) -> f32 { var y = x; for (var k = 0u; k < turns; k++) { y *= gain; } return y; }`)
	x := s.floats(1, 3)
	gives(s, x.Map("f(x)", lib, flow.Vars{"gain": 2}), 8, 24)
	gives(s, x.Map("f(x)", lib, flow.Vars{"gain": 0.5, "turns": 1}), 0.5, 1.5)
	gives(s, x.Map("f(x)", lib, flow.Vars{"gain": x.Sum(), "turns": x.Count()}), 16, 48)
	gives(s, x.Map("x + f32(turns)", lib), 4, 6)
	fails(s, x.Map("f(x)", lib, flow.Vars{"gain": 1, "turns": -1}), flow.ErrOverflow)
	complains(s, "an override without a value", x.Map("f(x)", lib).Collect, "`gain`")
}
