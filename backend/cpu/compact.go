package cpu

// compact lets each task write where its first point would go, and then closes the gaps.
// One thread alone leaves none.
func (j *job) compact() {
	size := j.taskPoints()
	tasks, total := ceilDiv(j.Cols, size), 0
	defer func() { wordsOf(j.Count)[0] = uint32(total) }()
	if j.threads(tasks) == 1 {
		j.parallel(tasks, func(w *worker, task int) { total += w.compress(task*size, min(size, w.Cols-task*size), total) })
		return
	}
	counts := make([]int, tasks)
	j.parallel(tasks, func(w *worker, task int) {
		counts[task] = w.compress(task*size, min(size, w.Cols-task*size), task*size)
	})
	for task, count := range counts {
		for sink := range j.Sinks {
			copy(j.output(sink, 0)[total:], j.output(sink, 0)[task*size:][:count])
		}
		total += count
	}
}

// compress writes what is kept of n columns from position at on, and returns how much that is.
func (w *worker) compress(col, n, at int) (count int) {
	if tiles := n / w.lanes; tiles > 0 {
		s := w.sweeper(compressing, alongCols)
		for sink := range w.Sinks {
			s.StartAppending(2*sink+1, w.output(sink, 0)[at:], tiles)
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
			w.output(sink, 0)[at+count] = block[(2*sink+1)*w.lanes+lane]
		}
		count += int(kept & 1)
	}
	return count
}
