package graph

// Resumption is the last side inputs of a Reduce that Pauses or Resumes.
type Resumption[Input any] struct {
	// Earlier and Later hold the words of a state each, or none. By a Label they have a state for each of its rows.
	Earlier, Later Input
	// Counts holds two uint64: the rows that Earlier has taken in, and those of both.
	Counts Input
	// Example has the type of the finished result, and no elements.
	Example Input
}

// List returns them in their order.
func (r Resumption[Input]) List() []Input { return []Input{r.Earlier, r.Later, r.Counts, r.Example} }

// ResumptionIn undoes List, for the end of some inputs.
func ResumptionIn[Input any](in []Input) Resumption[Input] {
	in = in[len(in)-4:]
	return Resumption[Input]{in[0], in[1], in[2], in[3]}
}
