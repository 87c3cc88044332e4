package auto

import (
	"errors"

	"github.com/millrace-go/millrace/backend/vulkan"
)

// openers holds the GPU backends of this build, the best first. They share their options and their errors.
var openers = []func(vulkan.Options) (*vulkan.Backend, error){vulkan.Open}

func openGPU(o Options) (g gpu, integrated bool, err error) {
	for _, open := range openers {
		var b *vulkan.Backend
		b, err = open(vulkan.Options{Adapter: o.Adapter, MemoryBudget: o.MemoryBudget})
		if err == nil {
			return b, b.Adapter().Integrated, nil
		}
	}
	return nil, false, err
}

func isLost(err error) bool { return errors.Is(err, vulkan.ErrLost) }
