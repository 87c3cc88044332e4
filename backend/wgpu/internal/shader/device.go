package shader

import (
	"errors"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/fuse"
)

// Device holds the limits of a device, none of them below those of [Guaranteed].
type Device struct {
	BindingBytes   int // maxStorageBufferBindingSize
	AlignBytes     int // minStorageBufferOffsetAlignment
	StorageBuffers int // maxStorageBuffersPerShaderStage
	WorkgroupBytes int // maxComputeWorkgroupStorageSize
	Invocations    int // the lesser of maxComputeInvocationsPerWorkgroup and maxComputeWorkgroupSizeX
}

// Guaranteed is what WebGPU promises of every device.
var Guaranteed = Device{
	BindingBytes:   128 << 20,
	AlignBytes:     256,
	StorageBuffers: 8,
	WorkgroupBytes: 16 << 10,
	Invocations:    256,
}

// Generator makes jobs for one device. It is safe for concurrent use.
type Generator struct {
	device Device
}

// New returns the generator for a device.
func New(d Device) *Generator { return &Generator{device: d} }

// Limits returns what the planner needs to know.
func (g *Generator) Limits() fuse.Limits {
	return fuse.Limits{Name: "wgpu", Buffers: g.device.StorageBuffers - 2, Nodes: 1000, Leaf: func(fuse.Shape) int { return 4096 }}
}

// ViewWords is the longest view that can be bound, wherever it starts.
func (g *Generator) ViewWords() int {
	return min(g.device.BindingBytes/4, 1<<30) - g.device.AlignBytes/4
}

// Plan fills job with the dispatches that run k on w.
func (g *Generator) Plan(job *Job, k *fuse.Kernel, w *backend.Window) error {
	return errors.ErrUnsupported
}

// Describe returns the WGSL that runs k on a typical window.
func (g *Generator) Describe(k *fuse.Kernel) string { return "" }
