package emit_test

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/millrace-go/millrace/wgsl/emit"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// printed returns f as the function `printed`, whose parameters are p0, p1 and so on.
func printed(f *ir.Func, signature string) string {
	return emit.Function(f, emit.Frame{
		Name: "printed", Signature: signature, Param: func(k int) string { return fmt.Sprint("p", k) },
	})
}

func TestDeepBranchesArePrintedFlat(t *testing.T) {
	var b ir.Builder
	x := b.Param(ir.Word, 0)
	result := []ir.Ref{x}
	for k := range uint32(1000) {
		result = b.If(b.Op(ir.Eq, x, b.Word(k)), []ir.Ref{b.Op(ir.Mul, x, b.Word(k+2))}, result)
	}
	depth, deepest := 0, 0
	for line := range strings.Lines(printed(b.Func(result...), "p0: u32")) {
		depth += strings.Count(line, "{") - strings.Count(line, "}")
		deepest = max(deepest, depth)
	}
	if deepest > 32 {
		t.Errorf("a chain of 1000 branches nests %d deep", deepest)
	}
}

// Strict compilers read a literal in 64 bits, and refuse one that lies outside float32.
func TestLiteralsAreExact(t *testing.T) {
	literal := regexp.MustCompile(`\((-?0x[0-9a-f.]+p[+-]\d+)f\)`)
	for _, x := range []float32{0, 0.1, -1, 0x1p-126, math.MaxFloat32, -math.MaxFloat32} {
		var b ir.Builder
		text := printed(b.Func(b.Float(x)), "")
		match := literal.FindStringSubmatch(text)
		if match == nil {
			t.Fatalf("%v has no hexadecimal literal in\n%s", x, text)
		}
		if got, err := strconv.ParseFloat(match[1], 64); got != float64(x) || err != nil {
			t.Errorf("%v is printed as %s", x, match[1])
		}
	}
}
