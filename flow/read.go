package flow

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"sync"
	"sync/atomic"

	"github.com/millrace-go/millrace/internal/graph"
)

// Read returns the [Stream] of the raw little-endian elements in r. The fields of a record follow each
// other without padding, as encoding/binary writes them; a blank field stands for bytes to skip.
// A last element that is cut off is an error that wraps [io.ErrUnexpectedEOF]. So that a header is never taken
// for numbers, a file that starts like one of a well-known format, such as NumPy's, is an error that names it.
//
// If r can seek, as a file can, each pass reads it anew from where it stood at the first. The flow
// can then be run again, also by several goroutines at once, and can take two passes in one run.
// With any other reader a second run is an error. So is a run with two calls of Read on one reader.
func Read[T any](r io.Reader) Flow[T] {
	if r == nil {
		return Fail[T](errors.New("the reader of a Read is nil"))
	}
	if err := typeOf[T]().Err; err != nil {
		return Fail[T](err)
	}
	if !isLittleEndian {
		return Fail[T](errors.New("a Read needs a little-endian machine"))
	}
	layout := newFileLayout(reflect.TypeFor[T]())
	var sequence graph.Sequence
	if reflect.ValueOf(r).Comparable() {
		sequence.Reader = r
	}
	if seeker, ok := r.(io.ReadSeeker); ok {
		if _, err := seeker.Seek(0, io.SeekCurrent); err == nil { // a pipe is a file that cannot
			file := &sharedFile{file: seeker}
			sequence.Chunks = func(yield func([]byte) bool) error {
				return layout.read(&fileCursor{sharedFile: file}, yield)
			}
			return Flow[T]{stream(typeOf[T](), graph.Rereadable, sequence)}
		}
	}
	var isUsed atomic.Bool
	sequence.Chunks = func(yield func([]byte) bool) error {
		if isUsed.Swap(true) {
			return errReadAgain
		}
		return layout.read(r, yield)
	}
	return Flow[T]{stream(typeOf[T](), 0, sequence)}
}

var errReadAgain = errors.New("an earlier run has read this reader, and it cannot seek; " +
	"Collect or Keep the flow to use it twice")

// sharedFile lets several passes read one file.
type sharedFile struct {
	mu       sync.Mutex
	file     io.ReadSeeker
	start    int64
	hasStart bool
}

// fileCursor is one pass.
type fileCursor struct {
	*sharedFile
	offset int64
}

func (c *fileCursor) Read(dst []byte) (n int, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.hasStart {
		_, err = c.file.Seek(c.start+c.offset, io.SeekStart)
	} else {
		c.start, err = c.file.Seek(0, io.SeekCurrent)
		c.hasStart = err == nil
	}
	if err != nil {
		return 0, fmt.Errorf("seeking in the reader of a Read: %w", err)
	}
	n, err = c.file.Read(dst)
	c.offset += int64(n)
	return n, err
}

// read hands on the elements as they come, since whoever writes to a pipe may wait for a result.
func (l *fileLayout) read(r io.Reader, yield func([]byte) bool) error {
	const firstRead, longestRead, mostEmptyReads = 1 << 15, 1 << 18, 100
	size := l.inFile
	bytes, padded := make([]byte, max(firstRead/size, 1)*size), []byte(nil)
	held, emptyReads, mayBeHeader := 0, 0, true
	for emptyReads < mostEmptyReads {
		n, err := r.Read(bytes[held:])
		if held, emptyReads = held+n, emptyReads+1; n > 0 {
			emptyReads = 0
		}
		if mayBeHeader {
			var format string
			if format, mayBeHeader = formatOf(bytes[:held]); format != "" {
				return fmt.Errorf("the data starts like %s, and Read takes raw little-endian elements; "+
					"skip the header first, or decode the file and use Stream", format)
			}
		}
		if mayBeHeader && err == nil {
			continue
		}

		used := held - held%size
		goesOn := yield(l.inMemory(bytes[:used], &padded))
		if used == len(bytes) && used < longestRead { // a short file should not pay for a long buffer
			bytes = make([]byte, 2*used)
		}
		held = copy(bytes, bytes[used:held])
		isEnd := err == io.EOF // an error that wraps it is a failure, as package io has it
		switch {
		case !goesOn, isEnd && held == 0:
			return nil
		case isEnd:
			return fmt.Errorf("the last element has %d of its %d bytes: %w", held, size, io.ErrUnexpectedEOF)
		case err != nil:
			return err
		}
	}
	return io.ErrNoProgress
}
