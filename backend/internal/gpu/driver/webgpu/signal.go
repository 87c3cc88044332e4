package webgpu

/*
#include <stdatomic.h>
#include <stdlib.h>
#include "api.h"

// A signal counts callbacks in its low 63 bits. The top bit is set once one has reported a failure.
static void fire(uint32_t status, void *signal) {
	if (status != 0) atomic_fetch_or((_Atomic uint64_t *)signal, (uint64_t)1 << 63);
	atomic_fetch_add((_Atomic uint64_t *)signal, 1);
}

static WGPUStatusCallback signal_callback(void) { return fire; }
*/
import "C"

import (
	"sync/atomic"
	"unsafe"
)

// signal counts the callbacks that were asked for with it. They are C and write to C memory, since
// they can fire long after the call, when the collector may have freed any memory of Go's.
type signal struct {
	word  *uint64
	asked uint64
}

const failedBit = 1 << 63

var fire = C.signal_callback()

func newSignal() signal { return signal{word: (*uint64)(C.calloc(1, 8))} }

// ask returns the arguments for a call that will fire s once.
func (s *signal) ask() (callback C.WGPUStatusCallback, userdata unsafe.Pointer) {
	s.asked++
	return fire, unsafe.Pointer(s.word)
}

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
