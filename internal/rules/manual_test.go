package rules

import (
	"errors"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/millrace-go/millrace/flow"
)

// around gives a fragment the imports and the data that the manual takes for granted.
const around = `package manual
import (
	"context"; "errors"; "fmt"; "log"; "math"; "os"
	"github.com/apache/arrow-go/v18/arrow"; "gonum.org/v1/gonum/blas/blas64"; "gonum.org/v1/gonum/mat"
	"github.com/millrace-go/millrace/backend/auto"
	"github.com/millrace-go/millrace/backend/cpu"
	"github.com/millrace-go/millrace/backend/vulkan"
	"github.com/millrace-go/millrace/backend/wgpu"
	"github.com/millrace-go/millrace/flow"
	flowarrow "github.com/millrace-go/millrace/interop/arrow"
	"github.com/millrace-go/millrace/interop/gonum"
	"github.com/millrace-go/millrace/interop/npy"
	"github.com/millrace-go/millrace/ml"
	"github.com/millrace-go/millrace/ml/eml"
)
var (
	ctx context.Context
	gpu *vulkan.Backend
	xs, ys []float32
	x flow.Flow[float32]
	points, queries flow.Rows[float32]
)
`

var (
	codeBlock = regexp.MustCompile("(?s)```(go|wgsl)\n(.*?)```")
	link      = regexp.MustCompile(`\]\(([^):#]+)[)#]`)
)

func pages(t *testing.T) map[string]string {
	texts := map[string]string{}
	top, _ := filepath.Glob(root + "/*.md")
	docs, _ := filepath.Glob(root + "/docs/*.md")
	for _, name := range append(top, docs...) {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		texts[name] = string(text)
	}
	return texts
}

func TestCodeInTheManualCompiles(t *testing.T) {
	exports := map[string]string{}
	listed := goList(t, "-export", "-deps", "-f", "{{.ImportPath}} {{.Export}}",
		"./backend/auto", "./backend/wgpu", "./ml/...", "./interop/...", "log")
	for _, line := range listed {
		path, file, _ := strings.Cut(line, " ")
		exports[path] = file
	}
	files := token.NewFileSet()
	open := func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) }
	packages := importer.ForCompiler(files, "gc", open)
	blocks := 0
	for name, text := range pages(t) {
		for _, block := range codeBlock.FindAllStringSubmatch(text, -1) {
			blocks++
			check := func(code string) error { return compile(files, packages, code) }
			if block[1] == "wgsl" {
				check = func(code string) error { _, err := flow.Define(code); return err }
			}
			if err := check(block[2]); err != nil {
				t.Errorf("%s: %v, in\n%s", name, err, block[2])
			}
		}
	}
	if blocks == 0 {
		t.Error("the manual shows no code")
	}
}

// compile lets a fragment leave names unused, and a whole program nothing.
func compile(files *token.FileSet, packages types.Importer, code string) error {
	isProgram := strings.HasPrefix(code, "package ")
	switch {
	case strings.HasPrefix(code, "func "), strings.HasPrefix(code, "// ") && strings.Contains(code, "\nfunc "):
		code = around + code
	case !isProgram:
		code = around + "func _() (err error) {\n{\n" + code + "}\nreturn err\n}"
	}
	file, err := parser.ParseFile(files, "block.go", code, 0)
	if err != nil {
		return err
	}
	var errs []error
	config := types.Config{Importer: packages, Error: func(err error) {
		if isProgram || !strings.Contains(err.Error(), "and not used") {
			errs = append(errs, err)
		}
	}}
	_, _ = config.Check("manual", files, []*ast.File{file}, nil)
	return errors.Join(errs...)
}

func TestLinksInTheManualLeadSomewhere(t *testing.T) {
	for name, text := range pages(t) {
		for _, found := range link.FindAllStringSubmatch(codeBlock.ReplaceAllString(text, ""), -1) {
			_, err := os.Stat(filepath.Join(filepath.Dir(name), found[1]))
			if err != nil && strings.Contains(found[1], ".") && !strings.ContainsAny(found[1], " \"") {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}
