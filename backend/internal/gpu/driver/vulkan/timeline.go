package vulkan

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/millrace-go/millrace/backend/internal/gpu/driver"
	"github.com/millrace-go/millrace/backend/internal/gpu/driver/vulkan/vk"
)

// timeline numbers submissions. Most set a semaphore to their number when they end. But that raises an interrupt,
// which can hold up the waiting core for longer than a small job takes. So work that is repeated on an idle
// device is submitted quietly, and is seen to end by the mark, a word of host memory that every recording sets.
// If that were slow to show, Block would ask for a signal after all.
type timeline struct {
	semaphore vk.Semaphore
	mark      *buffer
	// These number the latest submissions: of all, of those that have ended, and of those that the API has
	// confirmed to have ended. Only then may what they use be freed or recorded anew.
	submitted, finished, confirmed uint64
	// retired has been released, and waits for submissions that use it.
	retired []retiree
	// counter is an argument that would otherwise be allocated for each call.
	counter uint64

	queue queue
}

// queue is shared with Block, which may add a signal.
type queue struct {
	sync.Mutex
	handle vk.Queue
	// These number the latest submissions: of all, of the quiet ones, and of those that the semaphore will tell of.
	latest, quiet uint64
	signalled     atomic.Uint64

	// These are arguments that would otherwise be allocated for each call.
	submitInfo vk.SubmitInfo
	numberInfo vk.TimelineSemaphoreSubmitInfo
	number     uint64
}

type retiree struct {
	lastUse uint64
	free    func()
}

// mostUnconfirmed bounds what the API has to remember of quiet submissions.
const mostUnconfirmed = 256

func (d *device) startTimeline() (err error) {
	d.api.GetDeviceQueue(d.handle, d.adapter.family, 0, &d.queue.handle)
	if d.mark, err = d.newBuffer("the mark", driver.Download, vk.BufferUsageTransferDstBit, 1); err != nil {
		return err
	}
	kind := vk.SemaphoreTypeCreateInfo{
		SType: vk.StructureTypeSemaphoreTypeCreateInfo, SemaphoreType: vk.SemaphoreTypeTimeline,
	}
	info := vk.SemaphoreCreateInfo{SType: vk.StructureTypeSemaphoreCreateInfo, PNext: unsafe.Pointer(&kind)}
	return errorOf(d.api.CreateSemaphore(d.handle, &info, nil, &d.semaphore))
}

func (d *device) Submit(commands []driver.Command) error {
	r, isNew, err := d.recordingOf(commands)
	if err != nil {
		return err
	}
	r.setUniforms(commands)
	isQuiet := !isNew && d.isIdle() && d.submitted-d.confirmed < mostUnconfirmed
	// No barrier follows the mark. If the last has not shown by now, it could later be taken for this one.
	isQuiet = isQuiet && atomic.SwapUint32(&d.mark.contents()[0], 0) != 0
	err = d.try("submit", func() vk.Result {
		d.queue.Lock()
		defer d.queue.Unlock()
		return d.enqueue(&r.handle, d.submitted+1, isQuiet)
	})
	if err != nil {
		return err
	}
	d.submitted++
	d.noteUses(r, commands)
	return nil
}

// enqueue submits some commands, if there are any, under a number. The queue is locked.
func (d *device) enqueue(commands *vk.CommandBuffer, number uint64, isQuiet bool) vk.Result {
	q := &d.queue
	q.submitInfo = vk.SubmitInfo{SType: vk.StructureTypeSubmitInfo}
	if commands != nil {
		q.submitInfo.CommandBufferCount, q.submitInfo.PCommandBuffers = 1, commands
	}
	if !isQuiet {
		q.number, q.numberInfo = number, vk.TimelineSemaphoreSubmitInfo{
			SType: vk.StructureTypeTimelineSemaphoreSubmitInfo, SignalSemaphoreValueCount: 1,
			PSignalSemaphoreValues: &q.number,
		}
		q.submitInfo.PNext = unsafe.Pointer(&q.numberInfo)
		q.submitInfo.SignalSemaphoreCount, q.submitInfo.PSignalSemaphores = 1, &d.semaphore
	}
	result := d.api.QueueSubmit(q.handle, 1, &q.submitInfo, 0)
	if result.Err() == nil {
		if q.latest = number; isQuiet {
			q.quiet = number
		} else {
			q.signalled.Store(number)
		}
	}
	return result
}

// noteUses ties all that the latest submission names to it.
func (d *device) noteUses(r *recording, commands []driver.Command) {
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
}

func (d *device) Submitted() uint64 { return d.submitted }
func (d *device) Finished() uint64  { return d.finished }
func (d *device) isIdle() bool      { return d.finished == d.submitted }

func (d *device) Poll() error {
	err := d.try("poll", func() vk.Result {
		if d.queue.quiet > d.finished && atomic.LoadUint32(&d.mark.contents()[0]) != 0 {
			d.finished = d.queue.quiet
		}
		if d.queue.signalled.Load() <= d.confirmed {
			return 0
		}
		return d.readSemaphore()
	})
	if err == nil {
		d.freeRetired()
	}
	return err
}

func (d *device) readSemaphore() vk.Result {
	result := d.api.GetSemaphoreCounterValue(d.handle, d.semaphore, &d.counter)
	switch {
	case result.Err() != nil:
	case d.counter > d.submitted: // Windows releases all waiters of a lost device in this way
		return vk.ErrorDeviceLost
	default:
		d.confirmed, d.finished = max(d.confirmed, d.counter), max(d.finished, d.counter)
	}
	return result
}

func (d *device) Block(submission uint64) {
	const longest = uint64(time.Millisecond)
	info := vk.SemaphoreWaitInfo{
		SType: vk.StructureTypeSemaphoreWaitInfo, SemaphoreCount: 1, PSemaphores: &d.semaphore, PValues: &submission,
	}
	// If the device is lost, the next Poll says so.
	_ = d.try("poll", func() (result vk.Result) {
		if submission, result = d.signalFor(submission); result.Err() != nil {
			return result
		}
		return d.api.WaitSemaphores(d.handle, &info, longest)
	})
}

// signalFor returns a number that the semaphore takes once a submission has ended, and asks for one if need be.
func (d *device) signalFor(submission uint64) (uint64, vk.Result) {
	q := &d.queue
	q.Lock()
	defer q.Unlock()
	switch {
	case submission > q.quiet:
		return submission, 0
	case submission < q.quiet: // it had ended by then
		return 0, 0
	case q.latest > q.quiet:
		return q.quiet + 1, 0
	case q.signalled.Load() < q.quiet:
		return q.quiet, d.enqueue(nil, q.quiet, false)
	}
	return q.quiet, 0
}

// retire calls free once a submission has ended.
func (d *device) retire(lastUse uint64, free func()) {
	if lastUse <= d.confirmed {
		free()
		return
	}
	d.retired = append(d.retired, retiree{lastUse, free})
	if d.isIdle() {
		d.freeRetired()
	}
}

func (d *device) freeRetired() {
	if len(d.retired) > 0 && d.isIdle() && d.confirmed < d.submitted {
		d.confirmAll()
	}
	d.retired = slices.DeleteFunc(d.retired, func(r retiree) bool {
		if r.lastUse <= d.confirmed {
			r.free()
		}
		return r.lastUse <= d.confirmed
	})
}

// confirmAll waits for all work, which takes no time on an idle device.
func (d *device) confirmAll() {
	d.queue.Lock()
	defer d.queue.Unlock()
	_ = d.api.DeviceWaitIdle(d.handle) // which fails only where no work can be left
	d.finished, d.confirmed = d.submitted, d.submitted
}

// releaseTimeline is for when all work has been confirmed.
func (d *device) releaseTimeline() {
	d.freeRetired()
	if d.mark != nil {
		d.mark.free()
	}
	d.api.DestroySemaphore(d.handle, d.semaphore, nil)
}
