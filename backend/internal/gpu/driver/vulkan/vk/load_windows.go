//go:build (amd64 || arm64) && !nogpu

package vk

import (
	"fmt"

	"golang.org/x/sys/windows"
)

// load returns the address of the loader's vkGetInstanceProcAddr.
func load() (uintptr, error) {
	entry := windows.NewLazySystemDLL("vulkan-1.dll").NewProc("vkGetInstanceProcAddr")
	if err := entry.Find(); err != nil {
		return 0, fmt.Errorf("install your card's driver, which brings the Vulkan loader (%w)", err)
	}
	return entry.Addr(), nil
}

// TrimHeap is needed only with glibc.
func TrimHeap() {}
