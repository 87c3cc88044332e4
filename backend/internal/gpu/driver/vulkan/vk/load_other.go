//go:build !((linux || windows) && (amd64 || arm64) && !android && !nogpu)

package vk

import "errors"

func load() (uintptr, error) {
	return 0, errors.New("this program was built with the tag nogpu, or not for Linux or Windows on amd64 or arm64")
}

func bind(any, uintptr)                        {}
func callWithWords(uintptr, []uintptr) uintptr { return 0 }

// TrimHeap is needed only with glibc.
func TrimHeap() {}
