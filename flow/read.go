package flow

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"reflect"
	"sync"
	"sync/atomic"

	"github.com/millrace-go/millrace/internal/graph"
)

// Read returns the [Stream] of the raw little-endian elements in r. A last element that is cut off
// is an error that wraps [io.ErrUnexpectedEOF]. So that a header is never taken for numbers, a file
// that starts like one of a well-known format, such as NumPy's, is an error that names the format.
//
// If r can seek, as a file can, each pass reads it anew from where it stood at the first. The flow
// can then be run again, also by several goroutines at once, and can take two passes in one run.
// With any other reader a second run is an error. So is a run with two calls of Read on one reader.
func Read[T Scalar](r io.Reader) Flow[T] {
	if r == nil {
		return Fail[T](errors.New("the reader of a Read is nil"))
	}
	var sequence graph.Sequence
	if reflect.ValueOf(r).Comparable() {
		sequence.Reader = r
	}
	if seeker, ok := r.(io.ReadSeeker); ok {
		if _, err := seeker.Seek(0, io.SeekCurrent); err == nil { // a pipe is a file that cannot
			file := &sharedFile{file: seeker}
			sequence.Chunks = func(yield func([]uint32) bool) error {
				return readWords(&fileCursor{sharedFile: file}, yield)
			}
			return Flow[T]{stream(typeOf[T](), graph.Rereadable, sequence)}
		}
	}
	var isUsed atomic.Bool
	sequence.Chunks = func(yield func([]uint32) bool) error {
		if isUsed.Swap(true) {
			return errReadAgain
		}
		return readWords(r, yield)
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

// readWords hands on the elements as they come, since whoever writes to a pipe may wait for a result.
func readWords(r io.Reader, yield func([]uint32) bool) error {
	const size, perRead, mostEmptyReads = 4, 1 << 16, 100
	bytes, words := make([]byte, perRead*size), make([]uint32, perRead)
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

		used, _ := binary.Decode(bytes, binary.LittleEndian, words[:held/size])
		goesOn := yield(words[:held/size])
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

// signatures holds how files of some formats start, with ? for any byte. Raw data is all but sure to start otherwise.
var signatures = []struct{ start, format string }{
	{"\x93NUMPY", "a NumPy .npy file"},
	{"PK\x03\x04?\x00", "a zip archive, such as NumPy's .npz or PyTorch's .pt"},
	{"PAR1\x15", "a Parquet file"},
	{"ARROW1", "an Arrow file"},
	{"\x89HDF\r\n\x1a\n", "an HDF5 file"},
	{"RIFF????WAVE", "a WAV file"},
	{"\x89PNG\r\n\x1a\n", "a PNG image"},
	{"SIMPLE  =", "a FITS file"},
	{"MATLAB 5.0", "a MATLAB file"},
}

// formatOf names the format that data starts like. If there is none, it reports whether more data could change that.
func formatOf(data []byte) (format string, isUndecided bool) {
	for _, s := range signatures {
		matched := 0
		for matched < min(len(data), len(s.start)) && (s.start[matched] == data[matched] || s.start[matched] == '?') {
			matched++
		}
		if matched == len(s.start) {
			return s.format, false
		}
		isUndecided = isUndecided || matched == len(data)
	}
	return "", isUndecided
}
