package spirv

import (
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/millrace-go/millrace/internal/spirvtest"
)

// constantsIn finds each `name = number` in a file. It spells the names in lower case, without the marks of C.
func constantsIn(text []byte) map[string]uint64 {
	plain := strings.NewReplacer("Spv", "", "GLSLstd450", "glsl", "Mask", "")
	numbers := map[string]uint64{}
	definition := regexp.MustCompile(`(?m)^(?:\t|    |static const unsigned int )(\w+)[ a-z]* = (\w+)`)
	for _, m := range definition.FindAllSubmatch(text, -1) {
		numbers[strings.ToLower(plain.Replace(string(m[1])))], _ = strconv.ParseUint(string(m[2]), 0, 32)
	}
	return numbers
}

func TestNumbersAreThoseOfTheHeaders(t *testing.T) {
	headers := spirvtest.Header(t, "spirv/unified1/spirv.h", "CooperativeMatrixKHR") +
		spirvtest.Header(t, "spirv/unified1/GLSL.std.450.h", "GLSLstd450")
	source, err := os.ReadFile("numbers.go")
	if err != nil {
		t.Fatal(err)
	}
	ours, theirs := constantsIn(source), constantsIn([]byte(headers))
	if want := strings.Count(string(source), " = "); len(ours) != want {
		t.Errorf("found %d constants of %d", len(ours), want)
	}
	for name, got := range ours {
		if want, found := theirs[name]; !found || got != want {
			t.Errorf("%s is %d; in the headers it is %d (found: %v)", name, got, want, found)
		}
	}
}
