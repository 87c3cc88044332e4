package shader

import (
	"fmt"
	"slices"
	"strings"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl/emit"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// declare writes the bindings of launchKernel up to the schedule's own, and the functions of the kernel.
// The schedule may have vectors of its own at the end of the uniforms.
func (w *writer) declare(outputs int, vectors ...string) {
	w.uniforms(slices.Concat(
		numbered("buffer", w.Buffers), numbered("input", len(w.Inputs)), numbered("output", outputs), vectors))
	features := w.device.features()
	features.Halves = w.device.RoundsHalves && w.Body.Has(ir.ToHalf)
	w.usesHalves = features.Halves
	w.line("%s", features.Support())
	if hasDoubles(w.Kernel) {
		w.line("%s", features.DoubleSupport())
	}
	for b := range w.Buffers {
		w.declareBuffer(b)
	}
	if raisesFaults(w.device, w.Kernel) {
		w.declareFaults()
	}
	for n := range outputs {
		w.declareOutput(n)
	}
	if w.readsSums {
		w.declareSums(false)
	}
	for k, in := range w.Inputs {
		if in.Kind != fuse.TermSum && in.Kind != fuse.Held {
			w.declareInput(k)
		}
	}
	w.line("%s", emit.Struct("Values", w.Body.ResultTypes()))
	if w.Stages == nil {
		w.declareBody()
	}
	for n, sink := range w.Sinks {
		if sink.Acc != nil {
			w.declareAccumulator(n, sink)
		}
	}
}

// declareFaults writes raise. Flags can lie in host memory, where not every bus has atomics that read.
func (w *writer) declareFaults() {
	w.storage("faults", "atomic<u32>", true)
	if watchesFaults(w.Kernel) {
		w.line("fn raise(bits: u32) { if bits != 0u { atomicOr(&faults[0], bits); } }")
		return
	}
	w.block("fn raise(bits: u32)", func() {
		w.block("for (var rest = bits; rest != 0u; rest &= rest - 1u)", func() {
			w.line("atomicStore(&faults[firstTrailingBit(rest)], rest & ~(rest - 1u));")
		})
	})
}

// handed returns the inputs that the body is handed as arguments. It reads the others itself.
func (w *writer) handed() (inputs []int) {
	for k, in := range w.Inputs {
		if w.isLoadedAhead(k) || w.isHeld(k) || in.Kind == fuse.TermSum {
			inputs = append(inputs, k)
		}
	}
	return inputs
}

// signature describes a function of a kernel.
type signature struct {
	name    string
	params  []string
	results string // a struct that is declared; if it is empty, the function has its own
	// handed are the inputs that follow params, as in_k. The others are read at place.
	handed []int
	place  string
	param  func(k int) string
}

func (w *writer) handedParam(k int) string { return fmt.Sprintf("in%d: %s", k, w.inputCell(k)) }

func (w *writer) function(f *ir.Func, s signature) {
	w.line("%s", emit.Function(f, emit.Frame{
		Name: s.name, Results: s.results, Param: s.param, Software: w.device.Software,
		Signature: strings.Join(s.params, ", ") + w.arguments(s.handed, w.handedParam),
		Input: func(k int) string {
			if slices.Contains(s.handed, k) {
				return fmt.Sprint("in", k)
			}
			return fmt.Sprintf("input%d(%s)", k, s.place)
		},
		Gather: func(table int, index string) string { return fmt.Sprintf("table%d(%s)", table, index) },
	}))
}

// arguments returns the list that follows row and col in a call, with the expression for each handed input.
func (w *writer) arguments(inputs []int, value func(k int) string) (list string) {
	for _, k := range inputs {
		list += ", " + value(k)
	}
	return list
}

// declareBody writes point, which is handed its loads and sums, and at, which finds them itself.
func (w *writer) declareBody() {
	handed := w.handed()
	w.function(w.Body, signature{
		name: "body", params: []string{"row: u32", "col: u32"}, results: "Values",
		handed: handed, place: "row, col, 0u",
	})
	w.block("fn point(row: u32, col: u32"+w.arguments(handed, w.handedParam)+") -> Values", func() {
		if watchesFaults(w.Kernel) {
			w.line("if atomicLoad(&faults[0]) != 0u { return Values(); }")
		}
		arguments := w.arguments(handed, func(k int) string { return fmt.Sprint("in", k) })
		w.line("let values = body(row, col%s);", arguments)
		if w.Faults {
			w.line("raise(%s);", member("values", len(w.Body.Results)-1))
		}
		w.line("return values;")
	})
	if w.Term != nil {
		w.declareTerm()
	}
	w.block("fn at(row: u32, col: u32) -> Values", func() {
		if w.readsSums {
			w.line("let sums = Terms(%s);", listOf(len(w.Term.Results), func(n int) string {
				return fmt.Sprintf("stored_sums[sum_at(row, col) + %du]", n)
			}))
		} else if w.Term != nil {
			w.line("let sums = sum_terms(row, col);")
		}
		w.line("return point(row, col%s);", w.arguments(handed, func(k int) string {
			if w.Inputs[k].Kind == fuse.TermSum {
				return member("sums", w.Inputs[k].From)
			}
			return fmt.Sprintf("input%d(row, col, 0u)", k)
		}))
	})
}

func stateType(n int) string { return fmt.Sprint("State", n) }

// declareAccumulator writes State_n, start_n, step_n, merge_n and perhaps finish_n.
func (w *writer) declareAccumulator(n int, sink fuse.Sink) {
	acc, state := sink.Acc, stateType(n)
	types := acc.State()
	w.line("%s", emit.Struct(state, types))
	w.line("fn start%d() -> %s { return %[2]s(%s); }", n, state, listOf(len(types), func(k int) string {
		switch bits := acc.Identity[k]; {
		case types[k] == ir.Double:
			return emit.Constant(ir.Double, bits)
		case bits != 0: // it may be a float that compilers take no constant to be
			return fmt.Sprintf("%#xu ^ zero()", bits)
		}
		return "0u"
	}))
	function := func(f *ir.Func, name, results string, b item, params ...string) {
		w.function(f, signature{
			name: fmt.Sprint(name, n), params: params, results: results, place: "0u, 0u, 0u",
			param: func(k int) string {
				if k < len(types) {
					return member("a", k)
				}
				return b(k - len(types))
			},
		})
	}
	function(acc.Step, "step", state, results(sink.Values), "a: "+state, "values: Values")
	function(acc.Merge, "merge", state, members("b"), "a: "+state, "b: "+state)
	if acc.Finish != nil {
		function(acc.Finish, "finish", "", nil, "a: "+state)
	}
}
