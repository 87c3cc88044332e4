package workload

import (
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/millrace-go/millrace/bench/peers"
)

// computeNothing holds what only describes, or acts on one number or tree in Go.
var computeNothing = []string{
	"Err", "Explain", "Backend", "String", "flow.Fail", "flow.Define", "flow.CheckShards", "Flow.Holding",
	"Float16.Float32", "BFloat16.Float32", "Tree.Children", "Tree.Constants", "Tree.Size",
}

// sameAsFlat holds outputs of a matrix that are those of its Flat, by which the survey takes them.
var sameAsFlat = []string{"Rows.To", "Rows.KeepTo"}

func TestTheSurveyHasEveryOperation(t *testing.T) {
	imported, used := checkSurvey(t)
	operations := 0
	for _, p := range imported {
		if !slices.Contains([]string{"flow", "ml", "eml"}, p.Name()) {
			continue
		}
		for name, f := range exportedBy(p) {
			operations++
			isExempt := slices.Contains(computeNothing, f.Name()) || slices.Contains(computeNothing, name) ||
				slices.Contains(sameAsFlat, name)
			if !used[f] && !isExempt {
				t.Errorf("%s has no case in survey_*.go", name)
			}
		}
	}
	if operations < 100 {
		t.Errorf("only %d operations were found", operations)
	}
}

func exportedBy(p *types.Package) map[string]*types.Func {
	all := map[string]*types.Func{}
	for _, name := range p.Scope().Names() {
		switch object := p.Scope().Lookup(name); {
		case !object.Exported():
		case isA[*types.Func](object):
			all[p.Name()+"."+name] = object.(*types.Func)
		case isA[*types.Named](object.Type()):
			for method := range object.Type().(*types.Named).Methods() {
				if method.Exported() && isA[*types.TypeName](object) {
					all[name+"."+method.Name()] = method
				}
			}
		}
	}
	return all
}

func isA[T any](v any) bool {
	_, is := v.(T)
	return is
}

// checkSurvey returns this package's imports, and the functions that the survey's cases and their runs use.
func checkSurvey(t *testing.T) (imported []*types.Package, used map[*types.Func]bool) {
	listing, err := exec.Command("go", "list", "-export", "-deps", "-f", "{{.ImportPath}}={{.Export}}").Output()
	if err != nil {
		t.Fatal(err)
	}
	exports := map[string]string{}
	for line := range strings.Lines(string(listing)) {
		path, file, _ := strings.Cut(strings.TrimSpace(line), "=")
		exports[path] = file
	}
	names, _ := filepath.Glob("*.go")
	set := token.NewFileSet()
	var files []*ast.File
	for _, name := range names {
		if strings.HasSuffix(name, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(set, name, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, file)
	}
	open := func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) }
	config := types.Config{Importer: importer.ForCompiler(set, "gc", open)}
	info := types.Info{Uses: map[*ast.Ident]types.Object{}}
	checked, err := config.Check("workload", set, files, &info)
	if err != nil {
		t.Fatal(err)
	}
	used = map[*types.Func]bool{}
	for name, object := range info.Uses {
		file := set.Position(name.Pos()).Filename
		inSurvey := strings.HasPrefix(file, "survey_") || file == "run.go" || file == "data.go"
		if f, isFunc := object.(*types.Func); isFunc && inSurvey {
			used[f.Origin()] = true
		}
	}
	return checked.Imports(), used
}

func TestEveryCaseHasAFormInPython(t *testing.T) {
	var text string
	for _, name := range []string{"survey_forms.py", "survey_groups.py", "survey_torch.py"} {
		source, err := fs.ReadFile(peers.Files, name)
		if err != nil {
			t.Fatal(err)
		}
		text += string(source)
	}
	titles := map[string]bool{}
	for _, w := range (Lottery{}).Survey() {
		if !strings.Contains(text, `"`+w.Form+`"`) {
			t.Errorf("%s has no form", w.Form)
		}
		if titles[w.Title] {
			t.Errorf("%s is there twice", w.Title)
		}
		titles[w.Title] = true
	}
}

func TestShapesSpreadAndStayWithinBounds(t *testing.T) {
	var widths []int
	for seed := range uint64(40) {
		lottery := Lottery{Seed: seed, ForGPU: true}
		again := lottery.Survey()
		for k, w := range lottery.Survey() {
			if again[k].Name != w.Name {
				t.Errorf("one seed gives %s and %s", w.Name, again[k].Name)
			}
			for _, in := range w.Inputs(w.Size) {
				if in.Len() < 1 || in.Len() > 1<<28 {
					t.Errorf("%s has an input of %d values", w.Name, in.Len())
				}
			}
			if w.Title == "softmax" {
				widths = append(widths, w.Shape["cols"])
			}
		}
	}
	isOdd := func(n int) bool { return n%2 == 1 }
	if slices.Min(widths) > 10 || slices.Max(widths) < 10000 || !slices.ContainsFunc(widths, isOdd) {
		t.Errorf("the widths are %v", widths)
	}
}
