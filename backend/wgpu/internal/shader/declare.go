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
func (w *writer) declare(outputs int) {
	w.uniforms(slices.Concat(
		numbered("buffer", w.Buffers), numbered("input", len(w.Inputs)), numbered("output", outputs)))
	w.line("%s", emit.Support)
	for b := range w.Buffers {
		isVectors := false
		for k, in := range w.Inputs {
			isVectors = isVectors || w.loadsVectors(k) && in.From == b
		}
		name := fmt.Sprint("buffer", b)
		w.storage(name, element(isVectors), false)
		w.line("fn read%d(at: u32) -> u32 { return %s; }", b, word(name, isVectors, "at"))
		w.line("fn table%d(index: u32) -> u32 { return read%[1]d(u.buffer%[1]d.x + min(index, u.buffer%[1]d.y)); }", b)
	}
	if raisesFaults(w.device, w.Kernel) {
		w.storage("faults", "atomic<u32>", true)
		w.line("fn raise(bits: u32) { if bits != 0u { atomicOr(&faults[0], bits); } }")
	}
	for n := range outputs {
		name := fmt.Sprint("output", n)
		w.storage(name, element(w.storesVectors(n)), true)
		w.line("fn write%d(at: u32, value: u32) { %s = value; }", n, word(name, w.storesVectors(n), "at"))
		w.line("fn row%d(row: u32) -> u32 { return u.output%[1]d.x + row * u.output%[1]d.y; }", n)
	}
	w.declareInputs()
	w.declareBody()
	for n, sink := range w.Sinks {
		if sink.Acc != nil {
			w.declareAccumulator(n, sink)
		}
	}
}

// declareInputs writes input_k(row, col, depth), and quad_k(row, col) for four adjacent columns of a load.
func (w *writer) declareInputs() {
	for k, in := range w.Inputs {
		if in.Kind == fuse.TermSum {
			continue
		}
		address := fmt.Sprintf("u.input%d.x", k)
		for axis, stride := range []fuse.Stride{in.Row, in.Col, in.Depth} {
			switch name := []string{"row", "col", "depth"}[axis]; stride {
			case fuse.Unit:
				address += " + " + name
			case fuse.Strided:
				address += fmt.Sprintf(" + %s * u.input%d[%d]", name, k, axis+1)
			}
		}
		value := address
		if in.Kind == fuse.Load {
			value = fmt.Sprintf("read%d(%s)", in.From, address)
		}
		w.line("fn input%d(row: u32, col: u32, depth: u32) -> u32 { return %s; }", k, value)
		vector := fmt.Sprintf("buffer%d[(%s) >> 2u]", in.From, address)
		if w.loadsVectors(k) && w.Term != nil {
			w.line("fn vector%d(row: u32, col: u32, depth: u32) -> vec4u { return %s; }", k, vector)
		}
		switch {
		case !w.isQuad(k):
		case w.loadsVectors(k):
			w.line("fn quad%d(row: u32, col: u32) -> vec4u { return %s; }", k, vector)
		default:
			w.block(fmt.Sprintf("fn quad%d(row: u32, col: u32) -> vec4u", k), func() {
				w.line("let cols = min(col + vec4u(0, 1, 2, 3), vec4u(u.cols - 1u));")
				w.line("return %s;", vectorOf(func(j int) string {
					return fmt.Sprintf("input%d(row, cols[%d], 0u)", k, j)
				}))
			})
		}
	}
}

// isQuad reports whether an input is loaded for four columns before any is computed.
func (w *writer) isQuad(k int) bool {
	return isLight(w.Kernel) && w.Inputs[k].Kind == fuse.Load && w.Inputs[k].Col != fuse.Still
}

// handed returns the inputs that the body is handed as arguments. It reads the others itself.
func (w *writer) handed() (inputs []int) {
	for k, in := range w.Inputs {
		if w.isQuad(k) || in.Kind == fuse.TermSum {
			inputs = append(inputs, k)
		}
	}
	return inputs
}

// function writes f, which is handed some inputs as in_k. The others it reads at the given place.
func (w *writer) function(
	f *ir.Func, name string, params []string, handed []int, place string, param func(k int) string,
) {
	for _, k := range handed {
		params = append(params, fmt.Sprintf("in%d: u32", k))
	}
	w.line("%s", emit.Function(f, emit.Frame{
		Name: name, Signature: strings.Join(params, ", "), Param: param, Software: w.device.Software,
		Input: func(k int) string {
			if slices.Contains(handed, k) {
				return fmt.Sprint("in", k)
			}
			return fmt.Sprintf("input%d(%s)", k, place)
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
	w.function(w.Body, "body", []string{"row: u32", "col: u32"}, handed, "row, col, 0u", nil)
	params := w.arguments(handed, func(k int) string { return fmt.Sprintf("in%d: u32", k) })
	w.block("fn point(row: u32, col: u32"+params+") -> "+w.valuesType(), func() {
		if w.Faults && w.Turns >= ir.MaxTurns {
			// One loop that does not end is enough.
			w.line("if atomicLoad(&faults[0]) != 0u { return %s(); }", w.valuesType())
		}
		arguments := w.arguments(handed, func(k int) string { return fmt.Sprint("in", k) })
		w.line("let values = body(row, col%s);", arguments)
		if w.Faults {
			w.line("raise(values[%d]);", len(w.Body.Results)-1)
		}
		w.line("return values;")
	})
	if w.Term != nil {
		w.declareTerm()
	}
	w.block("fn at(row: u32, col: u32) -> "+w.valuesType(), func() {
		if w.Term != nil {
			w.line("let sums = sum_terms(row, col);")
		}
		w.line("return point(row, col%s);", w.arguments(handed, func(k int) string {
			if w.Inputs[k].Kind == fuse.TermSum {
				return fmt.Sprintf("sums[%d]", w.Inputs[k].From)
			}
			return fmt.Sprintf("input%d(row, col, 0u)", k)
		}))
	})
}

// declareAccumulator writes start_n, step_n, merge_n and perhaps finish_n.
func (w *writer) declareAccumulator(n int, sink fuse.Sink) {
	size, state := len(sink.Acc.Identity), w.stateType(n)
	var identity []string
	for _, bits := range sink.Acc.Identity {
		word := fmt.Sprintf("%#xu", bits)
		if bits != 0 { // it may be a float that compilers take no constant to be
			word += " ^ zero()"
		}
		identity = append(identity, word)
	}
	w.line("fn start%d() -> %s { return %[2]s(%s); }", n, state, strings.Join(identity, ", "))
	params := func(second func(k int) int) func(k int) string {
		return func(k int) string {
			if k < size {
				return fmt.Sprintf("a[%d]", k)
			}
			return fmt.Sprintf("b[%d]", second(k-size))
		}
	}
	const nowhere = "0u, 0u, 0u"
	w.function(sink.Acc.Step, fmt.Sprint("step", n), []string{"a: " + state, "b: " + w.valuesType()}, nil, nowhere,
		params(func(k int) int { return sink.Values[k] }))
	w.function(sink.Acc.Merge, fmt.Sprint("merge", n), []string{"a: " + state, "b: " + state}, nil, nowhere,
		params(func(k int) int { return k }))
	if sink.Acc.Finish != nil {
		w.function(sink.Acc.Finish, fmt.Sprint("finish", n), []string{"a: " + state}, nil, nowhere, params(nil))
	}
}
