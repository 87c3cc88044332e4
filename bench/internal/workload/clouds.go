package workload

// cloud is a way in which the rows of a workload's matrices lie in space. Its inputs lack a seed and a shape.
type cloud struct {
	// name and about end those of a workload.
	name, about string
	// queries are searched for among points.
	queries, points Input
}

var (
	unitCube = Input{High: 1}
	blobs    = Input{Low: -10, High: 10, Blobs: 256, Deviation: 1} // the proportions of scikit-learn's make_blobs
	farBlobs = Input{Low: 1000, High: 2000, Blobs: 64, Deviation: 0.01}

	uniform   = cloud{queries: unitCube, points: unitCube}
	clustered = cloud{"-clustered", ", in 256 blobs", blobs, blobs}

	// In hardClouds, half precision cannot tell the nearest points from many others.
	hardClouds = []cloud{
		{"-copies", ", among copies of one point", unitCube, Input{High: 1, Blobs: 1}},
		{"-far", ", in 64 tight blobs far from the origin", farBlobs, farBlobs},
		{"-crowded", ", among 8 crowds of nearly equal points", unitCube, Input{High: 1, Blobs: 8, Deviation: 3e-4}},
	}
)

// HardForms returns the names of a search on data that defeats a screen.
func HardForms(search string) (names []string) {
	for _, c := range hardClouds {
		names = append(names, search+c.name)
	}
	return names
}

// inEach returns a workload for each cloud.
func inEach(clouds []cloud, define func(cloud) *Workload) (all []*Workload) {
	for _, c := range clouds {
		w := define(c)
		w.Name, w.About = w.Name+c.name, w.About+c.about
		all = append(all, w)
	}
	return all
}

func (in Input) shaped(seed uint32, rows, cols int) Input {
	in.Seed, in.Rows, in.Cols = seed, rows, cols
	return in
}
