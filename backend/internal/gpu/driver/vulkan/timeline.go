package vulkan

import (
	"slices"
	"time"
	"unsafe"

	"github.com/millrace-go/millrace/backend/internal/gpu/driver"
	"github.com/millrace-go/millrace/backend/internal/gpu/driver/vulkan/vk"
)

// timeline numbers submissions. Each sets a semaphore to its number when it ends.
type timeline struct {
	queue               vk.Queue
	semaphore           vk.Semaphore
	submitted, finished uint64
	// retired has been released, and waits for submissions that use it.
	retired []retiree

	// These are arguments that would otherwise be allocated for each call.
	submitInfo vk.SubmitInfo
	numberInfo vk.TimelineSemaphoreSubmitInfo
	number     uint64
}

type retiree struct {
	lastUse uint64
	free    func()
}

func (d *device) startTimeline() error {
	d.api.GetDeviceQueue(d.handle, d.adapter.family, 0, &d.queue)
	d.numberInfo = vk.TimelineSemaphoreSubmitInfo{
		SType: vk.StructureTypeTimelineSemaphoreSubmitInfo, SignalSemaphoreValueCount: 1,
		PSignalSemaphoreValues: &d.number,
	}
	d.submitInfo = vk.SubmitInfo{
		SType: vk.StructureTypeSubmitInfo, PNext: unsafe.Pointer(&d.numberInfo),
		CommandBufferCount: 1, SignalSemaphoreCount: 1, PSignalSemaphores: &d.semaphore,
	}
	kind := vk.SemaphoreTypeCreateInfo{
		SType: vk.StructureTypeSemaphoreTypeCreateInfo, SemaphoreType: vk.SemaphoreTypeTimeline,
	}
	info := vk.SemaphoreCreateInfo{SType: vk.StructureTypeSemaphoreCreateInfo, PNext: unsafe.Pointer(&kind)}
	return errorOf(d.api.CreateSemaphore(d.handle, &info, nil, &d.semaphore))
}

func (d *device) Submit(commands []driver.Command) error {
	r, err := d.recordingOf(commands)
	if err != nil {
		return err
	}
	r.setUniforms(commands)
	d.number, d.submitInfo.PCommandBuffers = d.submitted+1, &r.handle
	err = d.try("submit", func() vk.Result { return d.api.QueueSubmit(d.queue, 1, &d.submitInfo, 0) })
	if err != nil {
		return err
	}
	d.submitted++
	r.lastUse = d.submitted
	for k := range commands {
		c := &commands[k]
		if c.Pipeline != nil {
			c.Pipeline.(*pipeline).lastUse = d.submitted
		}
		for r := range rangesOf(c) {
			r.Buffer.(*buffer).lastUse = d.submitted
		}
	}
	return nil
}

func (d *device) Submitted() uint64 { return d.submitted }
func (d *device) Finished() uint64  { return d.finished }

func (d *device) Poll() error {
	err := d.try("poll", func() vk.Result {
		result := d.api.GetSemaphoreCounterValue(d.handle, d.semaphore, &d.number)
		if errorOf(result) == nil && d.number > d.submitted { // Windows releases all waiters of a lost device in this way
			return vk.ErrorDeviceLost
		}
		return result
	})
	if err == nil && d.number > d.finished {
		d.finished = d.number
		d.freeRetired()
	}
	return err
}

func (d *device) Block(submission uint64) {
	const longest = uint64(time.Millisecond)
	info := vk.SemaphoreWaitInfo{
		SType: vk.StructureTypeSemaphoreWaitInfo, SemaphoreCount: 1, PSemaphores: &d.semaphore, PValues: &submission,
	}
	// If the device is lost, the next Poll says so.
	_ = d.try("poll", func() vk.Result { return d.api.WaitSemaphores(d.handle, &info, longest) })
}

// retire calls free once a submission has ended.
func (d *device) retire(lastUse uint64, free func()) {
	if lastUse <= d.finished {
		free()
	} else {
		d.retired = append(d.retired, retiree{lastUse, free})
	}
}

func (d *device) freeRetired() {
	d.retired = slices.DeleteFunc(d.retired, func(r retiree) bool {
		if r.lastUse <= d.finished {
			r.free()
		}
		return r.lastUse <= d.finished
	})
}

// releaseTimeline is for an idle device.
func (d *device) releaseTimeline() {
	d.finished = d.submitted
	d.freeRetired()
	d.api.DestroySemaphore(d.handle, d.semaphore, nil)
}
