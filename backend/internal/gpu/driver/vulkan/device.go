package vulkan

import (
	"sync/atomic"
	"unsafe"

	"github.com/millrace-go/millrace/backend/internal/gpu/driver"
	"github.com/millrace-go/millrace/backend/internal/gpu/driver/vulkan/vk"
)

// device is a [driver.Device].
type device struct {
	api     *vk.DeviceFunctions
	handle  vk.Device
	adapter *adapter
	limits  driver.Limits
	monitor driver.Monitor

	timeline
	recordings
	blocks  []*block
	layouts map[string]*layout
	// ids counts buffers and pipelines, whose handles the API may use twice. compiles counts pipelines alone.
	ids, compiles atomic.Uint64
}

func (a *adapter) open(limits driver.Limits) (*device, error) {
	var extensions []*byte
	for _, name := range a.extensions {
		extensions = append(extensions, vk.CString(name))
	}
	info := vk.DeviceCreateInfo{
		SType: vk.StructureTypeDeviceCreateInfo, PNext: unsafe.Pointer(&a.usefulFeatures().core),
		QueueCreateInfoCount: 1,
		PQueueCreateInfos: &vk.DeviceQueueCreateInfo{
			SType: vk.StructureTypeDeviceQueueCreateInfo, QueueFamilyIndex: a.family,
			QueueCount: 1, PQueuePriorities: new(float32(1)),
		},
		EnabledExtensionCount: uint32(len(extensions)), PpEnabledExtensionNames: unsafe.SliceData(extensions),
	}
	d := &device{adapter: a, limits: limits, layouts: map[string]*layout{}}
	err := errorOf(a.api.CreateDevice(a.handle, &info, nil, &d.handle))
	if err != nil {
		return nil, err
	}
	if d.api, err = a.api.FunctionsOf(d.handle); err != nil {
		a.api.DestroyDevice(d.handle, nil)
		return nil, err
	}
	if err = d.startRecordings(); err == nil {
		err = d.startTimeline()
	}
	if err != nil {
		d.Release()
		return nil, err
	}
	return d, nil
}

func (d *device) Limits() driver.Limits    { return d.limits }
func (d *device) Monitor() *driver.Monitor { return &d.monitor }

func errorOf(result vk.Result) error {
	switch result {
	case vk.ErrorOutOfDeviceMemory, vk.ErrorOutOfHostMemory, vk.ErrorTooManyObjects, vk.ErrorMemoryMapFailed:
		return driver.ErrMemory
	case vk.ErrorDeviceLost:
		return driver.ErrLost
	}
	return result.Err()
}

func (d *device) try(name string, call func() vk.Result) error {
	return d.monitor.Try(name, func() error { return errorOf(call()) })
}

func (d *device) Release() {
	d.confirmAll()
	d.releaseRecordings()
	d.releaseTimeline()
	for _, l := range d.layouts {
		l.release()
	}
	d.adapter.api.DestroyDevice(d.handle, nil)
}
