package graph

// Reduction says what a Reduce computes. The Type of the node tells those apart that have several.
type Reduction uint8

// The reductions.
const (
	Sum Reduction = iota
	Product
	Min
	Max
	Mean
	Variance
	StdDev
	LogSumExp
	Count
	ArgMin
	ArgMax
	Quantile // Numbers holds the bits of q, the low word first

	// The searches take conditions, and can stop before the end.
	Any
	Every
	Find

	// These give Items values, each with its index.
	Smallest
	Largest

	// These give Items groups. The keys are the last input that is read in step.
	// If that is a Label, they give a group for each of its distinct keys, in ascending order of those.
	Bincount
	SumBy
	CombineBy // by Expr; without a Label, Numbers ends with the words of the result for an empty group
	MeanBy    // only of a Label
	Distinct  // the keys of a Label

	Histogram // see [Bins]
	Combine   // by Expr
)

// quality is a set of facts about a reduction. Each has a method that reports it.
type quality uint8

const (
	searches quality = 1 << iota
	counts
	byField
	needsScalars
	hasKeys
	chooses
)

var reductions = [...]struct {
	method string // that users call
	quality
}{
	Sum:       {"Sum", byField},
	Product:   {"Product", byField},
	Min:       {"Min", byField | chooses},
	Max:       {"Max", byField | chooses},
	Mean:      {"Mean", needsScalars},
	Variance:  {"Variance", needsScalars},
	StdDev:    {"StdDev", needsScalars},
	LogSumExp: {"LogSumExp", needsScalars},
	Count:     {"Count", counts},
	ArgMin:    {"ArgMin", counts | needsScalars},
	ArgMax:    {"ArgMax", counts | needsScalars},
	Quantile:  {"Quantile", needsScalars},
	Any:       {"Any", searches},
	Every:     {"All", searches},
	Find:      {"Find", searches | counts},
	Smallest:  {"Smallest", chooses},
	Largest:   {"Largest", chooses},
	Bincount:  {"Bincount", hasKeys},
	SumBy:     {"SumBy", hasKeys | byField},
	CombineBy: {"ReduceBy", hasKeys},
	MeanBy:    {"Mean", hasKeys | needsScalars},
	Distinct:  {"Keys", hasKeys | chooses},
	Histogram: {"Histogram", needsScalars},
	Combine:   {"Reduce", 0},
}

func (r Reduction) has(q quality) bool { return reductions[r].quality&q != 0 }

// IsSearch reports whether r can be decided before the end of its input.
func (r Reduction) IsSearch() bool { return r.has(searches) }

// Counts reports whether r gives a count or an index.
func (r Reduction) Counts() bool { return r.has(counts) }

// IsByField reports whether r reduces each field of a record by itself.
func (r Reduction) IsByField() bool { return r.has(byField) }

// NeedsScalars reports whether r makes no sense for records.
func (r Reduction) NeedsScalars() bool { return r.has(needsScalars) }

// HasKeys reports whether r is given the group of each row.
func (r Reduction) HasKeys() bool { return r.has(hasKeys) }

// Chooses reports whether r gives some of its elements as they are, and so never rounds.
func (r Reduction) Chooses() bool { return r.has(chooses) }

// String returns the name of the method that users call.
func (r Reduction) String() string { return reductions[r].method }
