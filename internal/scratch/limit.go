package scratch

import (
	"fmt"
	"math"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"
)

const (
	// smallWords is the size up to which memory is taken for granted.
	smallWords = 1 << 14
	// mostWords is the size whose bytes an int can count.
	mostWords = math.MaxInt / 4
	// allowanceBytes is how much is granted between two looks at the system, which take microseconds.
	allowanceBytes = 16 << 20
	// arenaBytes is the step in which Go takes address space.
	arenaBytes = 64 << 20
)

// Check returns an error if the process cannot have so many more words, since Go would end it.
// Before it refuses, it has garbage and idle blocks collected. It reserves nothing.
func Check(words int) error {
	if isSmall(words) {
		return nil
	}
	process.Lock()
	defer process.Unlock()
	return process.grant(words)
}

// isSmall is false for a size that has overflowed.
func isSmall(words int) bool { return uint(words) <= smallWords }

// budget decides whether memory can be had. Its lock is held around grant.
type budget struct {
	sync.Mutex
	allowance uint64 // bytes that were found to fit, and are not yet granted

	readCapacity func() uint64
	capacity     uint64
	readAt       time.Time
}

var process = budget{readCapacity: capacityBytes}

func (b *budget) grant(words int) error {
	if uint(words) > mostWords {
		return fmt.Errorf("%d words are more than this platform can address", uint(words))
	}
	bytes := 4 * uint64(words)
	if bytes <= b.allowance {
		b.allowance -= bytes
		return nil
	}
	b.allowance = 0
	if time.Since(b.readAt).Abs() > time.Second { // a container can be resized
		b.capacity, b.readAt = b.readCapacity(), time.Now()
	}
	if bytes > b.capacity {
		return fmt.Errorf("%d bytes are more than the %d that this process can hold", bytes, b.capacity)
	}

	needed := bytes + bytes/256 + allowanceBytes // with Go's own records and the page tables
	const plenty = 16                            // times a size, free space surely holds it in one piece
	if now := measure(); now.held+needed <= b.capacity && (needed <= now.reusable/plenty || canMap(needed+arenaBytes)) {
		b.allowance = allowanceBytes
		return nil
	}
	runtime.GC() // a pool lets go at the second collection
	debug.FreeOSMemory()
	switch now := measure(); {
	case now.held+needed > b.capacity:
		return fmt.Errorf("%d bytes do not fit: this process holds %d, and can hold %d", bytes, now.held, b.capacity)
	case !canMap(needed+arenaBytes) && !heapHasGap(bytes, min(now.reusable, b.capacity-now.held)):
		return fmt.Errorf("%d bytes do not fit in the address space that is left to this process", bytes)
	}
	return nil
}

// usage is in bytes.
type usage struct {
	// held includes what Go has allocated and nobody has touched yet, which the system does not count.
	held uint64
	// reusable is address space that Go keeps for later allocations. It need not be in one piece.
	reusable uint64
}

func measure() usage {
	samples := []metrics.Sample{
		{Name: "/memory/classes/total:bytes"},
		{Name: "/memory/classes/heap/released:bytes"},
		{Name: "/memory/classes/heap/free:bytes"},
	}
	metrics.Read(samples)
	total, released, free := samples[0].Value.Uint64(), samples[1].Value.Uint64(), samples[2].Value.Uint64()
	return usage{held: max(total-released, residentBytes()), reusable: released + free}
}
