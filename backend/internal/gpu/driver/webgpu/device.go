package webgpu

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
	"fmt"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/millrace-go/millrace/backend/internal/gpu/driver"
	"github.com/millrace-go/millrace/internal/cache"
)

// device is a [driver.Device].
type device struct {
	limits  driver.Limits
	monitor driver.Monitor

	handle      C.WGPUDevice
	queue       C.WGPUQueue
	done        signal
	layouts     map[string]*layout
	groups      *cache.Cache[*group]
	uniforms    uniforms
	buffersMade uint64
	compiles    atomic.Int64

	// key and dispatches are memory to work in.
	key        []byte
	dispatches []dispatch
}

// opening keeps two goroutines from opening devices at once.
var opening sync.Mutex

func open(adapter C.WGPUAdapter, want driver.Limits) (*device, error) {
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
		handle = C.request_device(adapter, request(want), unsafe.SliceData(features), C.size_t(len(features)))
	})
	if err != nil {
		return nil, err
	}
	var supported C.WGPUSupportedLimits
	C.wgpuDeviceGetLimits(handle, &supported)
	has := func(feature uint32) bool { return C.wgpuDeviceHasFeature(handle, C.uint32_t(feature)) != 0 }
	granted := limitsOf(supported.limits, has)
	granted.FailsSilently = want.FailsSilently
	return &device{
		limits:  granted,
		handle:  handle,
		queue:   C.wgpuDeviceGetQueue(handle),
		done:    newSignal(),
		layouts: map[string]*layout{},
		groups:  cache.New[*group](driver.MaxCommands),
	}, nil
}

func (d *device) Limits() driver.Limits    { return d.limits }
func (d *device) Monitor() *driver.Monitor { return &d.monitor }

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
	return errorFrom(C.GoString(message))
}

// errorFrom tells failures apart by their messages, which are all that the library gives.
func errorFrom(message string) error {
	message = strings.Join(strings.Fields(message), " ")
	mentions := func(phrase string) bool { return strings.Contains(strings.ToLower(message), phrase) }
	switch {
	case mentions("not enough memory"), mentions("out of memory"):
		return driver.ErrMemory
	case mentions("device lost"), mentions("device is lost"), mentions("device is invalid"):
		return driver.ErrLost
	}
	return fmt.Errorf("%.600s", message)
}

func (d *device) try(name string, call func()) error {
	return d.monitor.Try(name, func() error { return errorOf(call) })
}

// create is try for a call that makes an object. After an error that is a placeholder, which must be released too.
func create[Handle comparable](d *device, name string, call func() Handle, release func(Handle)) (Handle, error) {
	var made, none Handle
	err := d.try(name, func() { made = call() })
	if err != nil && made != none {
		release(made)
		return none, err
	}
	return made, err
}

// Poll lets finished work fire its callbacks.
func (d *device) Poll() error {
	return d.monitor.Try("poll", func() error {
		err := errorOf(func() { C.wgpuDevicePoll(d.handle, 0, nil) })
		if _, failed := d.done.fired(); failed {
			return driver.ErrLost
		}
		return err
	})
}

// Block sleeps. The library's own wait gives up after five seconds, and fires the callbacks all the same.
func (d *device) Block(uint64) { time.Sleep(100 * time.Microsecond) }

func (d *device) Submitted() uint64 { return d.done.asked }

func (d *device) Finished() uint64 {
	count, _ := d.done.fired()
	return count
}

func (d *device) Release() {
	for _, g := range d.groups.Drain() {
		g.release()
	}
	d.uniforms.release()
	for _, l := range d.layouts {
		l.release()
	}
	_ = errorOf(func() { // so that the thread's next call is not told of this device's end
		C.wgpuQueueRelease(d.queue)
		C.wgpuDeviceRelease(d.handle)
	})
	d.done.free()
}
