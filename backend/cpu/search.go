package cpu

import (
	"math"
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/millrace-go/millrace/backend/cpu/internal/tile"
)

// A search serves sinks that want only the best k points of each row. It scores a chunk of columns at a time, and
// each row's k-th lowest score so far gives it a limit. Only points within that, the candidates, reach the body.
// They do so with the bits that they have on the exact route, so where a search gives up, that route simply goes on.

// selector is the sinks of a strip.
type selector interface {
	// takeCandidates is given those of each row in the order of their columns, and takeColumns whole columns.
	takeCandidates(w *worker, found []candidate)
	takeColumns(w *worker, sw sweep)
}

// candidate is a point that may win.
type candidate struct {
	lane, col int32
	// value is its score, and later its sum.
	value float32
}

// searcher is the state of one thread's search of a strip.
type searcher struct {
	*worker
	scorer
	strip sweep
	// kth is a tile that holds for each row a score which k points reach, and limits one with what follows from that.
	kth, limits []float32
	// heaps holds the k lowest scores of each row, the highest first, unless k is 1.
	heaps []float32
	// marks has a bit for each score of the chunk that is within its limit. busy lists its words that are not 0.
	marks   []uint64
	busy    []uint16
	pending []candidate
	// scored counts the columns since the search last gave up, and shunned those to leave before it tries again.
	scored, shunned int
}

// selectFrom hands the sinks all that can win in a strip along the rows.
func (w *worker) selectFrom(sw sweep, sinks selector) {
	if w.scoring.kind == noScores {
		sinks.takeColumns(w, sw)
		return
	}
	s := &w.search
	s.start(w, sw)
	for end := sw.origin.col + sw.tiles; sw.origin.col < end && !w.Stopped(); sw.origin.col += sw.tiles {
		left := end - sw.origin.col
		if s.shunned == 0 && left >= tile.PairRows {
			if sw.tiles = s.chunk(left); s.search(sw.origin.col, sw.tiles) {
				continue
			}
		}
		s.settle(sinks)
		sw.tiles = min(max(s.shunned, tile.PairRows), left)
		s.shunned = max(s.shunned-sw.tiles, 0)
		sinks.takeColumns(w, sw)
	}
	s.settle(sinks)
	s.share()
}

func (s *searcher) start(w *worker, sw sweep) {
	if s.worker == nil {
		s.worker, s.kth, s.limits = w, floats(w.lanes), floats(w.lanes)
		s.marks, s.busy = make([]uint64, w.lanes<<columnBits/64), make([]uint16, w.lanes<<columnBits/64)
	}
	s.strip, s.pending, s.scored, s.hasRows = sw, s.pending[:0], 0, false
	tile.Fill(tile.As[uint32](s.kth), infinity)
	if known := s.scoring.kth; known != nil {
		for lane := range sw.lanes {
			s.kth[lane] = math.Float32frombits(atomic.LoadUint32(&known.Words[sw.origin.row+lane]))
		}
	}
	if k := s.wanted(); k > 1 {
		s.heaps = slices.Grow(s.heaps[:0], k*sw.lanes)[:k*sw.lanes]
		for lane := range sw.lanes {
			tile.Fill(tile.As[uint32](s.heaps[lane*k:][:k]), math.Float32bits(s.kth[lane]))
		}
	}
}

const infinity = 0x7f800000

func floats(n int) []float32 { return tile.As[float32](tile.Aligned(n)) }

// share lets other leaves start from what this one has found. Any of those that race is right.
func (s *searcher) share() {
	if s.scoring.kth == nil {
		return
	}
	for lane, kth := range s.kth[:s.strip.lanes] {
		known := &s.scoring.kth.Words[s.strip.origin.row+lane]
		if kth < math.Float32frombits(atomic.LoadUint32(known)) {
			atomic.StoreUint32(known, math.Float32bits(kth))
		}
	}
}

// wanted returns k.
func (j *job) wanted() int { return max(j.Items, 1) }

const (
	longestChunk = 64 * tile.PairRows
	// The scores of a panel have room for 1<<columnBits columns, and lie column after column.
	columnBits = 9
)

// chunk returns how many columns to score next. They start few where each mark is looked at before it is counted.
func (s *searcher) chunk(left int) int {
	const cachedWords, shortest = 1 << 16, 4 * tile.PairRows
	n := min(cachedWords/s.Depth, longestChunk)
	if s.wanted() > 1 {
		n = min(n, s.scored)
	}
	if n = max(n-n%tile.PairRows, shortest); left < n+tile.PairRows {
		return left
	}
	return n
}

// search adds the candidates among n columns to those that are pending, unless they would be too many.
func (s *searcher) search(col, n int) bool {
	s.score(col, n)
	s.scored += n
	count := s.sift(n)
	if s.wanted() > 1 {
		s.rank()
		s.tighten()
		if count > n*s.strip.lanes/32 { // then another sift is quicker than a look at each
			count = s.sift(n)
		}
	}
	if len(s.pending)+count > s.allowance() {
		if s.prune(); len(s.pending)+count > s.allowance() {
			s.giveUp(n)
			return false
		}
	}
	pending, limits := s.pending, s.limits
	for c := range s.marked {
		if !(c.value > limits[c.lane]) {
			pending = append(pending, candidate{c.lane, c.col + int32(col), c.value})
		}
	}
	s.pending = pending
	return true
}

// sift returns how many scores of n columns it has marked.
func (s *searcher) sift(n int) (count int) {
	size, busy, found := n*s.panelLanes(), s.busy[:cap(s.busy)], 0
	for first := 0; first < s.strip.lanes; first += s.panelLanes() {
		start := first << columnBits
		marks := s.marks[start/64:][:ceilDiv(size, 64)]
		s.packer.Sift(marks, s.scores[start:][:size], s.limits[first:])
		for at, word := range marks { // without a branch, which would often be mispredicted
			busy[found] = uint16(start/64 + at)
			found += int((word | -word) >> 63)
		}
	}
	s.busy = busy[:found]
	for _, at := range s.busy {
		count += bits.OnesCount64(s.marks[at])
	}
	return count
}

// marked yields the points that are, with their columns in the chunk.
func (s *searcher) marked(yield func(candidate) bool) {
	laneBits, lanes := bits.TrailingZeros(uint(s.panelLanes()))&31, s.strip.lanes
	inPanel := s.panelLanes() - 1
	for _, word := range s.busy {
		for marks := s.marks[word]; marks != 0; marks &= marks - 1 {
			at := 64*int(word) + bits.TrailingZeros64(marks)
			lane, col := at>>columnBits&^inPanel|at&inPanel, at>>laneBits&(1<<columnBits-1)
			if lane < lanes && !yield(candidate{int32(lane), int32(col), s.scores[at]}) {
				return
			}
		}
	}
}

// rank brings down the k-th scores by those that are marked.
func (s *searcher) rank() {
	k, kth := s.wanted(), s.kth
	for c := range s.marked {
		if c.value < kth[c.lane] {
			heap := s.heaps[int(c.lane)*k:][:k]
			replaceHighest(heap, c.value)
			kth[c.lane] = heap[0]
		}
	}
}

func replaceHighest(heap []float32, score float32) {
	at := 0
	for child := 1; child < len(heap); child = 2*at + 1 {
		var isRight int // a branch would be mispredicted half of the time
		if heap[child] < heap[min(child+1, len(heap)-1)] {
			isRight = 1
		}
		child += isRight
		if heap[child] <= score {
			break
		}
		heap[at], at = heap[child], child
	}
	heap[at] = score
}

// candidatePoints is how many points of the exact route take as long as one candidate.
func (j *job) candidatePoints() int {
	if j.scoring.kind == exactScores {
		return 2 * j.isa.VectorWords
	}
	return 2 * j.isa.VectorWords * j.contraction.scatter()
}

// busyLanes counts those that the exact route works on.
func (s *searcher) busyLanes() int { return ceilDiv(s.strip.lanes, s.panelLanes()) * s.panelLanes() }

// allowance is the most candidates that are worth keeping: those expected, and as many as the scores pay for.
func (s *searcher) allowance() int {
	const mostPaid = 1 << 12
	return 2*s.wanted()*s.strip.lanes + min(s.scored, mostPaid)*s.busyLanes()/(2*s.candidatePoints())
}

// giveUp shuns the last n columns, and so many more that what has been lost is little beside them.
func (s *searcher) giveUp(n int) {
	const patience = 16
	lost := n + len(s.pending)*s.candidatePoints()/s.busyLanes() - (s.scored-n)/2
	s.shunned, s.scored = n+patience*max(lost, 0), 0
}

func (s *searcher) prune() {
	kept := 0
	for _, c := range s.pending {
		if s.pending[kept] = c; !(c.value > s.limits[c.lane]) {
			kept++
		}
	}
	s.pending = s.pending[:kept]
}

// settle hands over the pending candidates.
func (s *searcher) settle(sinks selector) {
	s.prune()
	s.findSums(s.pending)
	sinks.takeCandidates(s.worker, s.pending)
	s.pending = s.pending[:0]
}
