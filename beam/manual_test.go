package flowbeam_test

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

// The core compiles the manual's blocks that are marked go, but it has no Beam. So those of this module are marked
// golang, and each of their paragraphs must be part of the examples, which do compile.
func TestCodeInTheManualIsThatOfTheExamples(t *testing.T) {
	words := func(code string) string { return strings.Join(strings.Fields(code), " ") }
	examples := words(string(must(os.ReadFile("example_test.go"))))
	manual := string(must(os.ReadFile("../docs/beam.md")))
	blocks := regexp.MustCompile("(?s)```golang\n(.*?)```").FindAllStringSubmatch(manual, -1)
	if len(blocks) == 0 {
		t.Error("the manual shows no code")
	}
	for _, block := range blocks {
		for paragraph := range strings.SplitSeq(block[1], "\n\n") {
			if !strings.Contains(examples, words(paragraph)) {
				t.Errorf("example_test.go lacks\n%s", paragraph)
			}
		}
	}
}
