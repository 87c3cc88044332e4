package exec

import (
	"math"
	"math/bits"

	"github.com/millrace-go/millrace/fuse"
)

// box is a part of a pass's domain: a range of rows, of columns and of the depth.
type box [3]struct{ start, len int }

// The axes.
const (
	rows = iota
	cols
	depth
)

func (b *box) points() float64 { return float64(b[rows].len) * float64(b[cols].len) }

// smallWindow is the size below which it is better to spill a buffer than to halve the window again.
const smallWindow = 1 << 16

func (r *kernelRunner) firstBound() float64 {
	if r.isPaced() {
		return r.firstPacedPoints()
	}
	if r.kind == fuse.Compact && r.session.limits.Shared {
		return float64(r.session.limits.StagedWords) // so that room is not taken for what is dropped
	}
	return math.Inf(1)
}

// cover runs the pass on b, in as many windows as it takes. Windows hold whole
// leaves, so how b is cut changes no bit of the result.
func (r *kernelRunner) cover(b *box) error {
	if err := r.session.ctx.Err(); err != nil {
		return err
	}
	pressure, widest := r.pressure(b)
	if pressure > 1 {
		if low, high, ok := r.halve(b); ok && r.helps(b, &low, pressure) {
			return r.coverBoth(&low, &high)
		}
		if widest > r.session.limits.ViewWords {
			return r.tooLarge(widest)
		}
	}
	err := r.runPaced(b)
	if !r.session.mayRetry(err) {
		return err
	}
	if err := r.session.wait(); err != nil {
		return err
	}
	low, high, canHalve := r.halve(b)
	if !canHalve || b.points() <= smallWindow {
		if hasRoom, err := r.frame.makeRoom(); err != nil {
			return err
		} else if hasRoom {
			r.maxPoints = r.firstBound()
			return r.cover(b)
		}
	}
	if !canHalve {
		return r.session.fatal(err)
	}
	r.maxPoints = max(low.points(), 1)
	return r.coverBoth(&low, &high)
}

func (r *kernelRunner) coverBoth(low, high *box) error {
	if err := r.cover(low); err != nil {
		return err
	}
	return r.cover(high)
}

// helps is false where the pressure comes from what every window needs, such as a table.
func (r *kernelRunner) helps(whole, half *box, pressure float64) bool {
	less, _ := r.pressure(half)
	return less < pressure || whole.points() > r.maxPoints
}

// pressure returns the largest share of any limit that a window over b takes, and its longest view.
func (r *kernelRunner) pressure(b *box) (pressure float64, widest int) {
	k, limits, staged := r.pass.Kernel, r.session.limits, 0
	if !r.isSmall {
		staged, widest = r.footprint(b)
	}
	longest := max(widest, b[rows].len, b[cols].len, b[depth].len)
	pressure = max(float64(longest)/float64(limits.ViewWords), float64(staged)/float64(limits.StagedWords))
	if limits.Work > 0 {
		pressure = max(pressure, b.points()*(k.Cost+k.TermCost*float64(b[depth].len))/r.work())
	}
	return max(pressure, b.points()/r.maxPoints), widest
}

// work returns how many operations a window may hold. A backend learns nothing of its speed from a paced
// kernel, so once such a one has been timed and found quick, only the backend's limit holds.
func (r *kernelRunner) work() float64 {
	if r.isPaced() && r.maxPoints > r.firstPacedPoints() {
		return r.session.limits.Work
	}
	return r.session.work()
}

// footprint returns how many words a window over b stages, tables aside, and its longest view.
func (r *kernelRunner) footprint(b *box) (staged, widest int) {
	p := &r.pass
	r.measureReads(b)
	r.measureWrites(b)
	for n, reach := range r.reads {
		units, isStaged := reach.span, r.stores[p.Reads[n].Buffer].buffer == nil
		if isStaged && p.Reads[n].Words == 0 {
			units = reach.packing().units
			staged += wordsFor(units * reach.unit)
		}
		widest = max(widest, reach.length(units))
	}
	// Each window of a compaction is a round trip and a move of what it has kept. So it may take room for all at once,
	// if that is in proportion to what it reads.
	const widening = 4
	widestRead := widest
	for n, out := range r.writes {
		s, size := r.stores[p.Writes[n].Buffer], out.span
		takesRoom := s.isPinned || r.kind == fuse.Compact && !s.isOnHost && size/widening <= widestRead
		if s.buffer == nil && !takesRoom {
			size = out.dense()
			staged += size
		}
		widest = max(widest, size)
	}
	return staged, widest
}

// halve cuts b along the axis that lowers its pressure most.
func (r *kernelRunner) halve(b *box) (low, high box, ok bool) {
	best := math.Inf(1)
	for axis, unit := range [3]int{max(r.pass.RowLeaf, 1), r.pass.Leaf, max(r.pass.DepthLeaf, 1)} {
		units := (b[axis].len + unit - 1) / unit
		if units < 2 {
			continue
		}
		first, second := *b, *b
		first[axis].len = unit << (bits.Len(uint(units-1)) - 1)
		second[axis].start += first[axis].len
		second[axis].len -= first[axis].len

		// Between equal loads, the shorter spans keep windows square and contiguous.
		pressure, _ := r.pressure(&first)
		spans := 0
		r.measureReads(&first)
		for _, reach := range r.reads {
			spans += reach.span
		}
		if score := pressure * (1 + 1e-3*math.Log2(float64(1+spans))); score < best {
			low, high, ok, best = first, second, true, score
		}
	}
	return low, high, ok
}
