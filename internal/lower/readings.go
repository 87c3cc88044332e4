package lower

import (
	"slices"

	"github.com/millrace-go/millrace/fuse"
)

var rareReadings = []string{"scaledSums", "missing"}

// readingNames returns those of a reducer's readings. One called name has the functions nameStep and nameEnd.
func (r reduction) readingNames() []string {
	isFloat := r.t.IsFloat()
	isWide := !isFloat && r.t.Bytes() == 8
	switch {
	case r.isUntyped:
	case r.name == "moments" && isFloat:
		return []string{"extent", "drift", "scatter"}
	case r.name == "mean":
		return []string{"plainSum", "scaledSums"}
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
		return []string{"least", "place", "missing"}
	case r.name == "argMax":
		return []string{"most", "place", "missing"}
	}
	return nil
}

func (r reduction) readings() (all []fuse.Reading) {
	for _, name := range r.readingNames() {
		all = append(all, fuse.Reading{
			Step: r.program(name + "Step"), End: r.program(name + "End"), IsRare: slices.Contains(rareReadings, name),
		})
	}
	return all
}
