package spirv

import (
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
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
	var headers []byte
	for _, name := range []string{"spirv.h", "GLSL.std.450.h"} {
		text, err := os.ReadFile("/usr/include/spirv/unified1/" + name)
		if err != nil && os.Getenv("CI") == "" {
			t.Skipf("spirv-headers are not installed: %v", err)
		}
		if err != nil {
			t.Fatal(err)
		}
		headers = append(headers, text...)
	}
	source, err := os.ReadFile("numbers.go")
	if err != nil {
		t.Fatal(err)
	}
	ours, theirs := constantsIn(source), constantsIn(headers)
	if want := strings.Count(string(source), " = "); len(ours) != want {
		t.Errorf("found %d constants of %d", len(ours), want)
	}
	for name, got := range ours {
		if want, found := theirs[name]; !found || got != want {
			t.Errorf("%s is %d; in the headers it is %d (found: %v)", name, got, want, found)
		}
	}
}
