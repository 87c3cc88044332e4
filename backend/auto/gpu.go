package auto

import (
	"cmp"
	"errors"

	"github.com/millrace-go/millrace/backend/vulkan"
)

// openers holds the GPU backends of this build, the best first. They share their options and their errors.
var openers = []func(vulkan.Options) (*vulkan.Backend, error){vulkan.Open}

func openGPU(o Options) (g gpu, integrated bool, err error) {
	for _, open := range openers {
		b, failure := open(vulkan.Options{Adapter: o.Adapter, MemoryBudget: o.MemoryBudget})
		if failure == nil {
			return b, b.Adapter().Integrated, nil
		}
		err = cmp.Or(err, failure)
	}
	return nil, false, err
}

func isLost(err error) bool { return errors.Is(err, vulkan.ErrLost) }
