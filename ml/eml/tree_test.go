package eml

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/millrace-go/millrace/flow"
	"github.com/millrace-go/millrace/internal/fake"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		"1": "1", "1.0": "1.0", "-2": "-2.0", "1e-20": "1e-20",
		"\ufeff eml (x12 ,\r\n eml(1,0.5) )\n": "eml(x12, eml(1, 0.5))",

		"":            `eml: at byte 0, before "": expected eml, 1, a finite float32, or a column such as x0`,
		"eml(x, 1)":   `eml: at byte 4, before "x, 1)": expected eml, 1, a finite float32, or a column such as x0`,
		"eml(1e99,1)": `eml: at byte 4, before "1e99,1)": expected eml, 1, a finite float32, or a column such as x0`,
		"eml(1, 1":    `eml: at byte 8, before "": expected ")"`,
		"x0)":         `eml: at byte 2, before ")": expected the end of the text`,
	} {
		tree, err := Parse(text)
		got := tree.String()
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
	}
}

func TestLimits(t *testing.T) {
	x, huge, deep := flow.From([]float32{1}).Rows(1), One(), Column(0)
	for range 100 {
		huge = Node(huge, huge)
	}
	for range MaxNodes / 2 {
		deep = Node(Const(0), deep)
	}
	_, parsing := Parse(strings.Repeat("eml(", 1e6))
	if !errors.Is(huge.Flow(x).Err(), errTooLarge) || !errors.Is(parsing, errTooLarge) || huge.Constants() != nil {
		t.Errorf("large trees give %v and %v", huge.Flow(x).Err(), parsing)
	}
	// exp(0) - log(1), again and again
	if got, err := deep.Eval(t.Context(), x); err != nil || !slices.Equal(got, []float32{1}) {
		t.Errorf("the deepest tree gives %v and the error %v", got, err)
	}
	if err := Column(1).Flow(x).Err(); !errors.Is(err, flow.ErrIndex) {
		t.Errorf("a missing column gives %v", err)
	}
}

func TestDataPastTheBudget(t *testing.T) {
	const rows = 1 << 17
	zeros := flow.From(make([]float32, rows)).On(fake.New(t, fake.Options{MemoryWords: rows / 2}))
	tree := Node(Column(0), One())
	if got, err := MSE(t.Context(), []Tree{tree, Const(2)}, zeros.Rows(1), zeros); !slices.Equal(got, []float64{1, 4}) {
		t.Errorf("the losses are %v, with the error %v", got, err)
	}
	if got, err := tree.Eval(t.Context(), zeros.Rows(1)); !slices.Equal(got, slices.Repeat([]float32{1}, rows)) {
		t.Errorf("there are %d values, with the error %v", len(got), err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("eml(x0, eml(1, -2.5e3))")
	f.Fuzz(func(t *testing.T, text string) {
		if tree, err := Parse(text); err == nil {
			if again, err := Parse(tree.String()); err != nil || again.String() != tree.String() {
				t.Errorf("%v reads back as %v, with the error %v", tree, again, err)
			}
		}
	})
}
