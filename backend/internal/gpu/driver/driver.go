// Package driver is what the GPU engine needs of a graphics API: buffers, pipelines and one queue of submissions.
//
// A Device and all that it makes must be used by one goroutine at a time, except where a method says
// otherwise. Only Block and Device.Release wait for the GPU.
package driver

import (
	"time"

	"github.com/millrace-go/millrace/backend/internal/gpu/shader"
)

// Driver lists the adapters that an API finds on the machine. They live as long as the process.
// If there are none, the error says why.
type Driver func() ([]Adapter, error)

// Adapter is a GPU or its stand-in.
type Adapter struct {
	Name, API string
	Kind      Kind
	Limits    Limits
	// Open returns a device with the given limits, which are the adapter's or lower.
	Open func(Limits) (Device, error)
}

// Kind is a kind of adapter. The better come first.
type Kind int

// The kinds.
const (
	Discrete Kind = iota
	Integrated
	Other
	Software
)

// Limits are those of an adapter or a device.
type Limits struct {
	// Shaders is what programs are written for.
	Shaders shader.Device
	// Float64 says that they can have the type f64.
	Float64 bool
	// BufferBytes is the size of the largest buffer, and DirectBytes of the largest Direct one, which can be 0.
	BufferBytes, DirectBytes int
	// WritesToHost says that a Download buffer can be bound as storage.
	WritesToHost bool
	// FailsSilently says that the device reports neither a lack of memory nor the work that it then leaves out.
	FailsSilently bool
	// Spin is how long it pays to call Poll over and over, before Block.
	Spin time.Duration
}

// Bound returns how many words are bound, of a buffer that has so many from the offset on. That a binding has
// no end lets windows of any length share what a driver has made for it.
func (l *Limits) Bound(words int) int {
	return min(words, l.Shaders.BindingBytes/4/shader.Granule*shader.Granule)
}

// Device is an open adapter. Its submissions are numbered from 1, and take effect in order.
type Device interface {
	// Limits are those that the device has granted.
	Limits() Limits
	// Monitor is asked about each call into the API.
	Monitor() *Monitor
	// NewBuffer makes a buffer with any contents.
	NewBuffer(use Use, words int) (Buffer, error)
	// LayoutOf returns the layout with uniforms at binding 0 of group 0, and then a storage buffer
	// for each of writes. It lasts as long as the device.
	LayoutOf(uniformWords int, writes []bool) (Layout, error)
	// Submit hands the GPU all of commands, which it does not keep, or none. Each sees what earlier ones wrote.
	Submit(commands []Command) error
	// Submitted returns the number of the latest submission.
	Submitted() uint64
	// Poll finds out which submissions have ended.
	Poll() error
	// Finished returns the number of the latest submission that Poll has seen to end.
	Finished() uint64
	// Block frees the core for about a millisecond, or until a submission ends. It is safe for concurrent use.
	Block(submission uint64)
	// Release frees the device. Its buffers and pipelines must have been released.
	Release()
}

// Use is what a buffer is for.
type Use int

// The uses.
const (
	Storage  Use = iota
	Direct       // storage that the host can fill while it is not busy
	Upload       // starts with the host
	Download     // starts with the device
)

func (u Use) String() string {
	return [...]string{"storage", "direct storage", "an upload", "a download"}[u]
}

// IsStorage reports whether such a buffer holds data on the device, and is not just a way there or back.
func (u Use) IsStorage() bool { return u == Storage || u == Direct }

// Buffer is memory of a device. An Upload or a Download is with either the host or the device.
type Buffer interface {
	// ToHost asks for the first words of a buffer that is with the device, once the submitted work is done with it.
	ToHost(words int) error
	// IsBusy reports whether the host must still wait for that.
	IsBusy() bool
	// Contents returns the memory of a buffer that is not busy. It lasts until ToDevice.
	Contents() ([]uint32, error)
	// ToDevice lets commands name a buffer that is not busy. It can be called twice.
	ToDevice() error
	// Release frees the buffer once the submitted work is done with it.
	Release()
}

// Range is a part of a buffer, in words.
type Range struct {
	Buffer        Buffer
	Offset, Words int
}

// Layout is the bindings of some pipelines.
type Layout interface {
	// NewPipeline compiles WGSL, whose entry point is [shader.EntryPoint]. It is safe for concurrent use.
	NewPipeline(source string) (Pipeline, error)
}

// Pipeline is a compiled program.
type Pipeline interface {
	// Release frees the pipeline once the submitted work is done with it.
	Release()
}

// Command is a dispatch if it has a Pipeline. Otherwise it copies From to To, or clears To if there is no From.
type Command struct {
	Pipeline   Pipeline
	Workgroups [3]uint32
	Uniforms   []uint32
	// Each binding is bound as [Limits.Bound] says, whatever its length is here.
	Bindings []Range

	// To alone gives the length.
	From, To Range
}

// A submission has at most MaxCommands, whose UniformRoom adds up to at most MaxUniformWords.
const (
	MaxCommands     = 512
	MaxUniformWords = 1 << 16
)

// UniformRoom is the words that the uniforms take, if the next are to start where any device can bind them.
func (c *Command) UniformRoom() int {
	const align = 64
	return (len(c.Uniforms) + align - 1) / align * align
}
