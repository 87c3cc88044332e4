package conformance

import (
	"fmt"
	"strings"
)

func codeThatDoesNotRun(s *suite) {
	s.agrees(`fn f(x: u32) -> u32 {
		let t = array(1u, 2u);
		var z = 0u;
		for (var k = 0u; k < 0u; k++) {
			var j = 0u;
			loop { z = t[x + 1u]; continuing { j++; break if j >= 4u || x == 2u; } }
			if x <= 0u { return z; }
		}
		return z;
	}`, func(uint32) uint32 { return 0 })
	s.agrees(`fn f(x: u32) -> u32 {
		let t = array(3u, 1u, 4u);
		for (var k = 0u; k < 3u; k++) { if k == x { return t[k]; } }
		return 9u;
	}`, func(x uint32) uint32 { return []uint32{3, 1, 4, 9}[min(x, 3)] })
	s.agrees(`
		fn halvings(start: u32) -> u32 { var n = 0u; while (start >> n) != 0u { n++; } return n; }
		fn f(x: u32) -> u32 {
			var total = 0u;
			for (var k = 0u; k < x % 5u; k++) { total += select(100u, halvings(array(1u, 7u)[k]), k < 2u); }
			return total;
		}`, func(x uint32) uint32 { return []uint32{0, 1, 4, 104, 204}[x%5] })
}

func orderOfEvaluation(s *suite) {
	const counters = `
		fn next(p: ptr<function, u32>) -> u32 { *p += 1u; return *p; }
		fn bump(p: ptr<function, vec2u>) -> u32 { *p += vec2u(10u); return 1u; }
		fn pair(a: u32, b: u32) -> u32 { return 10u * a + b; }`
	for statements, want := range map[string]uint32{
		"return select(next(&n), next(&n), next(&n) > 100u);":            1,
		"return select(next(&n), next(&n), next(&n) == 3u);":             2,
		"return select(n, 7u, next(&n) > 100u);":                         0,
		"return select(next(&n), 7u, n == 1u);":                          7,
		"return pair(next(&n), next(&n)) + 100u * n;":                    212,
		"return n + 10u * next(&n) + 100u * n;":                          110,
		"return dot(vec3(next(&n), n, next(&n)), vec3(100u, 10, 1));":    112,
		"n += next(&n); return n;":                                       1,
		"v[next(&n)] = next(&n); return v.y;":                            2,
		"return v[bump(&v)];":                                            10,
		"let p = &v; return (*p)[bump(p)] + p[bump(p)];":                 30,
		"return v.xy[bump(&v)];":                                         0,
		"let both = next(&n) > 5u && next(&n) > 5u; return n;":           1,
		"let both = (next(&n) > 5u) & (next(&n) > 5u); return n;":        2,
		"switch next(&n) { case 0u {} case 5u {} default {} } return n;": 1,
	} {
		lib := s.define(counters + "fn f(x: u32) -> u32 { var n = x; var v = vec2(x);" + statements + "}")
		s.equal(statements, collect(s, s.count(1).Map("f(x)", lib)), []uint32{want})
	}
}

func deepBranches(s *suite) {
	const branches = 200
	chain := func(form string) string {
		return strings.Join(generate(branches, func(k int) string { return fmt.Sprintf(form, k) }), "\n")
	}
	for _, body := range []string{
		"switch x {" + chain("case %du { y = x * x + %[1]du; }") + "default {} }",
		chain("if x <= %du { y = x * x + %[1]du; } else") + "{}",
		chain("if x <= %du { return x * x + %[1]du; }"),
		"for (var k = 0u; k <= x % 3u; k++) {" + chain("if x <= %du { y = x * x + %[1]du; continue; }") + "}",
		chain("if x >= %du { y = x * x + %[1]du;") + strings.Repeat("}", branches) + fmt.Sprintf(
			"if x >= %du { y = 0u; }", branches),
		"if x >= 200u { return y; } for (var k = 0u; k <= x; k++) { y += x; }" +
			chain("if y <= %du * (%[1]du + 1u) { return x * x + %[1]du; }"),
	} {
		s.agrees("fn f(x: u32) -> u32 { var y = 0u;"+body+"return y; }", func(x uint32) uint32 {
			return (x*x + x) * flag(x < branches)
		})
	}
}

// loopsThatDiverge has neighbours leave a loop in different turns, with values that later turns would change.
func loopsThatDiverge(s *suite) {
	s.agrees(`fn f(x: u32) -> u32 {
		var b = 0u; var m = 0u; var k = 0u; var arr = array(0u, x, 0u, 0u);
		arr[x % 4u] = x;
		loop { b = arr[0] + x; m = select(b, m, x <= x); arr[x % 4u] = k; k++; if k >= x { break; } }
		return (b + arr[0] * m) * x;
	}`, func(x uint32) uint32 {
		if x%4 == 0 && x > 0 {
			return (x - 2 + x) * x
		}
		return x * x
	})
}
