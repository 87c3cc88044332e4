package backend

// Window is a part of a kernel's domain, with the data for it. It is never
// empty, it starts at a leaf, and its rows, columns and depth are each counted
// from 0 and number less than 2^31.
type Window struct {
	Rows, Cols int
	// AllRows, RowCols and AllDepth are the size of the whole domain. A choice that changes how
	// floats are rounded can depend on these, and must not on Rows, Cols and Depth.
	AllRows, RowCols, AllDepth int
	// Leaf is the number of columns in a leaf. A Store or a Compact ignores it.
	Leaf int
	// RowLeaf is the number of rows in a leaf of a fold across them, for a kernel with stages. Its
	// window has whole rows, and starts at such a leaf.
	RowLeaf int
	// Depth is the length of the inner loop, or 0 for a kernel without a Term.
	Depth int
	// DepthLeaf is the most terms in one sum. If Depth is larger, the kernel's only
	// sink is a Store, and the body runs on the sum of each such run of terms in turn.
	DepthLeaf int
	// Items is the number of groups of a Tally or a Combine, the k of a Best, or the width of a Roll.
	Items int

	// Views holds the buffers that the kernel reads. They may overlap each other, but share
	// no buffer with an output.
	Views []View
	// Accesses has an entry for each input of the kernel.
	Accesses []Access
	// Outputs has an entry for each sink.
	Outputs []Output
	// Carries holds a whole state for each leaf of a carried Scan, laid out as a Fold writes them.
	Carries Output
	// A Scan with a trail follows LeavesBefore leaves. Unless that is 0, Carries holds their trail, and nothing
	// else. If Trail has a buffer, it gets the trail after the window. It can be the same view as Carries.
	LeavesBefore int
	Trail        View
	// Count is one word, to which Compact sinks write how many items each wrote.
	Count View
}

// View is a run of words in a buffer. It is not empty and can start at any word.
type View struct {
	Buffer      Buffer
	Offset, Len int
}

// Access locates an input. The address at a point is
//
//	Offset + row*Row + column*Col + depth*Depth
//
// in the kernel's units for that buffer, from the start of the view. For a Uniform, Offset holds the value's bits.
type Access struct {
	Offset          uint32
	Row, Col, Depth uint32
}

// Output locates what a sink writes. The items of a row are adjacent, leaf after
// leaf, and start at
//
//	row*Row + depthLeaf*Depth
//
// words from the start of the view, with the rows that its Span gives. Words between rows must stay as they are. A
// Compact has room for every point and may leave anything past its last item.
type Output struct {
	View
	Row, Depth int
}
