package gpu

import "github.com/millrace-go/millrace/backend/internal/gpu/driver"

// Probe is a backend whose insides tests can reach. Those that need a driver lie in package gputest: if they
// lay here, go mod tidy would download the WebGPU binding for every user of Vulkan.
type Probe struct{ *Backend }

// Driver returns the device, which can be replaced while no run is in flight.
func (p Probe) Driver() *driver.Device { return &p.device.driver }

// Granted returns the device's limits, which can be changed before the first run.
func (p Probe) Granted() *driver.Limits { return &p.granted }

// Inspect has each program shown to inspect before it is compiled, on any goroutine. No run may be in flight.
func (p Probe) Inspect(inspect func(source string)) { p.device.pipelines.inspect = inspect }

// AwaitCompiles returns when none is left.
func (p Probe) AwaitCompiles() { p.device.pipelines.compiles.Wait() }

// Pipelines counts those in the cache.
func (p Probe) Pipelines() int { return p.device.pipelines.ready.Len() }

// SetWork bounds the operations in a window.
func (p Probe) SetWork(least, most float64) {
	p.limits.Work = most
	p.device.pace.start(workRange{least: least, most: most})
}

// Storage returns the words of storage that are held. It takes no lock, so that an injected fault can call it.
func (p Probe) Storage() int { return p.device.storage }

// InUse returns the words of all buffers that are not idle.
func (p Probe) InUse() (words int) {
	p.device.mu.Lock()
	defer p.device.mu.Unlock()
	for class, count := range p.device.counts {
		words += class.words * (count - len(p.device.idle[class]))
	}
	return words
}
