package shader

import "github.com/millrace-go/millrace/backend"

const (
	// rankedCols is the longest row in which each key finds its place by counting the others.
	rankedCols = 256
	digitBits  = 8
	// digitCost is about as many operations as take the time of sorting a key by one digit.
	digitCost = 64
)

// The bits of option 1 of scatter_digits.wgsl.
const (
	readsOrder = 1 << iota
	writesKeys
	writesOrder
)

// planSort stores the keys, and sorts them by one digit after another from the last. Each
// pass counts the digits of every block, scans the counts, and moves each block's keys.
func (p *planner) planSort() {
	n, order := p.w.Rows*p.w.Cols, p.Sinks[0].Order
	keys := p.scratch(n)
	d := p.launchKernel(p.spread(storing), backend.Output{Row: p.w.Cols})
	d.Bindings[len(d.Bindings)-1] = writing(keys)

	out, start := p.bind(p.w.Outputs[0].View)
	if p.w.Cols <= rankedCols {
		l := launch{schedule: ranking, groups: ceilDiv(n, threads), args: [4]int{start}, own: []Binding{keys, writing(out)}}
		if order {
			l.options[0] = 1
		}
		p.launchFixed(l).Work = p.points() * float64(p.w.Cols)
		return
	}

	perThread := 8
	if p.WorkgroupBytes >= 32<<10 && p.w.Cols > threads*perThread {
		perThread = 16
	}
	blocks := ceilDiv(p.w.Cols, threads*perThread)
	groups := p.w.Rows * blocks
	counts := p.scratch(groups << digitBits)
	// An array that is not wanted is bound to a word, and never touched.
	orderWords := map[bool]int{false: 1, true: n}[order]
	from, to := [2]Binding{keys, p.scratch(orderWords)}, [2]Binding{p.scratch(n), p.scratch(orderWords)}
	for shift := 0; shift < 32; shift += digitBits {
		l := launch{schedule: countingDigits, groups: groups, options: options{perThread}, args: [4]int{shift, blocks}}
		l.own = []Binding{from[0], writing(counts)}
		p.launchFixed(l)
		p.scanInPlace(counts, groups<<digitBits)

		moves := writesKeys
		if order {
			moves |= writesOrder | min(shift, readsOrder)
		}
		switch isLast := shift+digitBits == 32; {
		case isLast && order:
			moves, to[1], l.args[2] = moves&^writesKeys, out, start
		case isLast:
			to[0], l.args[2] = out, start
		}
		l.schedule, l.options[1], l.own = scatteringDigits, moves, []Binding{counts, from[0], from[1], writing(to[0]), writing(to[1])}
		p.launchFixed(l).Work = p.points() * digitCost
		from, to = to, from
	}
}
