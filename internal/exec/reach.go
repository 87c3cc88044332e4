package exec

import (
	"cmp"
	"slices"

	"github.com/millrace-go/millrace/fuse"
)

// reach is the words of a buffer that a window touches: span of them from start.
type reach struct {
	start, span int
	// If all touch in the same steps, they touch width words at each point of the axes.
	width int
	axes  [3]axis
}

type axis struct{ len, stride int }

func strides(a fuse.Access[int]) [3]int { return [3]int{a.Row, a.Col, a.Depth} }

// origin returns the address of a at the first point of b.
func origin(a fuse.Access[int], b box) int {
	return a.Offset + a.Row*b[rows].start + a.Col*b[cols].start + a.Depth*b[depth].start
}

func newReach(start, width int, steps [3]int, lens [3]int) reach {
	r := reach{start: start, span: width, width: width}
	for k, stride := range steps {
		r.axes[k] = axis{lens[k], stride}
		r.span += stride * (lens[k] - 1)
	}
	return r
}

// measure sets r.reads for a window over b.
func (r *kernelRunner) measure(b box) {
	p := &r.pass
	r.reads = r.reads[:0]
	for _, read := range p.Reads {
		r.reads = append(r.reads, reach{start: read.Offset, span: read.Words, width: read.Words})
	}
	for k, in := range p.Kernel.Inputs {
		if in.Kind == fuse.Load {
			a := p.Inputs[k]
			r.reads[in.From].add(newReach(origin(a, b), 1, strides(a), [3]int{b[rows].len, b[cols].len, b[depth].len}))
		}
	}
}

func (r *reach) add(more reach) {
	if r.span == 0 {
		*r = more
		return
	}
	start := min(r.start, more.start)
	span := max(r.start+r.span, more.start+more.span) - start
	if r.axes == more.axes {
		r.width += span - r.span
	} else {
		r.width, r.axes = span, [3]axis{}
	}
	r.start, r.span = start, span
}

// outputOf returns what sink n writes in a window over b. Its axes are the rows and the depth's leaves.
func (r *kernelRunner) outputOf(b box, n int) reach {
	p := &r.pass
	return r.itemsOf(b, p.Writes[n], p.Kernel.Sinks[n].Kind, p.Kernel.Sinks[n].Words)
}

func (r *kernelRunner) itemsOf(b box, w fuse.Write[int], kind fuse.SinkKind, words int) reach {
	p, leaf := &r.pass, max(r.pass.DepthLeaf, 1)
	start := w.Offset + b[rows].start*w.Row + b[depth].start/leaf*w.Depth + p.ItemsFor(kind, b[cols].start)*words
	width := p.ItemsFor(kind, b[cols].len) * words
	return newReach(start, width, [3]int{w.Row, 0, w.Depth}, [3]int{b[rows].len, 1, (b[depth].len + leaf - 1) / leaf})
}

// dense is the number of words in an output.
func (r reach) dense() int { return r.width * r.axes[rows].len * r.axes[depth].len }

// packing is a reach without its wide gaps: runs of adjacent words, one after another.
type packing struct {
	run, words int
	strides    [3]int  // along each axis, once packed
	outer      [3]axis // that repeat the run, innermost first, with their strides before packing
}

// packing keeps gaps that at most double the size, since copying those is cheaper than skipping them.
func (r reach) packing() packing { return r.pack(2) }

func (r reach) pack(slack int) packing {
	order := [3]int{rows, cols, depth}
	slices.SortFunc(order[:], func(a, b int) int { return cmp.Compare(r.axes[a].stride, r.axes[b].stride) })
	p := packing{run: r.width, words: r.width, outer: [3]axis{{len: 1}, {len: 1}, {len: 1}}}
	for k, which := range order {
		a := r.axes[which]
		switch {
		case a.len <= 1 || a.stride == 0:
			p.strides[which] = min(a.stride, p.words)
		case p.words == p.run && a.stride <= slack*p.run:
			p.strides[which] = a.stride
			p.run += a.stride * (a.len - 1)
			p.words = p.run
		default:
			p.strides[which], p.outer[k] = p.words, a
			p.words *= a.len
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
