package shader

import (
	"embed"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl/emit"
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
	// usesLanes says that the program has operations of subgroups.
	usesLanes bool
	// usesHalves says that it converts to f16, and usesMatrices that it has cooperative matrices of those.
	usesHalves, usesMatrices bool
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
		"$BAND", fmt.Sprint(w.band, "u"),
		"$TALLY_CELL", emit.Cell(w.tallyKind.cell()),
		"$SUM", tallyKinds[w.tallyKind].sum,
		"$ITEM_WORDS", fmt.Sprint(w.bestWords, "u"),
		"$ITEM", w.bestType(),
		"$COLUMN_WORD", fmt.Sprint(w.columnWord, "u"),
		"$WRITTEN_WORDS", fmt.Sprint(w.writtenWords, "u"),
		"$ROOM", fmt.Sprint(w.bestRoom, "u"),
		"$KEYS_PER_THREAD", fmt.Sprint(w.keysPerThread, "u"),
		"$DIGIT_BITS", fmt.Sprint(w.digitBits, "u"),
		"$SORT_ROOM", fmt.Sprint(w.sortRoom(), "u"),
		"$DIGITS", fmt.Sprint(1<<w.digitBits, "u"),
		"$IS_LARGE", fmt.Sprint(w.isLarge),
		"$HAS_STARTS", fmt.Sprint(w.hasStarts),
		"$ROUNDS", fmt.Sprint(w.rounds, "u"),
		"$SUBGROUPS", fmt.Sprint(threads/w.device.lanes(), "u"),
		"$FROM", fmt.Sprint(w.from, "u"),
		"$MATRIX_SIZE", fmt.Sprint(w.device.MatrixSize, "u"),
		"$KEPT_SCORES", fmt.Sprint(w.scoreShape.kept, "u"),
		"$PIECES", fmt.Sprint(w.pieces, "u"),
		"$TO", fmt.Sprint(w.to, "u"),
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
	thread := "@builtin(local_invocation_index) thread: u32"
	if w.usesLanes {
		thread = "@builtin(subgroup_id) subgroup: u32, @builtin(subgroup_invocation_id) lane: u32"
	}
	w.block("fn "+EntryPoint+"(@builtin(workgroup_id) id: vec3u, "+thread+")", func() {
		if w.usesLanes { // nothing promises that subgroups follow the local index
			w.line("let thread = subgroup * %du + lane;", w.device.SubgroupSize)
		}
		w.line("let group = id.y * u.groups_per_layer + id.x;\nif group >= u.groups { return; }")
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

func (w *writer) loadsVectors(input int) bool { return w.vectorLoads>>input&1 != 0 }
func (w *writer) storesVectors(sink int) bool { return w.vectorStores>>sink&1 != 0 }
