package cpu

// compact lets each task write where its first point would go, in scratch memory, and
// then move that to its place.
func (j *job) compact() {
	size := j.taskPoints()
	tasks := ceilDiv(j.Cols, size)
	if j.threads(tasks) == 1 {
		j.compactAlone(tasks, size)
		return
	}
	spread, err := borrow(product(len(j.Sinks), j.Cols))
	if err != nil {
		j.compactAlone(tasks, size)
		return
	}
	defer spread.Release()
	partOf := func(sink, task int) []uint32 { return spread.Words[sink*j.Cols+task*size:] }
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
			copy(w.output(sink, 0)[starts[task]:starts[task+1]], partOf(sink, task))
		}
	})
	wordsOf(j.Count)[0] = uint32(starts[tasks])
}

// compactAlone needs no scratch memory, since one thread knows the place of each point at once.
func (j *job) compactAlone(tasks, size int) {
	total := 0
	room := func(sink int) []uint32 { return j.output(sink, 0)[total:] }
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
	block := w.scratch(2 * len(w.Sinks) * w.lanes)
	for k := range 2 * len(w.Sinks) {
		s.targets[k] = target{block[k*w.lanes:], 1, w.lanes}
	}
	s.line(point{col: col + n - rest}, rest)
	for lane, kept := range block[:rest] {
		for sink := range w.Sinks {
			room(sink)[count] = block[(2*sink+1)*w.lanes+lane]
		}
		count += int(kept & 1)
	}
	return count
}
