package gpu

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"time"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/backend/internal/gpu/driver"
)

// buffer is a buffer of the device. It goes back to the pool only once the work that
// names it has been submitted, so that destroying what is idle is always safe.
type buffer struct {
	driver.Buffer
	class
	device *device
	// number counts the buffers that were made before it.
	number int
	idleAt time.Time
	// isClear says that a buffer of flagsClass is known to hold zeros.
	isClear bool
}

// Release is for a buffer that outlived its run.
func (b *buffer) Release() {
	b.device.mu.Lock()
	defer b.device.mu.Unlock()
	b.device.put(b)
}

// class is what makes buffers interchangeable.
type class struct {
	use   driver.Use
	words int
}

// pool keeps buffers for reuse, since a new one costs far more than the kernel that fills it.
type pool struct {
	budget, storage int // words of storage: allowed, and held
	all             map[*buffer]bool
	idle            map[class][]*buffer
	counts          map[class]int // idle or not
	idleStorage     int
	made            int
	sweeper         *time.Timer
}

const (
	// maxIdle is how long an unused buffer is kept.
	maxIdle = 3 * time.Second
	// spareWords is how much more can lie idle than is in use.
	spareWords = 1 << 30
)

func newPool(budget int) pool {
	return pool{budget: budget, all: map[*buffer]bool{}, idle: map[class][]*buffer{}, counts: map[class]int{}}
}

// classOf rounds a size up by at most an eighth, or for staging, which has few sizes, to a power of four.
func classOf(use driver.Use, words int) class {
	if !use.IsStorage() {
		return class{use, min(1<<((bits.Len(uint(max(words, 1024)-1))+1)&^1), stagingWords)}
	}
	step := max(1<<bits.Len(uint(words))/16, 64)
	return class{use, (words + step - 1) / step * step}
}

// reuse returns an idle buffer that is not busy, or nil. It takes the one that was made first, so that a
// repeated run meets the buffers that it had before, and the driver can reuse what it has made for them.
func (d *device) reuse(c class) *buffer {
	for k, b := range slices.Backward(d.idle[c]) {
		if !b.IsBusy() {
			d.takeIdle(c, k)
			return b
		}
	}
	return nil
}

func (d *device) takeIdle(c class, k int) {
	d.idle[c] = slices.Delete(d.idle[c], k, k+1)
	if c.use.IsStorage() {
		d.idleStorage -= c.words
	}
}

// get returns a buffer of at least the given size. When memory runs out it empties the pool and tries again.
func (d *device) get(c class, words int) (*buffer, error) {
	if b := d.reuse(c); b != nil {
		return b, nil
	}
	if d.idleStorage > spareWords+d.storage-d.idleStorage {
		d.destroyIdle(time.Now())
	}
	b, err := d.create(c)
	if errors.Is(err, backend.ErrMemory) {
		d.destroyIdle(time.Now())
		if c.use.IsStorage() {
			c.words = (words + 3) &^ 3
		}
		return d.create(c)
	}
	return b, err
}

func (d *device) create(c class) (*buffer, error) {
	if c.use.IsStorage() && c.words > d.budget-d.storage {
		return nil, fmt.Errorf("%w: %d more bytes would pass the memory budget of %d",
			backend.ErrMemory, 4*c.words, 4*d.budget)
	}
	made, err := d.driver.NewBuffer(c.use, c.words)
	if errors.Is(err, driver.ErrMemory) {
		return nil, fmt.Errorf("%w: the device has no buffer of %d bytes to give", backend.ErrMemory, 4*c.words)
	} else if err != nil {
		return nil, err
	}
	b := &buffer{Buffer: made, class: c, device: d, number: d.made}
	d.made++
	d.all[b] = true
	d.count(b, 1)
	return b, nil
}

func (d *device) count(b *buffer, change int) {
	d.counts[b.class] += change
	if d.counts[b.class] == 0 {
		delete(d.counts, b.class)
		delete(d.idle, b.class)
	}
	if b.use.IsStorage() {
		d.storage += change * b.words
	}
	d.stats.BytesHeld += int64(4 * change * b.words)
	d.stats.PeakBytesHeld = max(d.stats.PeakBytesHeld, d.stats.BytesHeld)
}

func (d *device) put(b *buffer) {
	if !d.all[b] { // the backend has been closed
		return
	}
	b.idleAt = time.Now()
	latestFirst := func(other *buffer, number int) int { return number - other.number }
	place, _ := slices.BinarySearchFunc(d.idle[b.class], b.number, latestFirst)
	d.idle[b.class] = slices.Insert(d.idle[b.class], place, b)
	if b.use.IsStorage() {
		d.idleStorage += b.words
	}
	if d.sweeper == nil {
		d.sweeper = time.AfterFunc(maxIdle, d.sweep)
	}
}

func (d *device) sweep() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.driver == nil {
		return
	}
	_ = d.driver.Poll() // which ends the waits of cancelled runs, and frees what was destroyed
	d.destroyIdle(time.Now().Add(-maxIdle))
	d.sweeper = nil
	for _, list := range d.idle {
		if len(list) > 0 && d.sweeper == nil {
			d.sweeper = time.AfterFunc(maxIdle, d.sweep)
		}
	}
}

// destroyIdle destroys the buffers that have been idle since a time or longer.
func (d *device) destroyIdle(since time.Time) {
	for c := range d.idle {
		for k := len(d.idle[c]) - 1; k >= 0; k-- {
			if b := d.idle[c][k]; !b.idleAt.After(since) && !b.IsBusy() {
				d.takeIdle(c, k)
				d.destroy(b)
			}
		}
	}
}

func (d *device) destroy(b *buffer) {
	delete(d.all, b)
	d.count(b, -1)
	b.Buffer.Release()
}

func (d *device) destroyAll() {
	if d.sweeper != nil {
		d.sweeper.Stop()
	}
	for b := range d.all {
		d.destroy(b)
	}
}
