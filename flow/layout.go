package flow

import (
	"reflect"
	"slices"
)

// What Read knows of the bytes in a file.

// fileLayout says where the bytes of an element in a file, which has no padding, lie in Go's memory.
type fileLayout struct {
	inFile, size int
	runs         []run
}

// run is bytes that are adjacent in both.
type run struct{ offset, length int }

func newFileLayout(t reflect.Type) *fileLayout {
	l := &fileLayout{size: int(t.Size())}
	l.add(t, 0)
	return l
}

func (l *fileLayout) add(t reflect.Type, offset int) {
	switch t.Kind() {
	case reflect.Struct:
		for f := range t.Fields() {
			l.add(f.Type, offset+int(f.Offset))
		}
	case reflect.Array:
		for k := range t.Len() {
			l.add(t.Elem(), offset+k*int(t.Elem().Size()))
		}
	default:
		if last := len(l.runs) - 1; last < 0 || l.runs[last].offset+l.runs[last].length != offset {
			l.runs = append(l.runs, run{offset: offset})
		}
		l.runs[len(l.runs)-1].length += int(t.Size())
		l.inFile += int(t.Size())
	}
}

// inMemory returns some elements as Go holds them. If that takes padding, it puts them in padded.
func (l *fileLayout) inMemory(elements []byte, padded *[]byte) []byte {
	if l.inFile == l.size {
		return elements
	}
	total := len(elements) / l.inFile * l.size
	*padded = slices.Grow((*padded)[:0], total)[:total]
	for element := range slices.Chunk(*padded, l.size) {
		for _, r := range l.runs {
			elements = elements[copy(element[r.offset:][:r.length], elements):]
		}
	}
	return *padded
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
