package code

// Graph holds the nodes that each node leads to. The first nodes are the IDs of a module.
type Graph [][]int

// Add adds an edge.
func (g Graph) Add(from, to int) { g[from] = append(g[from], to) }

// Reached marks the starts, and all that they lead to.
func (g Graph) Reached(starts []int) []bool {
	isReached := make([]bool, len(g))
	for pending := append([]int(nil), starts...); len(pending) > 0; pending = pending[1:] {
		if next := pending[0]; !isReached[next] {
			isReached[next] = true
			pending = append(pending, g[next]...)
		}
	}
	return isReached
}
