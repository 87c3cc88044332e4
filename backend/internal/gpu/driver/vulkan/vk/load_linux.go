//go:build (amd64 || arm64) && !android && !nogpu

package vk

import (
	"fmt"

	"github.com/ebitengine/purego"
)

// load returns the address of the loader's vkGetInstanceProcAddr.
func load() (uintptr, error) {
	library, err := purego.Dlopen("libvulkan.so.1", purego.RTLD_NOW|purego.RTLD_LOCAL)
	if err != nil {
		return 0, fmt.Errorf("install the Vulkan loader and your card's Vulkan driver (%w)", err)
	}
	return purego.Dlsym(library, "vkGetInstanceProcAddr")
}

// TrimHeap gives the free pages of the C heap back to the system. A driver's compiler leaves
// them between blocks that live on, where glibc would keep them for good.
func TrimHeap() {
	if trim, err := purego.Dlsym(purego.RTLD_DEFAULT, "malloc_trim"); err == nil {
		purego.SyscallN(trim, 0)
	}
}
