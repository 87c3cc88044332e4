package exec

import (
	"math/bits"
	"time"

	"github.com/millrace-go/millrace/wgsl/ir"
)

// A kernel with a loop of unknown length starts with a small window, and goes on with windows that take
// about pacedTime.
const pacedTime = 8 * time.Millisecond

func (r *kernelRunner) isPaced() bool {
	return r.session.limits.Work > 0 && r.pass.Kernel.Turns >= ir.MaxTurns
}

// firstPacedPoints fills a device of the backend's kind once. Fewer would be hardly quicker.
func (r *kernelRunner) firstPacedPoints() float64 {
	const fewest, most, workForEach = 1 << 14, 1 << 18, 1 << 22
	return min(max(r.session.limits.Work/workForEach, fewest), most)
}

// coverPaced takes as much off the front of b as the latest window allows, until the rest fits.
func (r *kernelRunner) coverPaced(b *box) error {
	axis, unit := cols, r.pass.Leaf
	if b[rows].len > 1 {
		axis, unit = rows, max(r.pass.RowLeaf, 1)
	}
	for b.points() > r.maxPoints && b[axis].len > unit {
		units := max(int(r.maxPoints/b.points()*float64(b[axis].len))/unit, 1)
		front := *b
		front[axis].len = unit << (bits.Len(uint(units)) - 1)
		if err := r.cover(&front); err != nil {
			return err
		}
		b[axis].start += front[axis].len
		b[axis].len -= front[axis].len
	}
	return r.cover(b)
}

// runPaced times a window, unless it is the last. No two are queued together, since either may take long.
func (r *kernelRunner) runPaced(b *box) error {
	if !r.isPaced() {
		return r.runWindow(b)
	}
	s := r.session
	if s.waits < s.pacedArrival {
		if err := s.wait(); err != nil {
			return err
		}
	}
	start := time.Now()
	if err := r.runWindow(b); err != nil {
		return err
	}
	if b[rows].start+b[rows].len == r.pass.Rows && b[cols].start+b[cols].len == r.pass.Cols {
		s.pacedArrival = s.waits + 1
		return nil
	}
	if err := s.wait(); err != nil {
		return err
	}
	const fastestGrowth = 4
	speed := b.points() / max(time.Since(start).Seconds(), 1e-6)
	r.maxPoints = max(min(2*speed*pacedTime.Seconds(), fastestGrowth*r.maxPoints), r.firstPacedPoints())
	return nil
}
