package exec

import (
	"cmp"
	"slices"
	"unsafe"
)

// region is the host memory of an input, or of the destination of an output.
type region struct {
	start, end uintptr
	output     int
}

func appendRegion(regions []region, data []byte, output int) []region {
	if len(data) == 0 {
		return regions
	}
	start := uintptr(unsafe.Pointer(&data[0]))
	return append(regions, region{start, start + uintptr(len(data)), output})
}

// findAliases notes the destinations that must not be written before the run has succeeded.
func (f *frame) findAliases() {
	resize(&f.isAliased, len(f.outputs))
	regions, hasStreams := f.regions[:0], f.hasStreams()
	for k := range f.outputs {
		f.isAliased[k] = false
		if memory := f.outputs[k].Memory; !f.outputs[k].IsValue {
			regions = appendRegion(regions, memory[:cap(memory)], k)
			f.isAliased[k] = hasStreams // whose chunks can lie anywhere
		}
	}
	if len(regions) == 0 {
		return
	}
	for k := range f.program.Inputs {
		regions = appendRegion(regions, f.inputMemory(&f.program.Inputs[k]), noOutput)
	}
	f.regions = regions

	slices.SortFunc(regions, func(a, b region) int { return cmp.Compare(a.start, b.start) })
	var furthest region
	for _, s := range regions {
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
