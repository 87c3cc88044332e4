package radix

// Order replaces keys by the positions from which [Sort] would take them.
// It overwrites spare, which is twice as long. Its only errors are those of parallel.
func Order(keys []uint32, spare []uint64, parallel Parallel) error {
	items, spare := spare[:len(keys)], spare[len(keys):]
	if len(keys) <= Short {
		pack(items, keys, 0)
		unpack(keys, sortInCache(items, spare))
		return nil
	}
	chunks := part[uint64]{items: items}.chunks()
	if err := parallel(chunks, func(k int) { pack(chunk(items, k), chunk(keys, k), k*Short) }); err != nil {
		return err
	}
	if err := Sort(items, spare, parallel); err != nil {
		return err
	}
	return parallel(chunks, func(k int) { unpack(chunk(keys, k), chunk(items, k)) })
}

// pack joins each key with its position, counted from first.
func pack(items []uint64, keys []uint32, first int) {
	for k, key := range keys {
		items[k] = uint64(key)<<32 | uint64(first+k)
	}
}

func unpack(positions []uint32, items []uint64) {
	for k, item := range items {
		positions[k] = uint32(item)
	}
}
