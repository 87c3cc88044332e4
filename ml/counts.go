package ml

import (
	"context"
	"errors"
	"fmt"

	"github.com/millrace-go/millrace/flow"
)

// tally is how often each value occurs in each row: entry e says that row[e] has
// value[e] count[e] times. A count can be 0.
type tally struct {
	row, count flow.Flow[uint32]
	value      flow.Flow[int32]
	rows, cols int
	// width is the number of entries for each row.
	width int
	// lowest, if the values were binned, is that of the first entry in each row.
	lowest *int32
	close  func() error
}

// countRows counts in bins where the range of values is no wider than a row, and otherwise by sorting each row.
func countRows(ctx context.Context, x flow.Rows[int32]) (t tally, err error) {
	t.close = func() error { return nil }
	if t.rows, t.cols = x.Dims(); t.rows < 0 || t.cols < 0 {
		kept, err := x.Keep(ctx)
		if err != nil {
			return t, err
		}
		x, t.close = kept.Rows, kept.Close
		t.rows, t.cols = x.Dims()
	}
	if t.rows*t.cols == 0 {
		return t, nil
	}
	var lowest, highest int32
	if err := flow.Run(ctx, x.Flat().Min().To(&lowest), x.Flat().Max().To(&highest)); err != nil {
		return t, errors.Join(err, t.close())
	}
	if span := int64(highest) - int64(lowest) + 1; span <= int64(mostBins(t.cols)) {
		t.binned(x, lowest, int(span))
	} else {
		t.sorted(x)
	}
	return t, nil
}

// mostBins keeps the memory for counting n values close to theirs.
func mostBins(n int) int { return min(max(n, 16), flow.MaxGroups) }

func (t *tally) binned(x flow.Rows[int32], lowest int32, width int) {
	vars := flow.Vars{"lowest": lowest, "width": width}
	t.width, t.lowest = width, &lowest
	// With edges halfway between the values, none lies near one.
	t.count = x.Map("x - lowest", vars).Histogram(width, -0.5, float64(width)-0.5).Flat()
	t.row = t.count.Map("i / width", vars)
	t.value = flow.MapTo[int32](t.count, "i32(i % width) + lowest", vars)
}

// sorted has an entry for each element. The last of each run of equal values has the run's length, and the others 0.
func (t *tally) sorted(x flow.Rows[int32]) {
	t.value = x.Sort().Flat()
	n, edge := t.value.Len(), flow.From([]int32{0})
	vars := flow.Vars{"cols": t.cols, "before": edge.Concat(t.value.Take(n - 1)), "after": t.value.Skip(1).Concat(edge)}
	vars["start"] = flow.MapTo[uint32](t.value, "select(0u, i, x != before || i % cols == 0u)", vars).Scan("max(a, b)")
	t.count = flow.MapTo[uint32](t.value, "select(0u, i + 1u - start, x != after || (i + 1u) % cols == 0u)", vars)
	t.row, t.width = t.count.Map("i / cols", vars), t.cols
}

// Histograms counts how often each value occurs in each row. Its memory follows the
// size of the input, whatever the range of the values.
func Histograms(ctx context.Context, x flow.Rows[int32]) ([]map[int32]int, error) {
	t, err := countRows(ctx, x)
	if err != nil {
		return nil, err
	}
	defer t.close() //nolint:errcheck // it is always nil
	rows, values, counts, err := t.entries(ctx)
	if err != nil {
		return nil, fmt.Errorf("ml: counting values: %w", err)
	}
	sizes, histograms := make([]int, t.rows), make([]map[int32]int, t.rows)
	for _, row := range rows {
		sizes[row]++
	}
	for row, size := range sizes {
		histograms[row] = make(map[int32]int, size)
	}
	for e, row := range rows {
		histograms[row][values[e]] = int(counts[e])
	}
	return histograms, nil
}

// entries returns those whose count is not 0. Bins that are few beside the values are picked out on the host.
func (t *tally) entries(ctx context.Context) (rows []uint32, values []int32, counts []uint32, err error) {
	const valuesPerBin = 16
	if t.rows*t.cols == 0 {
		return nil, nil, nil, nil
	}
	if t.lowest == nil || t.width > t.cols/valuesPerBin {
		const occurs = "count != 0u"
		vars := flow.Vars{"count": t.count}
		err = flow.Run(ctx, t.row.Filter(occurs, vars).To(&rows), t.value.Filter(occurs, vars).To(&values),
			t.count.Filter(occurs, vars).To(&counts))
		return rows, values, counts, err
	}
	bins, err := t.count.Collect(ctx)
	for e, count := range bins {
		if count > 0 {
			rows, counts = append(rows, uint32(e/t.width)), append(counts, count)
			values = append(values, *t.lowest+int32(e%t.width))
		}
	}
	return rows, values, counts, err
}
