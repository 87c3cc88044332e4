//go:build cgo

package measure

import (
	"github.com/millrace-go/millrace/backend/vulkan"
	"github.com/millrace-go/millrace/backend/wgpu"
)

func init() {
	open := func(o vulkan.Options) (*vulkan.Backend, error) { return wgpu.Open(wgpu.Options(o)) }
	gpuBackends = append(gpuBackends, gpuBackend{"wgpu", wgpu.Adapters, open})
}
