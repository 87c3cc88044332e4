package radix

import "github.com/millrace-go/millrace/internal/scratch"

// Parallel calls do for each task, in any order and on any threads. If it
// returns an error it may have left tasks out.
type Parallel func(tasks int, do func(task int)) error

// Sort sorts fewer than 2^32 items, in tasks of at most [Short] each. It
// overwrites spare, which is as long. Its only errors are those of parallel.
func Sort[T Item](items, spare []T, parallel Parallel) error {
	if len(items) <= Short {
		SortShort(items, spare)
		return nil
	}
	byDigits := func(home, items, spare []T) { moveTo(home, sortInCache(items, spare)) }
	return Split(items, spare, parallel, byDigits)
}

// Split is [Sort] for more than [Short] items. It hands finish each part that is no longer than that, to be
// sorted into home. That is the same memory as its items or as its spare.
func Split[T Item](items, spare []T, parallel Parallel, finish func(home, items, spare []T)) error {
	whole := part[T]{items: items, spare: spare, home: items}
	if err := parallel(whole.chunks(), func(k int) { touch(chunk(spare, k)) }); err != nil {
		return err
	}
	return whole.sort(parallel, finish)
}

// touch has the system supply the pages of fresh memory. A task that scatters
// would otherwise wait for a huge page in each bucket, and could not be stopped.
func touch[T Item](items []T) {
	const stride = 1 << 14
	for k := 0; k < len(items); k += stride {
		items[k] = 0
	}
}

// part is a run of items that are to end up, sorted, in home: the same memory as items or as spare.
type part[T Item] struct{ items, spare, home []T }

// bucket returns a part of p, once its items have been scattered.
func (p part[T]) bucket(start, end uint32) part[T] {
	return part[T]{items: p.spare[start:end], spare: p.items[start:end], home: p.home[start:end]}
}

func (p part[T]) chunks() int { return (len(p.items) + Short - 1) / Short }

func chunk[T Item](items []T, k int) []T { return items[k*Short:][:min(Short, len(items)-k*Short)] }

func (p part[T]) sort(parallel Parallel, finish func(home, items, spare []T)) error {
	keys, err := p.span(parallel)
	if err != nil {
		return err
	}
	if keys.bits() == 0 {
		return parallel(p.chunks(), func(k int) { moveTo(chunk(p.home, k), chunk(p.items, k)) })
	}

	borders := scratch.Get(maxBuckets + 1)
	defer borders.Release()
	leading := digit{base: keys.lowest, shift: uint32(max(keys.bits()-maxDigitBits, 0)), mask: maxBuckets - 1}
	if err := p.split(leading, borders.Words, parallel); err != nil {
		return err
	}
	bucket := func(k int) part[T] { return p.bucket(borders.Words[k], borders.Words[k+1]) }
	err = parallel(maxBuckets, func(k int) {
		if b := bucket(k); len(b.items) <= Short {
			finish(b.home, b.items, b.spare)
		}
	})
	for k := 0; k < maxBuckets && err == nil; k++ {
		if b := bucket(k); len(b.items) > Short {
			err = b.sort(parallel, finish)
		}
	}
	return err
}

func (p part[T]) span(parallel Parallel) (span, error) {
	ends := scratch.Get(2 * p.chunks())
	defer ends.Release()
	err := parallel(p.chunks(), func(k int) {
		keys := spanOf(chunk(p.items, k))
		ends.Words[2*k], ends.Words[2*k+1] = keys.lowest, keys.highest
	})
	return spanOf(ends.Words), err
}

// split scatters the items into spare by d, and sets borders to where the buckets start and end.
func (p part[T]) split(d digit, borders []uint32, parallel Parallel) error {
	tables := scratch.Get(p.chunks() * maxBuckets)
	defer tables.Release()
	table := func(k int) *counters { return (*counters)(tables.Words[k*maxBuckets:]) }
	if err := parallel(p.chunks(), func(k int) { count(table(k), chunk(p.items, k), d) }); err != nil {
		return err
	}

	// Within a bucket each chunk's items follow those of the chunk before, which keeps the sort stable.
	var sizes counters
	for k := range p.chunks() {
		for bucket, size := range table(k) {
			table(k)[bucket] = sizes[bucket]
			sizes[bucket] += size
		}
	}
	borders[0] = 0
	for bucket, size := range sizes {
		borders[bucket+1] = borders[bucket] + size
	}
	return parallel(p.chunks(), func(k int) {
		next := table(k)
		for bucket := range next {
			next[bucket] += borders[bucket]
		}
		scatter(p.spare, chunk(p.items, k), next, d)
	})
}
