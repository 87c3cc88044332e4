package native

// The binding takes an instance's flags from memory that nothing has set, so it turns on debugging and
// the driver's validation layers by chance. These are the structures of wgpu.h, with every field set.

/*
#include <stdint.h>

typedef struct {
	const void *next;
	uint32_t type, padding;
	uint32_t backends, flags, dx12Compiler, glesVersion;
	const char *dxilPath, *dxcPath;
} instance_extras;

typedef struct { const instance_extras *next; } instance_descriptor;
extern void *wgpuCreateInstance(const instance_descriptor *descriptor);

static void *create_instance(uint32_t backends) {
	const uint32_t extras_type = 0x00030006, discard_labels = 4;
	instance_extras extras = {.type = extras_type, .backends = backends, .flags = discard_labels};
	return wgpuCreateInstance(&(instance_descriptor){&extras});
}
*/
import "C"

import (
	"unsafe"

	"github.com/cogentcore/webgpu/wgpu"
)

func newInstance() *wgpu.Instance {
	handle := C.create_instance(C.uint32_t(wgpu.InstanceBackendPrimary))
	return (*wgpu.Instance)(unsafe.Pointer(&handle))
}
