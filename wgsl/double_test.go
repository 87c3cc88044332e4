package wgsl

import (
	"math"
	"testing"

	"github.com/millrace-go/millrace/internal/truth"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// fusedSource rounds a * b + c once, near enough: it adds the errors of the product and of the sum.
const fusedSource = `
fn high(x: f64) -> f64 { let large = x * 134217729.0; return large - (large - x); }

fn fused(a: f64, b: f64, c: f64) -> f64 {
    let product = a * b;
    let lowA = a - high(a);
    let lowB = b - high(b);
    let ofProduct = high(a) * high(b) - product + high(a) * lowB + lowA * high(b) + lowA * lowB;
    let sum = product + c;
    let ofSum = (product - (sum - (sum - product))) + (c - (sum - product));
    let lost = ofSum + ofProduct;
    return select(sum + lost, sum, lost == 0.0 || isNan(lost) || isInf(lost) || abs(product) < 1e-290);
}`

// A liberty is a change that a backend may make to a sum or a product.
type liberty func(b *ir.Builder, op ir.Op, x, y ir.Ref) ir.Ref

func asWritten(b *ir.Builder, op ir.Op, x, y ir.Ref) ir.Ref { return b.Op(op, x, y) }

func fusing(fused *ir.Func) liberty {
	return func(b *ir.Builder, op ir.Op, x, y ir.Ref) ir.Ref {
		first, second := b.Node(x), b.Node(y)
		signed := func(r ir.Ref) ir.Ref {
			if op == ir.FSub {
				return b.Op(ir.FNeg, r)
			}
			return r
		}
		switch {
		case op != ir.FMul && second.Op == ir.FMul:
			return b.Call(fused, signed(second.Args[0]), second.Args[1], x)[0]
		case op != ir.FMul && first.Op == ir.FMul:
			return b.Call(fused, first.Args[0], first.Args[1], signed(y))[0]
		}
		return b.Op(op, x, y)
	}
}

// regrouping makes a + (b + c) of (a + b) + c, and likewise with differences and products.
func regrouping(b *ir.Builder, op ir.Op, x, y ir.Ref) ir.Ref {
	switch inner := b.Node(x); {
	case op == ir.FMul && inner.Op == ir.FMul, op != ir.FMul && inner.Op == ir.FAdd:
		return b.Op(inner.Op, inner.Args[0], b.Op(op, inner.Args[1], y))
	case op != ir.FMul && inner.Op == ir.FSub:
		return b.Op(ir.FAdd, inner.Args[0], b.Op(op, b.Op(ir.FNeg, inner.Args[1]), y))
	}
	return b.Op(op, x, y)
}

func (take liberty) with(f *ir.Func) *ir.Func {
	var b ir.Builder
	return b.Func(b.Copy(f, f.Results, ir.Env{Op: func(op ir.Op, args ...ir.Ref) ir.Ref {
		if op == ir.FAdd || op == ir.FSub || op == ir.FMul {
			return take(&b, op, args[0], args[1])
		}
		return b.Op(op, args...)
	}})...)
}

func lowered(t *testing.T, source, name string) *ir.Func {
	t.Helper()
	lib, err := Define(source)
	if err != nil {
		t.Fatal(err)
	}
	f, err := lib.Func(name)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestDoubleBuiltins(t *testing.T) {
	liberties := map[string]liberty{
		"as written": asWritten, "fused": fusing(lowered(t, fusedSource, "fused")), "regrouped": regrouping,
	}
	for _, c := range truth.Cases(300) {
		f := lowered(t, "fn f(x: f64, y: f64) -> f64 { return "+c.Expr+"; }", "f")
		worst := 0.0
		for name, take := range liberties {
			evaluator := ir.NewEvaluator(take.with(f))
			got := make([]float64, len(c.X))
			for i := range got {
				got[i] = math.Float64frombits(evaluator.Eval(math.Float64bits(c.X[i]), math.Float64bits(c.Y[i]))[0])
			}
			off, err := c.Check(got)
			if err != nil {
				t.Errorf("%s: %v", name, err)
			}
			worst = max(worst, off)
		}
		t.Logf("%s is at most %.2f ULP off", c.Expr, worst)
	}
}
