package exec

import (
	"cmp"
	"slices"
	"unsafe"
)

// span is the host memory of an input, or of the destination of an output.
type span struct {
	start, end uintptr
	output     int
}

func appendSpan(spans []span, data []byte, output int) []span {
	if len(data) == 0 {
		return spans
	}
	start := uintptr(unsafe.Pointer(&data[0]))
	return append(spans, span{start, start + uintptr(len(data)), output})
}

// findAliases notes the destinations that must not be written before the run has succeeded.
func (f *frame) findAliases() {
	resize(&f.isAliased, len(f.outputs))
	spans, hasStreams := f.spans[:0], f.hasStreams()
	for k := range f.outputs {
		f.isAliased[k] = false
		if memory := f.outputs[k].Memory; !f.outputs[k].IsValue {
			spans = appendSpan(spans, memory[:cap(memory)], k)
			f.isAliased[k] = hasStreams // whose chunks can lie anywhere
		}
	}
	if len(spans) == 0 {
		return
	}
	for k := range f.program.Inputs {
		spans = appendSpan(spans, f.inputMemory(&f.program.Inputs[k]), noOutput)
	}
	f.spans = spans

	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var furthest span
	for _, s := range spans {
		for _, output := range [2]int{s.output, furthest.output} {
			if s.start < furthest.end && output != noOutput {
				f.isAliased[output] = true
			}
		}
		if s.end > furthest.end {
			furthest = s
		}
	}
}
