package fake

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/fuse"
)

// The rules of backend.Queue and backend.Window. Each check returns the first that is broken.

// checkView allows an ordinary buffer, and one from AllocToFetch that is in the given state.
func (d *Device) checkView(v backend.View, allowed state) error {
	b, ok := v.Buffer.(*buffer)
	switch {
	case !ok || b.device != d:
		return errors.New("a buffer is not one of this device")
	case b.words == nil:
		return errors.New("a buffer is used after it was freed")
	case v.Len < 1 || v.Offset < 0 || v.Offset+v.Len > len(b.words):
		return fmt.Errorf("a view has %d words from %d on, and its buffer has %d", v.Len, v.Offset, len(b.words))
	case b.state != ordinary && (b.state != allowed || v.Len < len(b.words)):
		return errors.New("a buffer from AllocToFetch is for one Store or Fold and then one Fetch, both whole")
	}
	return nil
}

func (d *Device) checkCopy(dst, src backend.View) error {
	if dst.Buffer == src.Buffer {
		return errors.New("both views lie in one buffer")
	}
	return cmp.Or(checkLengths(dst.Len, src.Len), d.checkView(dst, ordinary), d.checkView(src, ordinary))
}

func checkLengths(dst, src int) error {
	if dst != src {
		return fmt.Errorf("%d words go to a place for %d", src, dst)
	}
	return nil
}

func (d *Device) checkWindow(k *fuse.Kernel, w *backend.Window) error {
	if err := d.checkDomain(k, w); err != nil {
		return err
	}
	if err := cmp.Or(d.checkBindings(k, w), checkLoads(k, w), checkWrites(k, w)); err != nil {
		return err
	}
	return checkContraction(k, w)
}

func (d *Device) checkDomain(k *fuse.Kernel, w *backend.Window) error {
	kind := k.Kind()
	switch {
	case min(w.Rows, w.Cols, w.Leaf) < 1 || (w.Depth > 0) != (k.Term != nil):
		return fmt.Errorf("the window is %d × %d × %d, with a leaf of %d", w.Rows, w.Cols, w.Depth, w.Leaf)
	case len(w.Views) != k.Buffers || len(w.Accesses) != len(k.Inputs) || len(w.Outputs) != len(k.Sinks):
		return errors.New("the window does not have a view, an access and an output for each of the kernel's")
	case (k.Sinks[0].Trail > 0 || kind == fuse.Compact) && w.Rows > 1:
		return fmt.Errorf("a %v has %d rows", kind, w.Rows)
	case (kind == fuse.Compact || kind == fuse.Sort) && w.Rows*w.Cols > d.limits.ViewWords:
		return fmt.Errorf("a %v has %d points, and the limit is %d", kind, w.Rows*w.Cols, d.limits.ViewWords)
	case kind == fuse.Sort && w.Cols != w.RowCols:
		return errors.New("a sort has a part of a row")
	case k.Sinks[0].Span == fuse.Joined && w.Cols != w.RowCols:
		return errors.New("parts of rows are joined")
	case k.Stages != nil && (w.Cols != w.RowCols || w.RowLeaf < 1):
		return errors.New("stages have a part of a row, or no leaf across the rows")
	}
	return nil
}

func (d *Device) checkBindings(k *fuse.Kernel, w *backend.Window) error {
	reads := slices.Clone(w.Views)
	if k.IsCarried() {
		reads = append(reads, w.Carries.View)
	}
	writes, allowed := writtenViews(k, w), ordinary
	if kind := k.Kind(); kind == fuse.Store || kind == fuse.Fold {
		allowed = awaitsKernel
	}
	if bindings := len(reads) + len(writes); bindings > d.limits.Buffers {
		return fmt.Errorf("the kernel has %d buffers, and the limit is %d", bindings, d.limits.Buffers)
	}
	for _, read := range reads {
		if err := d.checkBinding(read, ordinary); err != nil {
			return err
		}
	}
	for _, write := range writes {
		if slices.ContainsFunc(reads, func(read backend.View) bool { return read.Buffer == write.Buffer }) {
			return errors.New("an output shares a buffer with an input")
		}
		if err := d.checkBinding(write, allowed); err != nil {
			return err
		}
	}
	return nil
}

func writtenViews(k *fuse.Kernel, w *backend.Window) (views []backend.View) {
	for _, out := range w.Outputs {
		views = append(views, out.View)
	}
	if k.Kind() == fuse.Compact {
		views = append(views, w.Count)
	}
	return views
}

func (d *Device) checkBinding(v backend.View, allowed state) error {
	if v.Len > d.limits.ViewWords {
		return fmt.Errorf("a view has %d words, and the limit is %d", v.Len, d.limits.ViewWords)
	}
	return d.checkView(v, allowed)
}

func checkLoads(k *fuse.Kernel, w *backend.Window) error {
	beyond := (&fuse.Bound{Kernel: k, Items: w.Items}).Beyond()
	for n, in := range k.Inputs {
		a := w.Accesses[n]
		last := int(a.Offset) + int(a.Row)*(w.Rows-1) + int(a.Col)*(w.Cols-1+beyond) + int(a.Depth)*max(w.Depth-1, 0)
		switch {
		case in.Kind != fuse.Load:
		case (last+1)*k.Units[in.From] > 4*w.Views[in.From].Len:
			return fmt.Errorf("a load reaches unit %d of a view of %d words", last, w.Views[in.From].Len)
		case k.Units[in.From] == 8 && w.Views[in.From].Offset%2 != 0:
			return errors.New("a view of doubles starts at an odd word")
		case !fits(a.Row, in.Row, w.Rows) || !fits(a.Col, in.Col, w.Cols) || !fits(a.Depth, in.Depth, w.Depth):
			return fmt.Errorf("a load has the steps %+v, and the kernel was made for %+v", a, in)
		}
	}
	return nil
}

// fits reports whether a step along an axis of some length is one of its class.
func fits(step uint32, class fuse.Stride, length int) bool {
	return length <= 1 || class == fuse.Strided || class == fuse.Still && step == 0 || class == fuse.Unit && step == 1
}

func checkWrites(k *fuse.Kernel, w *backend.Window) error {
	pass := fuse.Bound{Leaf: w.Leaf, Items: w.Items, Depth: w.Depth, DepthLeaf: w.DepthLeaf, RowLeaf: w.RowLeaf}
	for n, out := range w.Outputs {
		rows, cols := k.Sinks[n].Span.Extent(w.Rows, w.Cols)
		rowWords := pass.WordsFor(&k.Sinks[n], cols)
		if end := out.Row*(rows-1) + out.Depth*(pass.DepthLeaves()-1) + rowWords; end > out.Len {
			return fmt.Errorf("a %v writes %d words to a view of %d", k.Sinks[n].Kind, end, out.Len)
		}
	}
	return nil
}
