package flow

import (
	"reflect"
	"slices"
)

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
