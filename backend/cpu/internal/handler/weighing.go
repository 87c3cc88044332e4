package handler

// WeighedVectors is how many vectors of a line share the work of reaching it.
const WeighedVectors = 4

// Weighing is some lines of floats, whose products with a weight for each are added up across the lines, in one
// chain. Steps are in bytes.
type Weighing struct {
	From, Weights, Sums             *byte
	LineStep, WeightLineStep, Lines int
	// Sums gets a value added for each lane of so many Strips. Their Width is one vector, or WeighedVectors.
	Strips, Width int

	// The memory at Ahead is asked for, and the place moves on: for each line, and then for each strip. It need
	// not exist.
	Ahead                     uintptr
	AheadStep, AheadStripStep int
}
