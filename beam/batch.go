package flowbeam

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/millrace-go/millrace/flow"
)

func init() {
	beam.RegisterDoFn(reflect.TypeFor[batchFn]())
	beam.RegisterDoFn(reflect.TypeFor[placeFn]())
}

// Batch gathers a PCollection of T into blocks. With Cols in the options it takes one of []T instead, each a row of
// that length. The input must be bounded, and have no windows.
//
// The positions run from 0 without a gap. They follow each other within a bundle, and the bundles come in any
// order, so indices, the rounding of sums and ops that do not commute can differ between runs.
func Batch[T any](s beam.Scope, elements beam.PCollection, o Options) (beam.PCollection, error) {
	return transform(s, "Batch", func(s beam.Scope) (beam.PCollection, error) {
		input := reflect.TypeFor[T]()
		if o.Cols > 0 {
			input = reflect.SliceOf(input)
		}
		if err := cmp.Or(o.check(), checkElement[T](), checkHolds(elements, input)); err != nil {
			return beam.PCollection{}, err
		}
		if !isOneWhole(elements) {
			return beam.PCollection{}, errors.New("its input has windows or triggers; make blocks with NewBlock")
		}
		batch := &batchFn{Type: typeName[T](), Cols: o.Cols, BlockLen: o.blockLen(sizeOf[T](), batchBlockBytes)}
		blocks, bundles := beam.ParDo2(s, batch, elements)
		// No bundle can know a free range of positions by itself, and random ones in 63 bits would meet in a
		// large job. So the blocks wait until all bundles have been counted.
		return beam.ParDo(s, &placeFn{}, blocks, beam.SideInput{Input: bundles}), nil
	})
}

// bundle is the number of elements that one has had, with a name of 128 random bits.
type bundle struct {
	Name string
	Len  int64
}

// batchFn emits blocks whose positions count within their bundle, under its name, and then the bundle.
type batchFn struct {
	Type     string
	Cols     int
	BlockLen int64

	name string
	open Block
	// holder is a slice of one element, which gives a single one an address.
	holder reflect.Value
}

func (fn *batchFn) StartBundle(func(string, Block), func(bundle)) {
	fn.name, fn.open = rand.Text(), fn.emptyAt(0)
}

func (fn *batchFn) emptyAt(first int64) Block {
	return Block{First: first, Cols: int64(fn.Cols), Type: fn.Type}
}

func (fn *batchFn) ProcessElement(element beam.T, emit func(string, Block), _ func(bundle)) error {
	row := reflect.ValueOf(element)
	if fn.Cols == 0 {
		row = fn.asRow(row)
	} else if row.Len() != fn.Cols {
		return fmt.Errorf("%w: a row given to Batch has %d elements, not %d", flow.ErrShape, row.Len(), fn.Cols)
	}
	memory := unsafe.Slice((*byte)(row.UnsafePointer()), row.Len()*int(row.Type().Elem().Size()))
	fn.open.Data = append(fn.open.Data, memory...)
	if fn.open.Len += int64(row.Len()); fn.open.Len == fn.BlockLen {
		fn.flush(emit)
	}
	return nil
}

func (fn *batchFn) asRow(element reflect.Value) reflect.Value {
	if !fn.holder.IsValid() {
		fn.holder = reflect.MakeSlice(reflect.SliceOf(element.Type()), 1, 1)
	}
	fn.holder.Index(0).Set(element)
	return fn.holder
}

func (fn *batchFn) flush(emit func(string, Block)) {
	if fn.open.Len > 0 {
		emit(fn.name, fn.open)
	}
	fn.open = fn.emptyAt(fn.open.First + fn.open.Len)
}

func (fn *batchFn) FinishBundle(emit func(string, Block), emitBundle func(bundle)) {
	fn.flush(emit)
	emitBundle(bundle{Name: fn.name, Len: fn.open.First})
}

// placeFn lays the bundles end to end, in the order of their names.
type placeFn struct{ starts map[string]int64 }

func (fn *placeFn) StartBundle(func(*bundle) bool, func(Block)) { fn.starts = nil }

func (fn *placeFn) ProcessElement(name string, b Block, nextBundle func(*bundle) bool, emit func(Block)) error {
	if fn.starts == nil {
		fn.starts = startsOf(nextBundle)
	}
	start, isKnown := fn.starts[name]
	if !isKnown {
		return b.blame(errors.New("the runner has kept this block of a bundle, but not the bundle's count"))
	}
	b.First += start
	emit(b)
	return nil
}

func startsOf(nextBundle func(*bundle) bool) map[string]int64 {
	var bundles []bundle
	for next := (bundle{}); nextBundle(&next); {
		bundles = append(bundles, next)
	}
	slices.SortFunc(bundles, func(a, b bundle) int { return cmp.Compare(a.Name, b.Name) })
	starts, total := map[string]int64{}, int64(0)
	for _, b := range bundles {
		starts[b.Name] = total
		total += b.Len
	}
	return starts
}
