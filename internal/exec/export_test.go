package exec

// TakePlans empties the cache of programs, and returns the number of plans that each had.
func TakePlans() (counts []int) {
	for _, p := range programs.Drain() {
		count := 0
		for stage := range p.plans {
			if list := p.plans[stage].Load(); list != nil {
				count += len(*list)
			}
		}
		counts = append(counts, count)
	}
	return counts
}
