package arrow

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/millrace-go/millrace/flow"
	"github.com/millrace-go/millrace/interop/internal/bridge"
)

// Stream returns the flow of a reader's batches, which a run reads in bounded memory. A second run is an error:
// see [Replay]. The flow retains the reader until that run has done with it or, if none reads it,
// until the collector finds that the flow is gone.
func Stream[T any](reader array.RecordReader, options ...Option) flow.Flow[T] {
	if bridge.IsNil(reader) {
		return flow.Fail[T](errNil)
	}
	if _, err := newReading[T](reader.Schema(), options); err != nil {
		return flow.Fail[T](err)
	}
	reader.Retain()
	once := &readerOnce{reader: reader}
	once.ifUnused = runtime.AddCleanup(once, array.RecordReader.Release, reader)
	return flow.Stream(func(yield func([]T, error) bool) {
		if once.isUsed.Swap(true) {
			yield(nil, errors.New("arrow: an earlier run has read this reader; use Replay to read the data again"))
			return
		}
		once.ifUnused.Stop()
		readAll(once.reader, options, yield)
	})
}

// readerOnce is a reader that either the first run releases, or else the collector.
type readerOnce struct {
	reader   array.RecordReader
	isUsed   atomic.Bool
	ifUnused runtime.Cleanup
}

// Replay is [Stream] for data that can be read again, such as a Parquet file. Each pass calls open for a reader
// of the same rows, and releases it. Passes can run at the same time.
func Replay[T any](open func() (array.RecordReader, error), options ...Option) flow.Flow[T] {
	if open == nil {
		return flow.Fail[T](errNil)
	}
	return flow.Replay(func(yield func([]T, error) bool) {
		switch reader, err := open(); {
		case err != nil:
			yield(nil, fmt.Errorf("arrow: opening a reader: %w", err))
		case bridge.IsNil(reader):
			yield(nil, errNil)
		default:
			readAll(reader, options, yield)
		}
	})
}

// readAll releases the reader.
func readAll[T any](reader array.RecordReader, options []Option, yield func([]T, error) bool) {
	defer reader.Release()
	r, err := newReading[T](reader.Schema(), options)
	if err != nil {
		yield(nil, err)
		return
	}
	defer r.close()
	var chunk []T
	for reader.Next() {
		if !r.yieldBatch(reader.RecordBatch(), &chunk, yield) {
			return
		}
	}
	if err := reader.Err(); err != nil && err != io.EOF { //nolint:errorlint // one that wraps it is a failure
		yield(nil, fmt.Errorf("arrow: reading a batch: %w", err))
	}
}

// yieldBatch sets the columns side by side, a chunk at a time, and reports whether more is wanted.
func (r *reading[T]) yieldBatch(b arrow.RecordBatch, chunk *[]T, yield func([]T, error) bool) bool {
	const chunkRows = 1 << 16
	for first := int64(0); first < b.NumRows(); first += chunkRows {
		part := b.NewSlice(first, min(first+chunkRows, b.NumRows()))
		elements, err := r.flowOf(r.columnsOf(part))
		if err == nil {
			err = flow.Run(context.Background(), elements.To(chunk)) // which is too short to need cancelling
		}
		part.Release()
		if !yield(*chunk, err) || err != nil {
			return false
		}
	}
	return true
}
