package handler

// Weighing is some lines of floats, whose products with weights are added up: along each line, or across the lines.
// Sums are made in chains, of which the first has FirstChain terms and the others Chain. Steps are in bytes.
type Weighing struct {
	From, Weights, Sums       *byte
	LineStep, Lines           int
	Chains, FirstChain, Chain int
	// The weights move so far from line to line. Along a line they also do from vector to vector.
	WeightLineStep, WeightStep int

	// Along a line, the terms are whole vectors. One more lies at Last in the line and at LastWeight in its
	// weights, and counts where LastMask is true. Sums gets a value for each line, and anything in the vector after.
	Last, LastWeight int
	LastMask         *uint32

	// Across the lines, Sums gets a value added for each lane of so many Vectors.
	Vectors int

	// For each vector the memory at Ahead is asked for, and the place moves on. It need not exist.
	Ahead, AheadStep uintptr
}
