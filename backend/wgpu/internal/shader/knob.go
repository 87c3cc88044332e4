package shader

import (
	"os"
	"strconv"
	"sync"
)

var knobs sync.Map

// Knob is temporary.
func Knob(name string, otherwise int) int {
	if v, ok := knobs.Load(name); ok {
		return v.(int)
	}
	if n, err := strconv.Atoi(os.Getenv(name)); err == nil {
		otherwise = n
	}
	knobs.Store(name, otherwise)
	return otherwise
}
