package handler

// Partition is some vectors of unsigned keys. Those below a pivot go to Low, and the others to High.
type Partition struct {
	From, Low, High *uint32
	Vectors         int
	Pivot           uint64
	// LowEnd is set to the address after the keys that went to Low.
	LowEnd uintptr
}

// Comparator holds the offsets of two vectors, whose keys are put in order lane by lane.
type Comparator struct{ Low, High int }

// Network is some comparators, and the vectors that they work on.
type Network struct {
	Vectors     *uint32
	Comparators *Comparator
	Count       int
}
