//go:build cgo && (linux || darwin || windows) && (amd64 || arm64) && !nogpu

package auto

import (
	"errors"

	"github.com/millrace-go/millrace/backend/wgpu"
)

func openGPU(o Options) (g gpu, integrated bool, err error) {
	b, err := wgpu.Open(wgpu.Options{Adapter: o.Adapter, MemoryBudget: o.MemoryBudget})
	if err != nil {
		return nil, false, err
	}
	return b, b.Adapter().Integrated, nil
}

func isLost(err error) bool { return errors.Is(err, wgpu.ErrLost) }
