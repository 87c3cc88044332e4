package shader

import "github.com/millrace-go/millrace/backend"

const (
	// rankedCols is the longest row that is sorted by ranking.
	rankedCols = 256
	digitBits  = 8
	// digitCost is about as many operations as take the time of sorting a key by one digit.
	digitCost = 64
)

// planSort stores the keys, and then sorts them.
func (p *planner) planSort() {
	keys := p.scratch(p.w.Rows * p.w.Cols)
	d := p.launchKernel(p.spread(storing), backend.Output{Row: p.w.Cols})
	d.Bindings[len(d.Bindings)-1] = writing(keys)

	if p.w.Cols <= rankedCols {
		p.planRanking(keys)
	} else {
		p.planDigits(keys)
	}
}

// planRanking has each key find its place by counting the others.
func (p *planner) planRanking(keys Binding) {
	out, start := p.bind(p.w.Outputs[0].View)
	d := p.launchFixed(launch{
		schedule: ranking,
		variant:  variant{writesOrder: p.Sinks[0].Order},
		groups:   ceilDiv(p.w.Rows*p.w.Cols, threads),
		args:     args{start: start},
		own:      []Binding{keys, writing(out)},
	})
	d.Work = p.points() * float64(p.w.Cols)
}

// sorted is keys, and the column that each came from.
type sorted struct{ keys, order Binding }

// planDigits sorts by one digit after another from the last. Each pass counts the
// digits of every block, scans the counts, and moves each block's keys.
func (p *planner) planDigits(keys Binding) {
	n, wantsOrder := p.w.Rows*p.w.Cols, p.Sinks[0].Order
	perThread := 8
	if p.WorkgroupBytes >= 32<<10 && p.w.Cols > threads*perThread {
		perThread = 16
	}
	blocks := ceilDiv(p.w.Cols, threads*perThread)
	groups := p.w.Rows * blocks
	counts := p.scratch(groups << digitBits)
	orderWords := 1 // an array that is not wanted is bound to a word, and never touched
	if wantsOrder {
		orderWords = n
	}
	from, to := sorted{keys, p.scratch(orderWords)}, sorted{p.scratch(n), p.scratch(orderWords)}
	for shift := 0; shift < 32; shift += digitBits {
		l := launch{
			schedule: countingDigits,
			variant:  variant{keysPerThread: perThread},
			groups:   groups,
			args:     args{digitShift: shift, blocksPerRow: blocks},
			own:      []Binding{from.keys, writing(counts)},
		}
		p.launchFixed(l)
		p.scanInPlace(counts, groups<<digitBits)

		l.schedule = scatteringDigits
		l.variant.writesKeys, l.variant.writesOrder, l.variant.readsOrder = true, wantsOrder, wantsOrder && shift > 0
		switch isLast := shift+digitBits == 32; {
		case isLast && wantsOrder:
			l.variant.writesKeys = false
			to.order, l.args.start = p.bind(p.w.Outputs[0].View)
		case isLast:
			to.keys, l.args.start = p.bind(p.w.Outputs[0].View)
		}
		l.own = []Binding{counts, from.keys, from.order, writing(to.keys), writing(to.order)}
		p.launchFixed(l).Work = p.points() * digitCost
		from, to = to, from
	}
}
