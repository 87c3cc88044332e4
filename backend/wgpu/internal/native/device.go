package native

import (
	"errors"
	"fmt"
	"strings"

	"github.com/cogentcore/webgpu/wgpu"
)

// The failures that callers tell apart.
var (
	ErrMemory = errors.New("the device is out of memory")
	ErrLost   = errors.New("the device is lost")
)

// Device is an open adapter.
type Device struct {
	// Limits are read back from the device.
	Limits Limits
	// Inject, if not nil, is asked before each call that can fail, and its error takes the place of the call. It is for tests.
	Inject func(call string) error
	// Objects counts the buffers, pipelines and groups that have not been released.
	Objects int

	device  *wgpu.Device
	queue   *wgpu.Queue
	done    signal
	layouts map[string]*layout
	lost    error
}

// try makes a call, unless the device is lost: the binding ends the process when work is submitted to such a device.
func (d *Device) try(name string, call func() error) error {
	if d.lost != nil {
		return d.lost
	}
	var err error
	if d.Inject != nil {
		err = d.Inject(name)
	}
	if err == nil {
		err = call()
	}
	if err == nil {
		return nil
	}
	switch text := strings.Join(strings.Fields(err.Error()), " "); {
	case strings.Contains(text, "Not enough memory"):
		return ErrMemory
	case strings.Contains(text, "device is lost"), strings.Contains(text, "device is invalid"):
		d.lost = ErrLost
		return d.lost
	default:
		return fmt.Errorf("%s: %.600s", name, text)
	}
}

// Poll lets finished work fire its callbacks. The binding's own wait gives up after five
// seconds and fires them all the same, so it is never used.
func (d *Device) Poll() error {
	return d.try("poll", func() error {
		d.device.Poll(false, nil)
		if _, failed := d.done.fired(); failed {
			return ErrLost
		}
		return nil
	})
}

// Submitted returns the number of the latest submission, and Finished that of the latest which Poll has seen to end.
func (d *Device) Submitted() uint64 { return d.done.asked }

// Finished is described with [Device.Submitted]. It is safe for concurrent use.
func (d *Device) Finished() uint64 {
	count, _ := d.done.fired()
	return count
}

// Release frees the device. All that it has made must have been released.
func (d *Device) Release() {
	for _, l := range d.layouts {
		l.pipeline.Release()
		l.group.Release()
	}
	d.queue.Release()
	d.device.Release()
	d.done.free()
}
