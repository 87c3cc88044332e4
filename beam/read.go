package flowbeam

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"reflect"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/sdf"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/rtrackers/offsetrange"

	"github.com/millrace-go/millrace/flow"
)

func init() { beam.RegisterDoFn(reflect.TypeFor[cutFn]()) }

// ReadRaw returns the blocks of the files that match a pattern, as filepath.Glob has it. They hold little-endian
// elements and nothing else, and count as one input in the order of their names. The files are checked now, and
// each worker must find them at the same paths.
func ReadRaw[T any](s beam.Scope, pattern string, o Options) (beam.PCollection, error) {
	return transform(s, "ReadRaw", func(s beam.Scope) (beam.PCollection, error) {
		if err := cmp.Or(o.check(), checkElement[T]()); err != nil {
			return beam.PCollection{}, err
		}
		if int64(binary.Size(*new(T))) != sizeOf[T]() {
			const text = "%s has padding or an int, so it has no fixed layout; use blank fields and sized integers"
			return beam.PCollection{}, fmt.Errorf(text, typeName[T]())
		}
		return read[T](s, pattern, o, func(f File) (layout, error) { return rawLayout(f, sizeOf[T](), o.cols()) })
	})
}

// layout says where the elements of a file lie.
type layout struct{ offset, elements, cols int64 }

func rawLayout(f File, elementBytes, cols int64) (layout, error) {
	if err := checkHasNoHeader(f); err != nil {
		return layout{}, fmt.Errorf("%s: %w", f.Path, err)
	}
	if rowBytes := cols * elementBytes; f.Size%rowBytes != 0 {
		const text = "%w: %s has %d bytes, which are no whole rows of %d bytes"
		return layout{}, fmt.Errorf(text, flow.ErrShape, f.Path, f.Size, rowBytes)
	}
	return layout{elements: f.Size / elementBytes, cols: cols}, nil
}

// checkHasNoHeader shows the start of a file to flow.Read, which refuses those of well-known formats.
func checkHasNoHeader(f File) error {
	const startBytes = 64
	contents, err := f.openAt(0)
	if err != nil {
		return err
	}
	defer contents.Close() //nolint:errcheck // it was only read
	_, err = flow.Read[byte](io.LimitReader(contents, startBytes)).Collect(context.Background())
	return err
}

// read makes one block of each file, and leaves it to the workers to cut those.
func read[T any](
	s beam.Scope, pattern string, o Options, layoutOf func(File) (layout, error),
) (beam.PCollection, error) {
	files, err := findFiles(pattern)
	if err != nil {
		return beam.PCollection{}, err
	}
	var wholes []Block
	var first int64
	for _, f := range files {
		l, err := layoutOf(f)
		if err != nil {
			return beam.PCollection{}, err
		}
		if o.Cols = cmp.Or(o.Cols, int(l.cols)); l.cols != o.cols() {
			const text = "%w: the rows of %s have %d elements, not %d"
			return beam.PCollection{}, fmt.Errorf(text, flow.ErrShape, f.Path, l.cols, o.Cols)
		}
		whole := Block{First: first, Len: l.elements, Cols: l.cols, Type: typeName[T](), File: f, Offset: l.offset}
		wholes = append(wholes, whole)
		first += l.elements
	}
	cut := &cutFn{BlockLen: o.blockLen(sizeOf[T](), fileBlockBytes), ElementBytes: sizeOf[T]()}
	return beam.ParDo(s, cut, beam.CreateList(s, wholes)), nil
}

// cutFn is a splittable DoFn that cuts a file into blocks. Its restrictions count blocks, so the cuts, and with
// them the bits of a result, do not depend on how a runner splits it.
type cutFn struct{ BlockLen, ElementBytes int64 }

// blocksInFirstSplit is how many a runner gets in one piece, which it can split further.
const blocksInFirstSplit = 4

func (fn *cutFn) CreateInitialRestriction(whole Block) offsetrange.Restriction {
	blocks := whole.Len / fn.BlockLen
	if whole.Len%fn.BlockLen != 0 {
		blocks++
	}
	return offsetrange.Restriction{End: blocks}
}

func (*cutFn) SplitRestriction(_ Block, r offsetrange.Restriction) []offsetrange.Restriction {
	return r.SizedSplits(blocksInFirstSplit)
}

func (fn *cutFn) RestrictionSize(whole Block, r offsetrange.Restriction) float64 {
	return r.Size() * float64(min(fn.BlockLen, whole.Len)*fn.ElementBytes)
}

func (*cutFn) CreateTracker(r offsetrange.Restriction) *sdf.LockRTracker {
	return sdf.NewLockRTracker(offsetrange.NewTracker(r))
}

func (fn *cutFn) ProcessElement(tracker *sdf.LockRTracker, whole Block, emit func(Block)) {
	for k := tracker.GetRestriction().(offsetrange.Restriction).Start; tracker.TryClaim(k); k++ {
		block, skipped := whole, k*fn.BlockLen
		block.First += skipped
		block.Offset += skipped * fn.ElementBytes
		block.Len = min(fn.BlockLen, whole.Len-skipped)
		emit(block)
	}
}
