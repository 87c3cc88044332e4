package arrow

import (
	"slices"
	"strings"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
)

// Labels numbers strings from 0, in the order in which it meets them. Its zero value is ready for
// use, and it is safe for concurrent use.
type Labels struct {
	mu    sync.Mutex
	names []string
	codes map[string]uint32
}

// Code returns the code of a string, which is a new one if it has none yet.
func (l *Labels) Code(name string) uint32 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.code(name)
}

// Names returns the string of each code so far. For a stream, call it after the run.
func (l *Labels) Names() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.names)
}

func (l *Labels) code(name string) uint32 {
	code, isKnown := l.codes[name]
	if !isKnown {
		if l.codes == nil {
			l.codes = map[string]uint32{}
		}
		name = strings.Clone(name) // which lies in Arrow's memory
		code = uint32(len(l.names))
		l.codes[name], l.names = code, append(l.names, name)
	}
	return code
}

func holdsStrings(t arrow.DataType) bool {
	if dictionary, ok := t.(*arrow.DictionaryType); ok {
		t = dictionary.ValueType
	}
	return t.ID() == arrow.STRING || t.ID() == arrow.LARGE_STRING || t.ID() == arrow.STRING_VIEW
}

// codesOf is for an array of strings. It gives 0 for a null.
func (l *Labels) codesOf(a arrow.Array) []uint32 {
	l.mu.Lock()
	defer l.mu.Unlock()
	codes, hasNulls := make([]uint32, a.Len()), a.NullN() > 0
	names := a.(interface{ Value(row int) string })
	for row := range codes {
		if !hasNulls || a.IsValid(row) {
			codes[row] = l.code(names.Value(row))
		}
	}
	return codes
}
