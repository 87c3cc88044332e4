package radix

import "math/bits"

// SortPairs is [Sort], after which each item has its key in the low half and its rider in the high.
func SortPairs(items, spare []uint64, parallel Parallel) error {
	if len(items) <= Short {
		swapHalves(items, sortInCache(items, spare))
		return nil
	}
	if err := Sort(items, spare, parallel); err != nil {
		return err
	}
	return parallel(part[uint64]{items: items}.chunks(), func(k int) { swapHalves(chunk(items, k), chunk(items, k)) })
}

func swapHalves(dst, src []uint64) {
	for k, item := range src {
		dst[k] = bits.RotateLeft64(item, 32)
	}
}
