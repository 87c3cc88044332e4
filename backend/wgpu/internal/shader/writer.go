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

// include writes files of the wgsl directory. There, $NAME stands for a field of the variant, and
// a line `EACH(k, n) { ... }` is written out for each k below n, so that arrays stay in registers.
func (w *writer) include(names ...string) {
	fields := strings.NewReplacer(
		"$TALLY_KIND", fmt.Sprint(w.tallyKind, "u"),
		"$KEYS_PER_THREAD", fmt.Sprint(w.keysPerThread, "u"),
		"$READS_ORDER", fmt.Sprint(w.readsOrder),
		"$WRITES_KEYS", fmt.Sprint(w.writesKeys),
		"$WRITES_ORDER", fmt.Sprint(w.writesOrder),
	)
	for _, name := range names {
		text, _ := files.ReadFile("wgsl/" + name + ".wgsl")
		w.line("%s", eachLine.ReplaceAllStringFunc(fields.Replace(string(text)), unroll))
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

// storage declares the next binding.
func (w *writer) storage(name, element string, writes bool) {
	w.bindings++
	access := "read"
	if writes {
		access = "read_write"
	}
	w.line("@group(0) @binding(%d) var<storage, %s> %s: array<%s>;", w.bindings, access, name, element)
}

func (w *writer) main(body func()) {
	w.line("@compute @workgroup_size(%d)", w.groupSize())
	const params = "@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32"
	w.block("fn "+EntryPoint+"("+params+")", func() {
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

// wordArray is spelt out wherever it is used: naga 0.19 makes an alias of it a type of its own, so that
// its SPIR-V is invalid and its Metal does not compile.
func wordArray(n int) string { return fmt.Sprintf("array<u32, %d>", n) }

func (w *writer) valuesType() string     { return wordArray(len(w.Body.Results)) }
func (w *writer) stateType(n int) string { return wordArray(len(w.Sinks[n].Acc.Identity)) }

func (w *writer) loadsVectors(input int) bool { return w.vectorLoads>>input&1 != 0 }
func (w *writer) storesVectors(sink int) bool { return w.vectorStores>>sink&1 != 0 }

// word returns the expression for a word of a binding, whichever its element type.
func word(name string, isVectors bool, at string) string {
	if isVectors {
		return fmt.Sprintf("%s[(%s) >> 2u][(%[2]s) & 3u]", name, at)
	}
	return fmt.Sprintf("%s[%s]", name, at)
}

func element(isVectors bool) string {
	if isVectors {
		return "vec4u"
	}
	return "u32"
}

// vectorOf returns the expression for a vector of four words.
func vectorOf(component func(j int) string) string {
	return fmt.Sprintf("vec4u(%s, %s, %s, %s)", component(0), component(1), component(2), component(3))
}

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
			loads := w.arguments(handed, func(k int) string { return fmt.Sprintf("four%d[%d]", k, j) })
			w.line("let values = point(row, col + %du%s);", j, loads)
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
					load := func(k int) string { return fmt.Sprintf("four%d_%d[%d]", k, n/4, n%4) }
					w.line("let values = point(row, col + %du * stride + %du%s);", n/4, n%4, w.arguments(handed, load))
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
