//go:build (linux || windows) && (amd64 || arm64) && !android && !nogpu

package vk

import "github.com/ebitengine/purego"

// bind makes a func variable call the C function at an address.
func bind(variable any, address uintptr) { purego.RegisterFunc(variable, address) }

func callWithWords(address uintptr, words []uintptr) uintptr {
	result, _, _ := purego.SyscallN(address, words...)
	return result
}
