package rules

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// printed finds what a comment says that its line prints.
var printed = regexp.MustCompile(`fmt\.Println\(.*\) // (.*\n)`)

const programStart = `package main
import ("context"; "fmt"; "github.com/millrace-go/millrace/flow")
func main() {
	ctx := context.Background()
	var err error
`

func TestThePageOnTablesPrintsWhatItSays(t *testing.T) {
	program, want := programStart, ""
	for _, block := range codeBlock.FindAllStringSubmatch(pages(t)[root+"/docs/tables.md"], -1) {
		program += "{\n" + block[2] + "if err != nil { panic(err) }\n}\n"
		for _, line := range printed.FindAllStringSubmatch(block[2], -1) {
			want += line[1]
		}
	}
	path := filepath.Join(t.TempDir(), "main.go")
	if err := os.WriteFile(path, []byte(program+"}\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	command := exec.CommandContext(t.Context(), "go", "run", path)
	var complaints strings.Builder
	command.Dir, command.Stderr = root, &complaints
	if got, err := command.Output(); err != nil || string(got) != want {
		t.Errorf("got\n%s\nand the error %v %s, want\n%s", got, err, &complaints, want)
	}
}
