package program

import (
	"strings"
	"testing"
)

// The comparison with backends means little unless programs are varied, and their results too.
func TestProgramsAreVaried(t *testing.T) {
	const programs, arguments = 300, 32
	var sources strings.Builder
	verdicts, varying := map[Verdict]int{}, 0
	for seed := range uint64(programs) {
		p := Generate(seed)
		sources.WriteString(p.String())
		results := map[uint32]bool{}
		for x := range uint32(arguments) {
			result, verdict := p.Run(x)
			results[result] = true
			verdicts[verdict]++
		}
		if len(results) > arguments/4 {
			varying++
		}
	}
	t.Log(varying, "programs vary with their argument; verdicts:", verdicts)
	if varying < programs/2 || verdicts[Succeeds] < programs*arguments*3/4 || verdicts[Fails] < programs/2 {
		t.Error("too few programs vary, succeed or fail")
	}
	for _, construct := range []string{
		"for (", "while ", "loop {", "continuing {", "break if", "break;", "continue;", "switch ", "} else {",
		"ptr<function, u32>", "ptr<function, array", "= &", "][", "select(", "&&", "spin(",
		"u64(", "i64(", "f64(", "data[", "(*data)[", "arrayLength(", "var<private>", "override",
	} {
		if count := strings.Count(sources.String(), construct); count < programs/20 {
			t.Errorf("%q occurs only %d times", construct, count)
		}
	}
}

func TestASeedGivesOneProgram(t *testing.T) {
	if first, again := Generate(7).String(), Generate(7).String(); first != again || first == Generate(8).String() {
		t.Errorf("seed 7 gives\n%s\nand then\n%s", first, again)
	}
}
