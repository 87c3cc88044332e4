package ml

import (
	"cmp"
	"context"
	"fmt"

	"github.com/millrace-go/millrace/flow"
)

// Estimator is a way to estimate entropy from a sample. Below, a row has n elements
// with m distinct values, and p is the share of one value.
type Estimator int

// The estimators.
const (
	// PlugIn is the entropy of the shares themselves. It is too low for small samples.
	PlugIn Estimator = iota
	// MillerMadow adds (m - 1) / 2n.
	MillerMadow
	// ChaoShen scales the shares by the coverage, 1 - singletons / n, and divides each term
	// by the chance of having seen its value. If all are singletons, one is not counted as such.
	ChaoShen
	// Shrinkage moves the shares towards 1/m by the James-Stein weight of Hausser and Strimmer.
	Shrinkage
)

var entropyLib = flow.MustDefine(`
	fn surprise(p: f32) -> f32 { return select(0.0, -p * log(p), p > 0.0); }

	// A share near 1 is known better by what it lacks.
	fn plugIn(count: f32, n: f32) -> f32 {
		return select(surprise(count / n), -count / n * log1p((count - n) / n), 2.0 * count > n);
	}

	fn chaoShen(count: f32, n: f32, singletons: f32) -> f32 {
		let p = count / n * (1.0 - min(singletons, n - 1.0) / n);
		return select(0.0, surprise(p) / -expm1(n * log1p(-p)), count > 0.0);
	}

	fn shrunk(count: f32, n: f32, seen: f32, squares: f32, misfit: f32) -> f32 {
		let weight = select(1.0, saturate((1.0 - squares) / ((n - 1.0) * misfit)), misfit > 0.0);
		return select(0.0, surprise(mix(count / n, 1.0 / seen, weight)), count > 0.0);
	}`)

func (e Estimator) check() error {
	if e < PlugIn || e > Shrinkage {
		return fmt.Errorf("ml: there is no estimator %d", e)
	}
	return nil
}

// Entropy estimates the entropy of the values in each row, in nats. Rows without elements are [flow.ErrEmpty].
func Entropy(ctx context.Context, x flow.Rows[int32], e Estimator) ([]float64, error) {
	if err := e.check(); err != nil {
		return nil, err
	}
	t, err := countRows(ctx, x)
	if err != nil {
		return nil, err
	}
	defer t.close() //nolint:errcheck // it is always nil
	switch {
	case t.rows == 0:
		return []float64{}, nil
	case t.cols == 0:
		return nil, fmt.Errorf("%w: an empty row has no entropy", flow.ErrEmpty)
	}
	narrow, err := e.estimate(t.count.Rows(t.width), t.cols).Collect(ctx)
	if err != nil {
		return nil, err
	}
	return widened(narrow), nil
}

func widened(narrow []float32) []float64 {
	wide := make([]float64, len(narrow))
	for row, h := range narrow {
		wide[row] = float64(h)
	}
	return wide
}

// estimate gives the entropy of each row of counts, which add up to n.
func (e Estimator) estimate(tallies flow.Rows[uint32], n int) flow.Flow[float32] {
	counts, vars := flow.RowsMapTo[float32](tallies, "f32(x)"), flow.Vars{"n": float64(n)}
	total := func(term string) flow.Flow[float32] { return counts.Map(term, vars, entropyLib).Sum() }
	vars["seen"] = total("f32(x > 0.0)")
	var entropy flow.Flow[float32]
	switch e {
	case PlugIn:
		entropy = total("plugIn(x, n)")
	case MillerMadow:
		entropy = total("plugIn(x, n)").Map("x + (seen - 1.0) / (2.0 * n)", vars)
	case ChaoShen:
		vars["singletons"] = total("f32(x == 1.0)")
		entropy = total("chaoShen(x, n, singletons[i])")
	case Shrinkage:
		vars["squares"] = total("pow(x / n, 2)")
		vars["misfit"] = total("select(0.0, pow(x / n - 1.0 / seen[i], 2), x > 0.0)")
		entropy = total("shrunk(x, n, seen[i], squares[i], misfit[i])")
	}
	return entropy
}

// MutualInformation estimates, in nats, how much one flow tells of another of the same
// length: H(x) + H(y) - H(x, y). With the plug-in estimator it is never negative.
func MutualInformation(ctx context.Context, x, y flow.Flow[int32], e Estimator) (float64, error) {
	both := flow.Columns(x, y).Transpose()
	if err := cmp.Or(both.Err(), e.check()); err != nil {
		return 0, err
	}
	if x.Len() < 0 || y.Len() < 0 { // a stream can be read only once
		kept, err := both.Keep(ctx)
		if err != nil {
			return 0, err
		}
		defer kept.Close() //nolint:errcheck // it is always nil
		_, n := kept.Dims()
		x, y = kept.Flat().Take(n), kept.Flat().Skip(n)
	} else if b := both.Backend(); b != nil {
		x, y = x.On(b), y.On(b)
	}
	if x.Len() == 0 {
		return 0, fmt.Errorf("%w: empty flows share no information", flow.ErrEmpty)
	}
	h, err := jointEntropies(ctx, x, y, e)
	if err != nil {
		return 0, err
	}
	information := h[0] + h[1] - h[2]
	if e == PlugIn {
		information = max(information, 0)
	}
	return information, nil
}

// jointEntropies returns those of x, of y and of their pairs. Where a table of all pairs is no larger than the
// flows, it counts in that, and otherwise it sorts.
func jointEntropies(ctx context.Context, x, y flow.Flow[int32], e Estimator) ([]float64, error) {
	var lowX, highX, lowY, highY int32
	err := flow.Run(ctx, x.Min().To(&lowX), x.Max().To(&highX), y.Min().To(&lowY), y.Max().To(&highY))
	if err != nil {
		return nil, err
	}
	n, height, width := x.Len(), float64(highX)-float64(lowX)+1, float64(highY)-float64(lowY)+1
	if height*width > float64(mostBins(n)) {
		return Entropy(ctx, x.Concat(y, pairCodes(x, y)).Rows(n), e)
	}
	vars, cells := flow.Vars{"y": y, "lowX": lowX, "lowY": lowY, "width": int32(width)}, int(height*width)
	table := flow.Bincount(flow.MapTo[uint32](x, "u32((x - lowX) * width + (y - lowY))", vars), cells).Rows(int(width))
	of := func(counts flow.Flow[uint32]) flow.Flow[float32] { return e.estimate(counts.Rows(counts.Len()), n) }
	h, err := of(table.Sum()).Concat(of(table.Transpose().Sum()), of(table.Flat())).Collect(ctx)
	return widened(h), err
}

// pairCodes gives each distinct pair (x, y) a number, as often as the pair occurs.
func pairCodes(x, y flow.Flow[int32]) flow.Flow[int32] {
	byY := y.ArgSort()
	vars := flow.Vars{"xs": x, "ys": y, "byY": byY}
	vars["order"] = flow.MapTo[int32](byY, "xs[x]", vars).ArgSort().Map("byY[x]", vars)
	const isNew = "let here = order[i]; let before = order[max(i, 1u) - 1u]; " +
		"i32(xs[here] != xs[before] || ys[here] != ys[before])"
	return x.Map(isNew, vars).Scan("a + b")
}
