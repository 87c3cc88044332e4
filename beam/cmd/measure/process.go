package main

import (
	"fmt"
	"os"
	"strings"
)

// peakMemory returns the most bytes that this process has had resident.
func peakMemory() (int, error) {
	kib, err := numberAfter("VmHWM:", "/proc/self/status")
	return kib << 10, err
}

// bytesWritten counts sockets too. With Prism embedded, it thus has all that is shuffled, and all messages of control.
func bytesWritten() (int, error) { return numberAfter("wchar:", "/proc/self/io") }

func numberAfter(label, path string) (number int, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return 0, err
	}
	_, rest, _ := strings.Cut(string(text), label)
	if _, err := fmt.Sscan(rest, &number); err != nil {
		return 0, fmt.Errorf("%s has no number after %q: %w", path, label, err)
	}
	return number, nil
}
