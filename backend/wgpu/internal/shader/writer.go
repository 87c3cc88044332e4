package shader

import (
	"embed"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl/ir"
)

//go:embed wgsl/*.wgsl
var files embed.FS

// writer generates one program.
type writer struct {
	*Program
	*fuse.Kernel
	text     strings.Builder
	bindings int
}

func (w *writer) line(format string, args ...any) { fmt.Fprintf(&w.text, format+"\n", args...) }

// block writes body in braces after a head.
func (w *writer) block(head string, body func()) {
	w.line("%s {", head)
	body()
	w.line("}")
}

var (
	eachLine = regexp.MustCompile(`EACH\(k, (\d+)u\) (\{.*\})`)
	counter  = regexp.MustCompile(`\bk\b`)
)

// include writes files of the wgsl directory. There, OPTION_n stands for a number in options, and
// a line `EACH(k, n) { ... }` is written out for each k below n, so that arrays stay in registers.
func (w *writer) include(names ...string) {
	for _, name := range names {
		text, _ := files.ReadFile("wgsl/" + name + ".wgsl")
		source := string(text)
		for k, option := range w.options {
			source = strings.ReplaceAll(source, fmt.Sprint("OPTION_", k), fmt.Sprint(option, "u"))
		}
		w.line("%s", eachLine.ReplaceAllStringFunc(source, unroll))
	}
}

func unroll(line string) (lines string) {
	parts := eachLine.FindStringSubmatch(line)
	n, _ := strconv.Atoi(parts[1])
	for k := range n {
		lines += counter.ReplaceAllString(parts[2], fmt.Sprint(k, "u")) + "\n"
	}
	return lines
}

// fixed returns the writer of a program that is all in files.
func fixed(names ...string) func(*writer) {
	return func(w *writer) {
		w.uniforms(nil)
		w.include(names...)
		w.main(func() { w.line("run(group, thread);") })
	}
}

func (w *writer) uniforms(more []string) {
	w.line("struct Uniforms {\n  zero: u32, groups: u32, rows: u32, cols: u32,\n  leaf: u32, leaves: u32, depth: u32, depth_leaf: u32,")
	w.line("  items: u32, args: vec4u,")
	for _, name := range more {
		w.line("  %s: vec4u,", name)
	}
	w.line("}\n@group(0) @binding(0) var<uniform> u: Uniforms;")
	w.line("const THREADS = %du;\nconst NONE = 0xffffffffu;\nfn zero() -> u32 { return u.zero; }", w.groupSize)
}

// storage declares the next binding.
func (w *writer) storage(name, element string, writes bool) {
	w.bindings++
	access := map[bool]string{false: "read", true: "read_write"}[writes]
	w.line("@group(0) @binding(%d) var<storage, %s> %s: array<%s>;", w.bindings, access, name, element)
}

func (w *writer) main(body func()) {
	w.line("@compute @workgroup_size(%d)", w.groupSize)
	w.block("fn "+EntryPoint+"(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32)", func() {
		w.line("let group = id.y * %du + id.x;\nif group >= u.groups { return; }", groupsPerRow)
		body()
		if w.Kernel != nil && w.device.Software && raisesFaults(w.device, w.Kernel) {
			// Once an invocation has had its turns, every later loop ends after one.
			w.line("var turns = 1u;\nwhile turns < 9u + zero() { turns = turns * 3u; }")
			w.line("if turns < 9u { raise(%du); }", ir.FaultLoop)
		}
	})
}

func numbered(prefix string, n int) []string {
	names := make([]string, n)
	for k := range names {
		names[k] = fmt.Sprint(prefix, k)
	}
	return names
}

func wordArray(n int) string { return fmt.Sprintf("array<u32, %d>", n) }

func (w *writer) loadsVectors(input int) bool { return w.vectorLoads>>input&1 != 0 }
func (w *writer) storesVectors(sink int) bool { return w.vectorStores>>sink&1 != 0 }

// word returns the expression for a word of a binding, whichever its element type.
func word(name string, isVectors bool, at string) string {
	if isVectors {
		return fmt.Sprintf("%s[(%s) >> 2u][(%[2]s) & 3u]", name, at)
	}
	return fmt.Sprintf("%s[%s]", name, at)
}

func element(isVectors bool) string { return map[bool]string{false: "u32", true: "vec4u"}[isVectors] }

// columns evaluates width columns from col that lie before end. For each, use is given its number and finds `values`.
func (w *writer) columns(use func(j int)) {
	handed := w.handed()
	if !isLight(w.Kernel) {
		w.block("if col < end", func() {
			w.line("let values = at(row, col);")
			use(0)
		})
		return
	}
	for _, k := range handed {
		w.line("let four%d = quad%[1]d(row, min(col, (end - 1u) & ~3u));", k)
	}
	for j := range 4 {
		w.block(fmt.Sprintf("if col + %du < end", j), func() {
			w.line("let values = point(row, col + %du%s);", j, w.arguments(handed, func(k int) string { return fmt.Sprintf("four%d[%d]", k, j) }))
			use(j)
		})
	}
}

// bulk writes a loop that takes a chain of runs of a small kernel at a time, while they lie wholly before
// end. It issues all their loads first and tests no column. The runs are stride apart.
func (w *writer) bulk(use func(), around func(body func())) {
	const runs, smallBody = fuse.MaxChain / 4, 64
	handed := w.handed()
	if !w.isLarge || !isLight(w.Kernel) || w.Cost > smallBody {
		return
	}
	w.block(fmt.Sprintf("while col + %du * stride + 3u < end", runs-1), func() {
		for run := range runs {
			for _, k := range handed {
				w.line("let four%d_%d = quad%[1]d(row, col + %[2]du * stride);", k, run)
			}
		}
		around(func() {
			for n := range 4 * runs {
				w.block("", func() {
					loads := w.arguments(handed, func(k int) string { return fmt.Sprintf("four%d_%d[%d]", k, n/4, n%4) })
					w.line("let values = point(row, col + %du * stride + %du%s);", n/4, n%4, loads)
					use()
				})
			}
		})
		w.line("col += %du * stride;", runs)
	})
}

// repeat writes body n times with `name` counting: written out for a light kernel, so that arrays stay in registers.
func (w *writer) repeat(name string, n int, body func(counter string)) {
	if !isLight(w.Kernel) {
		w.block(fmt.Sprintf("for (var %s = 0u; %[1]s < %du; %[1]s++)", name, n), func() { body(name) })
		return
	}
	for k := range n {
		w.block("", func() { body(fmt.Sprint(k, "u")) })
	}
}
