package workload

import (
	"slices"

	"github.com/millrace-go/millrace/flow"
)

// lineItem is a row of TPC-H's table. Its numbers are in hundredths, and its date is in days since 1970.
type lineItem struct {
	Quantity, Price, Discount, Tax int64
	ReturnFlag, LineStatus         uint8
	ShipDate                       int32
}

type itemKind struct{ ReturnFlag, LineStatus uint8 }

// itemTotals is what query 1 adds up. Its three means follow from these and the count.
type itemTotals struct{ Quantity, Price, Discounted, Charge, Discount int64 }

const (
	returnFlags, lineStatuses = 3, 2
	// lastShipDate is 1998-09-02. It has a twin in peers/tables.py.
	lastShipDate = 10471
)

var query1 = &Workload{
	Name: "query1", About: "TPC-H query 1 over columns of n rows: a filter, two keys and eight aggregates", Size: 1e7,
	Inputs: func(n int) []Input {
		return []Input{
			{Type: typeOf[int64](), Seed: 1, Rows: n, Low: 100, High: 5001},
			{Type: typeOf[int64](), Seed: 2, Rows: n, Low: 90_000, High: 10_495_001},
			{Type: typeOf[int64](), Seed: 3, Rows: n, High: 11},
			{Type: typeOf[int64](), Seed: 4, Rows: n, High: 9},
			{Type: typeOf[uint8](), Seed: 5, Rows: n, High: returnFlags},
			{Type: typeOf[uint8](), Seed: 6, Rows: n, High: lineStatuses},
			{Type: typeOf[int32](), Seed: 7, Rows: n, Low: 8036, High: 10562},
		}
	},
	Flow: query1ByFlow,
	Loop: func(d Data, _ int) func() Answer { return func() Answer { return query1ByLoop(d) } },
	Want: func(d Data) Reference { return listed(within(1e-15), query1ByLoop(d)...) },
}

func query1ByFlow(r *Run) error {
	items := flow.Zip[lineItem](
		flowOf[int64](r, 0), flowOf[int64](r, 1), flowOf[int64](r, 2), flowOf[int64](r, 3),
		flowOf[uint8](r, 4), flowOf[uint8](r, 5), flowOf[int32](r, 6),
	).Filter("x.ShipDate <= last", flow.Vars{"last": lastShipDate})
	amounts := flow.MapTo[itemTotals](items, `
		let discounted = x.Price * (100 - x.Discount);
		itemTotals(x.Quantity, x.Price, discounted, discounted * (100 + x.Tax), x.Discount)`)
	groups := flow.GroupBy(amounts, flow.MapTo[itemKind](items, "itemKind(x.ReturnFlag, x.LineStatus)"))
	var (
		kinds  []itemKind
		totals []itemTotals
		counts []int64
		table  []float64
	)
	if err := r.run(groups.Keys().To(&kinds), groups.Sum().To(&totals), groups.Count().To(&counts)); err != nil {
		return err
	}
	for k, kind := range kinds {
		table = append(table, summaryRow(kind, totals[k], counts[k])...)
	}
	deliver(r, table)
	return nil
}

func query1ByLoop(d Data) (table List[float64]) {
	var (
		quantities, prices = valuesOf[int64](d, 0), valuesOf[int64](d, 1)
		discounts, taxes   = valuesOf[int64](d, 2), valuesOf[int64](d, 3)
		flags, statuses    = valuesOf[uint8](d, 4), valuesOf[uint8](d, 5)

		totals [returnFlags * lineStatuses]itemTotals
		counts [returnFlags * lineStatuses]int64
	)
	for i, date := range valuesOf[int32](d, 6) {
		if date > lastShipDate {
			continue
		}
		group, discounted := flags[i]*lineStatuses+statuses[i], prices[i]*(100-discounts[i])
		t := &totals[group]
		t.Quantity += quantities[i]
		t.Price += prices[i]
		t.Discounted += discounted
		t.Charge += discounted * (100 + taxes[i])
		t.Discount += discounts[i]
		counts[group]++
	}
	for group, count := range counts {
		if kind := (itemKind{uint8(group / lineStatuses), uint8(group % lineStatuses)}); count > 0 {
			table = slices.Concat(table, summaryRow(kind, totals[group], count))
		}
	}
	return table
}

// summaryRow has the ten columns of the query.
func summaryRow(kind itemKind, t itemTotals, count int64) []float64 {
	n := float64(count)
	return []float64{
		float64(kind.ReturnFlag), float64(kind.LineStatus),
		float64(t.Quantity), float64(t.Price), float64(t.Discounted), float64(t.Charge),
		float64(t.Quantity) / n, float64(t.Price) / n, float64(t.Discount) / n, n,
	}
}
