package fuse

// Limits is what the planner knows of a backend.
type Limits struct {
	// Name tells rules for Leaf apart. Backends that agree in all but Leaf share plans.
	Name string
	// Buffers is how many buffers a kernel can read and write in all, counting a
	// scan's carries and a compaction's count. It is at least 4.
	Buffers int
	// Nodes is the size at which a kernel's body is split.
	Nodes int
	// Shared says that the backend works in host memory, so that it reads the user's data where that lies.
	Shared bool
	// FewThreads says that it has a few fast threads, as a CPU does, and not thousands. That only chooses among ways
	// to the same result, for which it must have Doubles. It is told of a [ByteProduct].
	FewThreads bool
	// Finishes says that the backend applies the Finish of an [Accumulator], which saves it a launch.
	Finishes bool
	// Matrices says that the backend has matrix units, and packs the operands of a [Contraction] for them. It is
	// then given halves and bytes as they are stored, and told of a [ByteProduct].
	Matrices bool
	// Joins says that the backend has the span [Joined].
	Joins bool
	// Combines says that a [Combine] can have any op. Otherwise it needs one that [IsAtomic].
	Combines bool
	// SharesTallies says that a kernel can have several [Tally] sinks.
	SharesTallies bool
	// LongBest, if not 0, is the largest k of a Best without a Term, in place of [MaxBest].
	LongBest int
	// TableRows, if not 0, is how many elements of any number type a step can count on gathering from at once.
	TableRows int
	// Trail, if not 0, says that the backend scans a row in one pass, and is the [Sink.Trail] of its scans.
	Trail int
	// HeldWords is the most words of a row that the stages of a kernel can hold: see [Kernel.HeldWords].
	// It is 0 for a backend that runs no stages.
	HeldWords int
	// Leaf returns the number of columns in a leaf: a power of two, and at least
	// twice the items that a Best or a Combine writes for it. It can exceed the row. Windows hold
	// whole leaves, and sinks share a kernel only if their leaves are equal.
	Leaf func(Shape) int
}

// Shape describes the work of a Fold, Scan, Tally, Combine or Best, for [Limits.Leaf].
// The Fold that gives a Scan its carries takes the leaf of the Scan.
type Shape struct {
	Sink        SinkKind
	Rows, Cols  int
	Depth       int  // 0 without a Term
	SumsDoubles bool // the Term does
	Items       int  // the groups of a Tally or a Combine, the k of a Best, or the words in the state of a Scan
	Across      bool // neighbours in memory are in neighbouring rows, as in a column sum
	IsStage     bool // the fold lies across the rows of a kernel with stages, and its leaf is the RowLeaf
	Commutes    bool // the accumulator does, if there is one
	IsExact     bool // there is an accumulator or a sum, and it does not round
	Turns       int  // the most loop turns at one point, the depth aside; [ir.MaxTurns] if that is not known
}

// multipliesBytes reports whether the backend is told of a [ByteProduct].
func (l *Limits) multipliesBytes() bool { return l.Matrices || l.FewThreads }

// Points returns the size of the domain, which need not fit an int.
func (s Shape) Points() float64 { return float64(s.Rows) * float64(s.Cols) }

// SharesPlans reports whether a plan for l serves other too.
func (l *Limits) SharesPlans(other *Limits) bool {
	sameSizes := l.Buffers == other.Buffers && l.Nodes == other.Nodes && l.Trail == other.Trail
	sameSizes = sameSizes && l.HeldWords == other.HeldWords && l.TableRows == other.TableRows
	sameSkills := l.Shared == other.Shared && l.Finishes == other.Finishes && l.Matrices == other.Matrices
	sameSkills = sameSkills && l.FewThreads == other.FewThreads
	sameSinks := l.Joins == other.Joins && l.Combines == other.Combines && l.LongBest == other.LongBest
	sameSinks = sameSinks && l.SharesTallies == other.SharesTallies
	return l.Name == other.Name && sameSinks && sameSizes && sameSkills
}
