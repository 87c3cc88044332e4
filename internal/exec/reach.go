package exec

import (
	"cmp"
	"slices"

	"github.com/millrace-go/millrace/fuse"
)

// reach is the units of a buffer that a window touches: span of them from start.
type reach struct {
	start, span int
	// unit is the bytes in one. For a table and for an output it is a word.
	unit int
	// If all touch in the same steps, they touch width units at each point of the axes.
	width int
	axes  [3]axis
}

// words returns those that some units lie in.
func (r *reach) words(start, units int) (first, count int) {
	first = start * r.unit / 4
	return first, wordsFor((start+units)*r.unit) - first
}

// length returns what some units count against the longest view, in which both words and addresses must fit.
func (r *reach) length(units int) int {
	if r.unit < 4 {
		return units + 1 // which may start within a word
	}
	return units * r.unit / 4
}

type axis struct{ len, stride int }

// origin returns the address of a at the first point of b.
func origin(a *fuse.Access[int], b *box) int {
	return a.Offset + a.Row*b[rows].start + a.Col*b[cols].start + a.Depth*b[depth].start
}

// set works in place, as do its callers. Copying what has just been written stalls the processor.
func (r *reach) set(start, width int, row, col, deep axis) {
	r.axes[rows], r.axes[cols], r.axes[depth] = row, col, deep
	r.start, r.width, r.span = start, width, width+row.extent()+col.extent()+deep.extent()
}

// extent is the distance from the first point to the last.
func (a axis) extent() int { return a.stride * (a.len - 1) }

// measureReads sets r.reads for a window over b.
func (r *kernelRunner) measureReads(b *box) {
	p := &r.pass
	resize(&r.reads, len(p.Reads))
	for k := range p.Reads {
		r.reads[k].set(p.Reads[k].Offset, p.Reads[k].Words, axis{}, axis{}, axis{})
		r.reads[k].unit = 4
	}
	var further reach
	reached := b[cols].len + p.Beyond()
	for k := range p.Inputs {
		in, a := &p.Kernel.Inputs[k], &p.Inputs[k]
		if in.Kind != fuse.Load {
			continue
		}
		all := &r.reads[in.From]
		load := all
		all.unit = p.Kernel.Units[in.From]
		if all.span > 0 {
			load = &further
		}
		load.set(origin(a, b), 1, axis{b[rows].len, a.Row}, axis{reached, a.Col}, axis{b[depth].len, a.Depth})
		if load != all {
			all.add(load)
		}
	}
}

func (r *reach) add(more *reach) {
	start := min(r.start, more.start)
	span := max(r.start+r.span, more.start+more.span) - start
	if r.axes == more.axes {
		r.width += span - r.span
	} else {
		r.width, r.axes = span, [3]axis{}
	}
	r.start, r.span = start, span
}

// measureWrites sets r.writes for a window over b.
func (r *kernelRunner) measureWrites(b *box) {
	p := &r.pass
	resize(&r.writes, len(p.Writes))
	for n := range p.Writes {
		r.measureItems(&r.writes[n], b, &p.Writes[n], &p.Kernel.Sinks[n])
	}
}

// measureItems sets items to those of a sink in a window over b. Its axes are the rows and the depth's leaves.
func (r *kernelRunner) measureItems(items *reach, b *box, w *fuse.Write[int], sink *fuse.Sink) {
	p, leaves := &r.pass, 1
	switch sink.Span {
	case fuse.OncePerRow:
		b = &box{rows: {len: 1}, cols: b[rows]}
	case fuse.Joined:
		b = &box{rows: {len: 1}, cols: {b[rows].start * p.Cols, b[rows].len * p.Cols}}
	case fuse.AcrossRows:
		b = &box{rows: b[cols], cols: b[rows]}
	}
	start := w.Offset + b[rows].start*w.Row
	if !sink.WritesTrail { // which each window writes anew
		start += p.WordsFor(sink, b[cols].start)
	}
	if p.Depth > 0 {
		start += b[depth].start / p.DepthLeaf * w.Depth
		leaves = (b[depth].len + p.DepthLeaf - 1) / p.DepthLeaf
	}
	items.set(start, p.WordsFor(sink, b[cols].len), axis{b[rows].len, w.Row}, axis{len: 1}, axis{leaves, w.Depth})
}

// dense is the number of words in an output.
func (r *reach) dense() int { return r.width * r.axes[rows].len * r.axes[depth].len }

// packing is a reach without its wide gaps: runs of adjacent units, one after another.
type packing struct {
	run, units int
	strides    [3]int  // along each axis, once packed
	outer      [3]axis // that repeat the run, innermost first, with their strides before packing
}

// packing keeps gaps that at most double the size or take a line of the cache, since copying those is cheaper than
// skipping them.
func (r *reach) packing() packing {
	const lineBytes = 64
	return r.pack(func(run int) int { return max(run, lineBytes/r.unit) })
}

// tight is the packing without any gap.
func (r *reach) tight() packing { return r.pack(func(int) int { return 0 }) }

func (r *reach) pack(widestGap func(run int) int) packing {
	order := [3]int{rows, cols, depth}
	slices.SortFunc(order[:], func(a, b int) int { return cmp.Compare(r.axes[a].stride, r.axes[b].stride) })
	p := packing{run: r.width, units: r.width, outer: [3]axis{{len: 1}, {len: 1}, {len: 1}}}
	for k, which := range order {
		a := r.axes[which]
		switch {
		case a.len <= 1 || a.stride == 0:
			p.strides[which] = min(a.stride, p.units)
		case p.units == p.run && a.stride <= p.run+widestGap(p.run):
			p.strides[which] = a.stride
			p.run += a.stride * (a.len - 1)
			p.units = p.run
		default:
			p.strides[which], p.outer[k] = p.units, a
			p.units *= a.len
		}
	}
	return p
}

// runs calls visit with where each run lies once packed, and where it lay before.
func (p packing) runs(start int, visit func(packed, unpacked int) error) error {
	packed := 0
	for c := range p.outer[2].len {
		for b := range p.outer[1].len {
			for a := range p.outer[0].len {
				if err := visit(packed, start+a*p.outer[0].stride+b*p.outer[1].stride+c*p.outer[2].stride); err != nil {
					return err
				}
				packed += p.run
			}
		}
	}
	return nil
}
