package handler

// The arguments of the routines, which are the assembly beside the machine. Steps are in bytes.

// Pairs is some blocks of sums over a depth. Each has PairRows rows, as wide as a panel.
type Pairs struct {
	// Panel holds the lanes' values at the first step of the depth. Each step has so many Words.
	Panel            *uint32
	PanelStep, Words int
	// Form is the [FormOf] those. If they are ragged, LastMask is a vector that is true where the last one counts.
	Form     int
	LastMask *uint32

	// Rows is the first row's first value, and Sums its sums. The second half of a block starts LaterRows and
	// LaterSums after the first, so the halves can overlap.
	Rows, Sums           *uint32
	RowStep, SumStep     int
	LaterRows, LaterSums int
	Depth, DepthStep     int
	// Continues is 1 if the sums go on from what they are, and otherwise 0.
	Continues int

	// BlockRows leads from the end of a block's rows to the start of the next, and BlockSums from sums to sums.
	BlockRows, BlockSums int
	// The routine changes these. It counts Blocks down, and the others are how far it has come.
	Blocks, SumsDone, OffsetsDone int

	// At each step of the depth the memory at Ahead is asked for, and the place moves on. So is that which lies
	// PanelAhead after the panel's. Neither need exist.
	Ahead, AheadStep uintptr
	PanelAhead       int

	// The rest is for routines that score. In place of a sum they write it times Sign, plus the offset of its row.
	// They are never ragged, and do not continue.
	Sign    float32
	Offsets *float32
	// Lowest holds a number for each lane, which the lane's scores bring down. NaN does not.
	Lowest *float32
}

// FormOf numbers the loops of a routine for [Pairs].
func FormOf(vectors int, isRagged bool) int {
	if isRagged {
		return 2*vectors - 1
	}
	return 2 * vectors
}

// Centring is some lines of whole vectors, from which a centre is subtracted.
type Centring struct {
	From, To, Centre *float32
	FromStep         int
	Lines, Vectors   int
	// LastMask is a vector that is true where the last one of a line counts.
	LastMask *uint32
	// Norms gets the squared length of each new line, and anything in the vector after the last.
	Norms *float32
}

// Sifting is some runs of scores, each as wide as a panel, and a limit for each lane.
type Sifting struct {
	Scores, Limits *float32
	Runs           int
	// Marks gets a bit for each score, which is set unless that is above its limit.
	Marks *uint64
}

// QuadWords is how many words of each line a step of a [Transposition] takes.
const QuadWords = 4

// Transposition is as many lines as a vector has values. It writes a vector for each position along them.
type Transposition struct {
	From, To *uint32
	// Starts holds how many words after From each line starts.
	Starts        *int
	ToStep, Quads int
	// Each further group has lines that start GroupStep later, and writes the next vector for each position.
	Groups, GroupStep int
}

// WordAdding is some vectors of words, each of which is added to two: as it is, and shifted down by 16 with its sign.
type WordAdding struct {
	From, Sums *uint32
	// Starts holds how many bytes after Sums the two of each vector start.
	Starts  *int
	Vectors int
	// A word is first masked by Kept and then has the bits of Set set. Once shifted, it is masked by KeptHigh.
	Kept, Set, KeptHigh *uint32
}

// Adding is some lines of floats, each of which is added to a line of float64s.
type Adding struct {
	From     *float32
	FromStep int
	Sums     *float64
	// Starts holds how many bytes after Sums those of each line start.
	Starts *int
	// Vectors is the length of a line of sums.
	Lines, Vectors int
}
