package workload

import "github.com/millrace-go/millrace/flow"

// trade takes 24 bytes, of which the sums need 13.
type trade struct {
	Time     int64
	Price    float64
	Quantity int32
	Side     uint8
}

// buy is the Side of a random half of the trades. That of the others is 0.
const buy = 1

// trades holds one filtered sum, over both layouts of the same records.
var trades = []*Workload{
	{
		Name: "trades", About: "the sum of price × quantity over the buys, a random half of n structs", Size: 1e6,
		Inputs:  tradeInputs,
		records: func(d Data) array { return tradeColumnsOf(d).records() },
		Flow:    func(r *Run) error { return get(r, bought(flowOf[trade](r, 0))) },
		Loop: sumLoop(func(all []trade) (sum float64) {
			for i := range all {
				if t := &all[i]; t.Side == buy {
					sum += t.Price * float64(t.Quantity)
				}
			}
			return sum
		}),
		Libraries: map[string]Native{"branchless": boughtWithoutBranches},
		Want:      func(d Data) Reference { return wantBought(valuesOf[trade](d, 0)) },
	},
	{
		Name: "trades-zipped", About: "the same sum over four columns of n values, by Zip", Size: 1e6,
		Inputs: tradeInputs,
		Flow: func(r *Run) error {
			all := flow.Zip[trade](flowOf[int64](r, 0), flowOf[float64](r, 1), flowOf[int32](r, 2), flowOf[uint8](r, 3))
			return get(r, bought(all))
		},
		Loop: func(d Data, _ int) func() Answer {
			columns := tradeColumnsOf(d)
			return func() Answer { return List[float64]{columns.bought()} }
		},
		Libraries: map[string]Native{"branchless": func(d Data, threads int) func() Answer {
			columns := tradeColumnsOf(d)
			return func() Answer { return List[float64]{sumRanges(d.N, threads, columns.boughtWithoutBranches)} }
		}},
		Want: func(d Data) Reference { return wantBought(tradeColumnsOf(d).records()) },
	},
}

func tradeInputs(n int) []Input {
	return []Input{
		{Type: typeOf[int64](), Seed: 1, Rows: n, Low: 1.7e15, High: 1.8e15},
		{Type: typeOf[float64](), Seed: 2, Rows: n, Low: 10, High: 500},
		{Type: typeOf[int32](), Seed: 3, Rows: n, Low: 1, High: 1000},
		{Type: typeOf[uint8](), Seed: 4, Rows: n, Low: 0, High: 2},
	}
}

func bought(all flow.Flow[trade]) flow.Value[float64] {
	return flow.MapTo[float64](all.Filter("x.Side == 1u"), "x.Price * f64(x.Quantity)").Sum()
}

func wantBought(all []trade) Reference {
	return summed(len(all), within(2e-15), func(i int) float64 {
		if all[i].Side != buy {
			return 0
		}
		return all[i].Price * float64(all[i].Quantity)
	})
}

func boughtWithoutBranches(d Data, threads int) func() Answer {
	sumRange := func(lo, hi int) (sum float64) {
		part := valuesOf[trade](d, 0)[lo:hi]
		for i := range part {
			t := &part[i]
			sum += t.Price * float64(t.Quantity*int32(t.Side))
		}
		return sum
	}
	return func() Answer { return List[float64]{sumRanges(d.N, threads, sumRange)} }
}

type tradeColumns struct {
	times      []int64
	prices     []float64
	quantities []int32
	sides      []uint8
}

func tradeColumnsOf(d Data) tradeColumns {
	return tradeColumns{valuesOf[int64](d, 0), valuesOf[float64](d, 1), valuesOf[int32](d, 2), valuesOf[uint8](d, 3)}
}

func (c tradeColumns) records() arrayOf[trade] {
	all := make([]trade, len(c.times))
	for i := range all {
		all[i] = trade{Time: c.times[i], Price: c.prices[i], Quantity: c.quantities[i], Side: c.sides[i]}
	}
	return all
}

func (c tradeColumns) bought() (sum float64) {
	prices, quantities := c.prices[:len(c.sides)], c.quantities[:len(c.sides)]
	for i, side := range c.sides {
		if side == buy {
			sum += prices[i] * float64(quantities[i])
		}
	}
	return sum
}

func (c tradeColumns) boughtWithoutBranches(lo, hi int) (sum float64) {
	prices, quantities := c.prices[lo:hi], c.quantities[lo:hi]
	for i, side := range c.sides[lo:hi] {
		sum += prices[i] * float64(quantities[i]*int32(side))
	}
	return sum
}
