package native

/*
#include <stdlib.h>
#include <string.h>
#include "api.h"

// Outside error scopes, the library reports an error on the thread that made the call, before the call
// returns. Each thread keeps its first, so calls on different threads cannot get each other's verdicts.
static _Thread_local char *first_error;

static void note_error(uint32_t kind, const char *message, void *userdata) {
	if (!first_error) first_error = strdup(message);
}

static char *take_error(void) {
	char *message = first_error;
	first_error = NULL;
	return message;
}

static void note_device(uint32_t status, WGPUDevice device, const char *message, void *result) {
	if (status != 0) note_error(status, message, NULL);
	*(WGPUDevice *)result = device;
}

static WGPUDevice request_device(WGPUAdapter adapter, WGPULimits limits, const uint32_t *features, size_t count) {
	WGPUDeviceDescriptor request = {
		.requiredFeatureCount = count,
		.requiredFeatures = features,
		.requiredLimits = &(WGPURequiredLimits){.limits = limits},
		.deviceLostCallback = note_error,
		.uncapturedErrorCallbackInfo.callback = note_error,
	};
	WGPUDevice device = NULL;
	wgpuAdapterRequestDevice(adapter, &request, note_device, &device);
	return device;
}
*/
import "C"

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"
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
	// Objects counts the buffers, pipelines and groups that have not been released.
	Objects atomic.Int64

	handle  C.WGPUDevice
	queue   C.WGPUQueue
	done    signal
	layouts map[string]*Layout
	isLost  atomic.Bool
	fault   atomic.Pointer[func(call string) error]
}

// opening keeps two goroutines from opening devices at once.
var opening sync.Mutex

// Open returns a device with the given limits, which the adapter must have.
func (a *Adapter) Open(want Limits) (*Device, error) {
	var features []C.uint32_t
	if want.WritesToHost {
		features = append(features, mappablePrimaryBuffers)
	}
	if want.Float64 {
		features = append(features, shaderFloat64)
	}
	opening.Lock()
	defer opening.Unlock()
	var handle C.WGPUDevice
	err := errorOf(func() {
		handle = C.request_device(a.handle, want.request(), unsafe.SliceData(features), C.size_t(len(features)))
	})
	if err != nil {
		return nil, fmt.Errorf("opening %s: %w", a.Name, err)
	}
	var supported C.WGPUSupportedLimits
	C.wgpuDeviceGetLimits(handle, &supported)
	has := func(feature uint32) bool { return C.wgpuDeviceHasFeature(handle, C.uint32_t(feature)) != 0 }
	return &Device{
		Limits:  limitsOf(supported.limits, has),
		handle:  handle,
		queue:   C.wgpuDeviceGetQueue(handle),
		done:    newSignal(),
		layouts: map[string]*Layout{},
	}, nil
}

// errorOf makes calls into the library, and returns the first error that they report.
func errorOf(calls func()) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	calls()
	message := C.take_error()
	if message == nil {
		return nil
	}
	defer C.free(unsafe.Pointer(message))
	return errors.New(strings.Join(strings.Fields(C.GoString(message)), " "))
}

// ErrSkip is a fault that leaves a call out, and reports nothing.
var ErrSkip = errors.New("skipped")

// Inject is for tests. fault is asked before each call that can fail, on any goroutine, and its error takes
// the place of the call.
func (d *Device) Inject(fault func(call string) error) { d.fault.Store(&fault) }

// try makes a call, unless the device is lost: the library ends the process when such a device is given work.
func (d *Device) try(name string, call func()) error {
	if d.isLost.Load() {
		return ErrLost
	}
	var err error
	if fault := d.fault.Load(); fault != nil && *fault != nil {
		err = (*fault)(name)
	}
	if err == nil {
		err = errorOf(call)
	}
	switch {
	case err == nil, errors.Is(err, ErrSkip):
		return nil
	case mentions(err, "not enough memory", "out of memory"):
		return ErrMemory
	case mentions(err, "device lost", "device is lost", "device is invalid"):
		d.isLost.Store(true)
		return ErrLost
	}
	return fmt.Errorf("%s: %.600s", name, err.Error())
}

func mentions(err error, phrases ...string) bool {
	for _, phrase := range phrases {
		if strings.Contains(strings.ToLower(err.Error()), phrase) {
			return true
		}
	}
	return false
}

// create is try for a call that makes an object. After an error that is a placeholder, which must be released too.
func create[Handle comparable](d *Device, name string, call func() Handle, release func(Handle)) (Handle, error) {
	var made, none Handle
	err := d.try(name, func() { made = call() })
	if err != nil && made != none {
		release(made)
		return none, err
	}
	return made, err
}

// Poll lets finished work fire its callbacks. The library's own wait gives up after five
// seconds and fires them all the same, so it is never used.
func (d *Device) Poll() error {
	err := d.try("poll", func() { C.wgpuDevicePoll(d.handle, 0, nil) })
	if _, failed := d.done.fired(); failed {
		d.isLost.Store(true)
		return ErrLost
	}
	return err
}

// Submitted returns the number of the latest submission.
func (d *Device) Submitted() uint64 { return d.done.asked }

// Finished returns the number of the latest submission that Poll has seen to end. It is safe for concurrent use.
func (d *Device) Finished() uint64 {
	count, _ := d.done.fired()
	return count
}

// Release frees the device. All that it has made must have been released.
func (d *Device) Release() {
	for _, l := range d.layouts {
		l.release()
	}
	_ = errorOf(func() { // so that the thread's next call is not told of this device's end
		C.wgpuQueueRelease(d.queue)
		C.wgpuDeviceRelease(d.handle)
	})
	d.done.free()
}
