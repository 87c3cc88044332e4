// Package vk is the part of Vulkan 1.2 that the driver uses, called without cgo. Names are those
// of vulkan_core.h, in Go's spelling, and a test compares layouts, constants and signatures with it.
//
// Arguments can point to Go's memory, at any depth. Whatever is passed to a func value is on the heap, which does
// not move, it is kept alive during the call, and Vulkan keeps no pointer afterwards.
package vk

import (
	"fmt"
	"reflect"
	"strings"
)

// Handles.
type (
	Buffer              uint64
	CommandBuffer       uint64
	CommandPool         uint64
	DescriptorPool      uint64
	DescriptorSet       uint64
	DescriptorSetLayout uint64
	Device              uint64
	DeviceMemory        uint64
	Instance            uint64
	PhysicalDevice      uint64
	Pipeline            uint64
	PipelineLayout      uint64
	Queue               uint64
	Semaphore           uint64
	ShaderModule        uint64
)

// Result is what most functions return. A failure is negative.
type Result int32

var failures = map[Result]string{
	ErrorOutOfHostMemory:      "the driver is out of host memory",
	ErrorInitializationFailed: "the driver could not start",
	ErrorIncompatibleDriver:   "no driver for Vulkan 1.2 is installed",
}

func (r Result) Error() string {
	if text, ok := failures[r]; ok {
		return text
	}
	return fmt.Sprintf("Vulkan error %d", int32(r))
}

// Err returns r if it is a failure, and otherwise nil.
func (r Result) Err() error {
	if r < 0 {
		return r
	}
	return nil
}

// CString returns text as C wants it.
func CString(text string) *byte { return &[]byte(text + "\x00")[0] }

// GoString returns the text that C has left in an array.
func GoString(array []byte) string {
	text, _, _ := strings.Cut(string(array), "\x00")
	return text
}

// List calls a function that first counts some things and then fills an array with them.
func List[T any](enumerate func(count *uint32, first *T) Result) ([]T, error) {
	var count uint32
	if err := enumerate(&count, nil).Err(); err != nil || count == 0 {
		return nil, err
	}
	all := make([]T, count)
	err := enumerate(&count, &all[0]).Err()
	return all[:count], err
}

// bindAll sets each field of a struct to the function of its name. Those of extensions can be missing.
func bindAll(functions any, addressOf func(name *byte) uintptr) error {
	for field, value := range reflect.ValueOf(functions).Elem().Fields() {
		if address := addressOf(CString("vk" + field.Name)); address != 0 {
			bind(value.Addr().Interface(), address)
		} else if !strings.HasSuffix(field.Name, "KHR") {
			return fmt.Errorf("the Vulkan library has no vk%s", field.Name)
		}
	}
	return nil
}

// NewInstance loads the system's Vulkan loader, and makes an instance that lasts as long as the process.
func NewInstance(application string) (Instance, *InstanceFunctions, error) {
	entry, err := load()
	if err != nil {
		return 0, nil, err
	}
	var instance Instance
	var getInstanceProcAddr func(Instance, *byte) uintptr
	bind(&getInstanceProcAddr, entry)
	addressOf := func(name *byte) uintptr { return getInstanceProcAddr(instance, name) }

	var global globalFunctions
	if err := bindAll(&global, addressOf); err != nil {
		return 0, nil, err
	}
	info := InstanceCreateInfo{SType: StructureTypeInstanceCreateInfo, PApplicationInfo: &ApplicationInfo{
		SType: StructureTypeApplicationInfo, PEngineName: CString(application), APIVersion: APIVersion13,
	}}
	if err := global.CreateInstance(&info, nil, &instance).Err(); err != nil {
		return 0, nil, err
	}
	functions := new(InstanceFunctions)
	return instance, functions, bindAll(functions, addressOf)
}

// FunctionsOf returns the functions of a device.
func (f *InstanceFunctions) FunctionsOf(device Device) (*DeviceFunctions, error) {
	functions := new(DeviceFunctions)
	addressOf := func(name *byte) uintptr { return f.GetDeviceProcAddr(device, name) }
	if err := bindAll(functions, addressOf); err != nil {
		return nil, err
	}
	functions.quicken(addressOf)
	return functions, nil
}
