package lower

import "github.com/millrace-go/millrace/fuse"

const rareReading = "scaledSums"

// readingNames returns those of a reducer's readings. One called name has the functions nameStep and nameEnd.
func (r reduction) readingNames() []string {
	isFloat := r.t.IsFloat()
	isWide := !isFloat && r.t.Bytes() == 8
	switch {
	case r.isUntyped:
	case r.name == "moments" && isFloat:
		return []string{"extent", "drift", "scatter"}
	case r.name == "mean":
		return []string{"plainSum", rareReading}
	case r.name == "sum" && !isFloat:
		return []string{"shiftedSums"}
	case r.name == "short":
		return []string{"shortSums"}
	case isWide && (r.name == "min" || r.name == "max"):
		return []string{r.name + "High", r.name + "Low"}
	case isWide:
	case r.name == "soft":
		return []string{"softPeak", "softRest"}
	case r.name == "argMin":
		return []string{"least", "place"}
	case r.name == "argMax":
		return []string{"most", "place"}
	}
	return nil
}

func (r reduction) readings() (all []fuse.Reading) {
	for _, name := range r.readingNames() {
		all = append(all, fuse.Reading{
			Step: r.program(name + "Step"), End: r.program(name + "End"), IsRare: name == rareReading,
		})
	}
	return all
}
