//go:build cgo && (linux || darwin || windows) && (amd64 || arm64) && !nogpu

package auto

import (
	"github.com/millrace-go/millrace/backend/vulkan"
	"github.com/millrace-go/millrace/backend/wgpu"
)

func init() {
	openers = append(openers, func(o vulkan.Options) (*vulkan.Backend, error) { return wgpu.Open(wgpu.Options(o)) })
}
