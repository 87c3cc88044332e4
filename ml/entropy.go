package ml

import (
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

// Entropy estimates the entropy of the values in each row, in nats. Rows without elements are [flow.ErrEmpty].
func Entropy(ctx context.Context, x flow.Rows[int32], e Estimator) ([]float64, error) {
	if e < PlugIn || e > Shrinkage {
		return nil, fmt.Errorf("ml: there is no estimator %d", e)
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

	counts, vars := flow.MapTo[float32](t.count, "f32(x)").Rows(t.width), flow.Vars{"n": float64(t.cols)}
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
	narrow, err := entropy.Collect(ctx)
	if err != nil {
		return nil, err
	}
	wide := make([]float64, len(narrow))
	for row, h := range narrow {
		wide[row] = float64(h)
	}
	return wide, nil
}

// MutualInformation estimates, in nats, how much one flow tells of another of the same
// length: H(x) + H(y) - H(x, y). With the plug-in estimator it is never negative.
func MutualInformation(ctx context.Context, x, y flow.Flow[int32], e Estimator) (float64, error) {
	kept, err := flow.Columns(x, y).Transpose().Keep(ctx)
	if err != nil {
		return 0, err
	}
	defer kept.Close() //nolint:errcheck // it is always nil
	_, n := kept.Dims()
	if n == 0 {
		return 0, fmt.Errorf("%w: empty flows share no information", flow.ErrEmpty)
	}
	x, y = kept.Flat().Take(n), kept.Flat().Skip(n)
	entropies, err := Entropy(ctx, x.Concat(y, pairCodes(x, y)).Rows(n), e)
	if err != nil {
		return 0, err
	}
	information := entropies[0] + entropies[1] - entropies[2]
	if e == PlugIn {
		information = max(information, 0)
	}
	return information, nil
}

// pairCodes gives each distinct pair (x, y) a number, as often as the pair occurs.
func pairCodes(x, y flow.Flow[int32]) flow.Flow[int32] {
	byY := y.ArgSort()
	vars := flow.Vars{"xs": x, "ys": y, "byY": byY}
	vars["order"] = flow.MapTo[int32](byY, "xs[x]", vars).ArgSort().Map("byY[x]", vars)
	const isNew = "let here = order[i]; let before = order[max(i, 1u) - 1u]; i32(xs[here] != xs[before] || ys[here] != ys[before])"
	return x.Map(isNew, vars).Scan("a + b")
}
