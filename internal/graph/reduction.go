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

// IsSearch reports whether r can be decided before the end of its input.
func (r Reduction) IsSearch() bool { return r == Any || r == Every || r == Find }

// Counts reports whether r gives a count or an index.
func (r Reduction) Counts() bool { return r == Count || r == ArgMin || r == ArgMax || r == Find }

// IsByField reports whether r reduces each field of a record by itself.
func (r Reduction) IsByField() bool {
	return r == Sum || r == Product || r == Min || r == Max || r == SumBy
}

// NeedsScalars reports whether r makes no sense for records.
func (r Reduction) NeedsScalars() bool {
	switch r {
	case Mean, MeanBy, Variance, StdDev, LogSumExp, Quantile, ArgMin, ArgMax, Histogram:
		return true
	}
	return false
}

// HasKeys reports whether r is given the group of each row.
func (r Reduction) HasKeys() bool { return Bincount <= r && r <= Distinct }

// String returns the name of the method that users call.
func (r Reduction) String() string {
	return [...]string{
		Sum: "Sum", Product: "Product", Min: "Min", Max: "Max", Mean: "Mean", Variance: "Variance", StdDev: "StdDev",
		LogSumExp: "LogSumExp", Count: "Count", ArgMin: "ArgMin", ArgMax: "ArgMax", Quantile: "Quantile",
		Any: "Any", Every: "All", Find: "Find", Smallest: "Smallest", Largest: "Largest",
		Bincount: "Bincount", SumBy: "SumBy", CombineBy: "ReduceBy", MeanBy: "Mean", Distinct: "Keys",
		Histogram: "Histogram", Combine: "Reduce",
	}[r]
}
