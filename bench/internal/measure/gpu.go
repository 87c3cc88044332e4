package measure

import (
	"errors"
	"slices"

	"github.com/millrace-go/millrace/backend/vulkan"
)

// GPURunners are our backends on a GPU. The first is whichever of the others has the best adapter.
var GPURunners = []string{"gpu", "vulkan", "wgpu"}

type gpuBackend struct {
	runner   string
	adapters func() []vulkan.Adapter
	open     func(vulkan.Options) (*vulkan.Backend, error)
}

// gpuBackends holds those of this build, the best first.
var gpuBackends = []gpuBackend{{"vulkan", vulkan.Adapters, vulkan.Open}}

// HasGPU reports whether the runner "gpu" finds an adapter, if only one in software.
func HasGPU() bool {
	return slices.ContainsFunc(gpuBackends, func(g gpuBackend) bool { return len(g.adapters()) > 0 })
}

// HasCard reports whether it finds one that is not in software.
func HasCard() bool {
	return slices.ContainsFunc(gpuBackends, func(g gpuBackend) bool {
		return slices.ContainsFunc(g.adapters(), func(a vulkan.Adapter) bool { return !a.Software })
	})
}

func openGPU(runner string) (b *vulkan.Backend, err error) {
	err = errors.New("this build has no such backend, for want of cgo")
	for _, o := range []vulkan.Options{{}, {AllowSoftware: true}} {
		for _, g := range gpuBackends {
			if runner != "gpu" && runner != g.runner {
				continue
			}
			if b, err = g.open(o); err == nil {
				return b, nil
			}
		}
	}
	return nil, err
}
