package cpu

import "github.com/millrace-go/millrace/backend/cpu/internal/tile"

// compact lets each task write where its first point would go, in scratch memory, and
// then move that to its place.
func (j *job) compact() {
	size := j.taskPoints()
	tasks := ceilDiv(j.Cols, size)
	if j.threads(tasks) == 1 {
		j.compactAlone(tasks, size)
		return
	}
	wordsBefore := make([]int, len(j.Sinks)+1)
	for n, sink := range j.Sinks {
		wordsBefore[n+1] = wordsBefore[n] + sink.Words
	}
	spread, err := borrow(product(wordsBefore[len(j.Sinks)], j.Cols))
	if err != nil {
		j.compactAlone(tasks, size)
		return
	}
	defer spread.Release()
	partOf := func(sink, task int) []uint32 {
		return spread.Words[wordsBefore[sink]*j.Cols+task*size*j.Sinks[sink].Words:]
	}
	starts := make([]int, tasks+1)
	j.parallel(tasks, func(w *worker, task int) {
		room := func(sink int) []uint32 { return partOf(sink, task) }
		starts[task+1] = w.compress(task*size, min(size, w.Cols-task*size), room)
	})
	for task := range tasks {
		starts[task+1] += starts[task]
	}
	j.parallel(tasks, func(w *worker, task int) {
		for sink := range w.Sinks {
			words := w.Sinks[sink].Words
			copy(w.output(sink, 0)[starts[task]*words:starts[task+1]*words], partOf(sink, task))
		}
	})
	wordsOf(j.Count)[0] = uint32(starts[tasks])
}

// compactAlone needs no scratch memory, since one thread knows the place of each point at once.
func (j *job) compactAlone(tasks, size int) {
	total := 0
	room := func(sink int) []uint32 { return j.output(sink, 0)[total*j.Sinks[sink].Words:] }
	for task := 0; task < tasks && !j.Stopped(); task++ {
		total += j.caller.compress(task*size, min(size, j.Cols-task*size), room)
	}
	wordsOf(j.Count)[0] = uint32(total)
}

// compress writes what is kept of n columns to the room of each sink, and returns how much that is.
func (w *worker) compress(col, n int, room func(sink int) []uint32) (count int) {
	if tiles := n / w.lanes; tiles > 0 {
		s := w.sweeper(compressing, alongCols)
		for sink := range w.Sinks {
			s.StartAppending(2*sink+1, room(sink), tiles)
		}
		s.line(point{col: col}, tiles*w.lanes)
		count = s.Appended(1)
	}
	rest := n % w.lanes
	if rest == 0 {
		return count
	}
	s := w.sweeper(values, alongCols)
	block := w.scratch(len(w.stored) * w.tileWords)
	for k := range w.stored {
		s.aimLine(k, block[k*w.tileWords:])
	}
	s.line(point{col: col + n - rest}, rest)
	mask, first := block[:rest], count
	for sink := range w.Sinks {
		values := block[(2*sink+1)*w.tileWords:]
		if w.Sinks[sink].Words == 2 {
			count = appendKept(tile.As[tile.Pair](room(sink)), first, tile.As[tile.Pair](values), mask)
		} else {
			count = appendKept(room(sink), first, values, mask)
		}
	}
	return count
}

// appendKept writes the values that a mask keeps after count others, and returns how many there are then.
func appendKept[T any](dst []T, count int, values []T, mask []uint32) int {
	for lane, kept := range mask {
		dst[count] = values[lane]
		count += int(kept & 1)
	}
	return count
}
