package exec

import (
	"cmp"
	"slices"
	"unsafe"
)

// span is the host memory behind a buffer of the plan.
type span struct {
	start, end uintptr
	buffer     int
}

func spanOf[T any](data []T, buffer int) span {
	start := uintptr(unsafe.Pointer(unsafe.SliceData(data)))
	return span{start, start + uintptr(len(data))*unsafe.Sizeof(data[0]), buffer}
}

// overlapping returns the buffers whose host memory is also that of a source or of another result.
func (r *run) overlapping() (shared map[int]bool) {
	spans := make([]span, 0, 8)
	for k := range r.stores {
		s := &r.stores[k]
		if s.want != nil {
			spans = append(spans, spanOf(s.want.Words[:cap(s.want.Words)], k))
		} else if leaf := r.plan.Buffers[k].Leaf; leaf >= 0 {
			if filler, ok := r.leaves[leaf].Data().(*Filler); ok {
				spans = append(spans, spanOf(filler.From, k))
			}
			spans = append(spans, spanOf(s.host, k))
		}
	}
	spans = slices.DeleteFunc(spans, func(s span) bool { return s.start == s.end })
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var furthest span
	for _, s := range spans {
		if s.start < furthest.end {
			if shared == nil {
				shared = map[int]bool{}
			}
			shared[s.buffer], shared[furthest.buffer] = true, true
		}
		if s.end > furthest.end {
			furthest = s
		}
	}
	return shared
}
