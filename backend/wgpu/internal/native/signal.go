package native

// The binding hands C a pointer to Go memory for its callbacks, which the collector can move
// or free before they fire. These callbacks are C, and write to C memory.

/*
#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

typedef void (*callback)(uint32_t status, void *signal);
extern void wgpuBufferMapAsync(void *buffer, uint32_t mode, size_t offset, size_t size, callback done, void *signal);
extern void wgpuQueueOnSubmittedWorkDone(void *queue, callback done, void *signal);

// A signal counts callbacks in its low 63 bits. The top bit is set once one has reported a failure.
static void fire(uint32_t status, void *signal) {
	if (status != 0) atomic_fetch_or((_Atomic uint64_t *)signal, (uint64_t)1 << 63);
	atomic_fetch_add((_Atomic uint64_t *)signal, 1);
}

static void map_buffer(void *buffer, uint32_t mode, size_t size, void *signal) { wgpuBufferMapAsync(buffer, mode, 0, size, fire, signal); }
static void await_queue(void *queue, void *signal) { wgpuQueueOnSubmittedWorkDone(queue, fire, signal); }
*/
import "C"

import (
	"sync/atomic"
	"unsafe"

	"github.com/cogentcore/webgpu/wgpu"
)

// signal is C memory that counts the callbacks that were asked for with it.
type signal struct {
	word  *uint64
	asked uint64
}

const failedBit = 1 << 63

func newSignal() signal { return signal{word: (*uint64)(C.calloc(1, 8))} }

func (s *signal) fired() (count uint64, failed bool) {
	word := atomic.LoadUint64(s.word)
	return word &^ failedBit, word&failedBit != 0
}

// free leaves the word alone if a callback could still write to it.
func (s *signal) free() {
	if count, _ := s.fired(); count == s.asked {
		C.free(unsafe.Pointer(s.word))
	}
	s.word = nil
}

// handles is the layout of the binding's Buffer and Queue.
type handles struct{ device, own unsafe.Pointer }

func (s *signal) onMapped(b *wgpu.Buffer, mode wgpu.MapMode, bytes int) {
	s.asked++
	C.map_buffer((*handles)(unsafe.Pointer(b)).own, C.uint32_t(mode), C.size_t(bytes), unsafe.Pointer(s.word))
}

func (s *signal) onDone(q *wgpu.Queue) {
	s.asked++
	C.await_queue((*handles)(unsafe.Pointer(q)).own, unsafe.Pointer(s.word))
}
