package vk

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/millrace-go/millrace/internal/spirvtest"
)

const headerFile = "vulkan/vulkan_core.h"

var sizes = types.SizesFor("gc", "amd64")

// declarations returns the names of this package, as Linux has it.
func declarations(t *testing.T) *types.Scope {
	positions := token.NewFileSet()
	var files []*ast.File
	for _, name := range []string{"constants", "functions", "load_other", "properties", "quick", "requests", "vk"} {
		file, err := parser.ParseFile(positions, name+".go", nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, file)
	}
	checked, err := (&types.Config{Importer: importer.Default(), Sizes: sizes}).Check("vk", positions, files, nil)
	if err != nil {
		t.Fatal(err)
	}
	return checked.Scope()
}

// claims writes C that compiles only if the declarations agree with the header.
type claims struct {
	strings.Builder
	header string
	count  int
}

func (c *claims) add(format string, args ...any) {
	c.count++
	fmt.Fprintf(&c.Builder, "_Static_assert(%s, \"\");\n", fmt.Sprintf(format, args...))
}

// spelling finds a name in some of the header, whatever its case and its underscores.
func spelling(text, name string) string {
	pattern := `(?i)\b` + strings.Join(strings.Split(name, ""), "_?") + `\b`
	if found := regexp.MustCompile(pattern).FindString(text); found != "" {
		return found
	}
	return "unknown_" + name
}

func (c *claims) constant(names string, k *types.Const) {
	name := spelling(names, "VK_"+k.Name())
	if k.Val().Kind() == constant.String {
		c.add("__builtin_strcmp(%s, %s) == 0", name, k.Val().ExactString())
	} else {
		c.add("(unsigned long long)%s == %sULL", name, k.Val().ExactString())
	}
}

func (c *claims) structure(name string, s *types.Struct) {
	c.add("sizeof(%s) == %d && _Alignof(%[1]s) == %[3]d", name, sizes.Sizeof(s), sizes.Alignof(s))
	_, body, _ := strings.Cut(c.header, "typedef struct "+name+" {")
	body, _, _ = strings.Cut(body, "}")
	fields := slices.Collect(s.Fields())
	for k, offset := range sizes.Offsetsof(fields) {
		if field := fields[k]; field.Name() != "_" {
			c.add("offsetof(%s, %s) == %d && sizeof(((%[1]s *)0)->%[2]s) == %[4]d",
				name, spelling(body, field.Name()), offset, sizes.Sizeof(field.Type()))
		}
	}
}

func (c *claims) function(name string, f *types.Signature) {
	found := regexp.MustCompile(`typedef (\w+) \(VKAPI_PTR \*PFN_` + name + `\)\((.*)\);`).FindStringSubmatch(c.header)
	if found == nil || strings.Count(found[2], ",")+1 != f.Params().Len() {
		c.add("0 /* %s does not take %d arguments */", name, f.Params().Len())
		return
	}
	c.add("__builtin_types_compatible_p(%s, void) == !%d /* %s */", found[1], f.Results().Len(), name)
	for k, param := range strings.Split(found[2], ",") {
		inC, inGo := param[:strings.LastIndex(param, " ")], f.Params().At(k).Type()
		c.add("sizeof(%s) == %d /* %s */", inC, sizes.Sizeof(inGo), name)
		if pointer, ok := inGo.(*types.Pointer); ok {
			c.add("sizeof(*(%s)0) == %d /* %s */", inC, sizes.Sizeof(pointer.Elem()), name)
		}
	}
}

func TestDeclarationsMatchTheHeader(t *testing.T) {
	c := &claims{header: spirvtest.Header(t, headerFile, KHRCooperativeMatrixExtensionName)}
	scope := declarations(t)
	capitals := regexp.MustCompile(`\bVK_[A-Z0-9_]+\b`).FindAllString(c.header, -1)
	names := strings.Join(slices.Compact(slices.Sorted(slices.Values(capitals))), " ")
	for _, name := range scope.Names() {
		object := scope.Lookup(name)
		s, isStruct := object.Type().Underlying().(*types.Struct)
		if k, ok := object.(*types.Const); ok && k.Exported() {
			c.constant(names, k)
		} else if isStruct && strings.HasSuffix(name, "Functions") {
			for field := range s.Fields() {
				c.function("vk"+field.Name(), field.Type().(*types.Signature))
			}
		} else if isStruct && object.Exported() {
			c.structure("Vk"+name, s)
		}
	}

	compiler := exec.CommandContext(t.Context(), "gcc", "-fsyntax-only", "-include", headerFile, "-x", "c", "-")
	compiler.Stdin = strings.NewReader(c.String())
	if out, err := compiler.CombinedOutput(); err != nil || c.count < 500 {
		lines := strings.Split(c.String(), "\n")
		for number, line := range lines {
			if strings.Contains(string(out), fmt.Sprintf("<stdin>:%d:", number+1)) {
				t.Error(line)
			}
		}
		t.Errorf("of %d claims, some fail: %v\n%.1000s", c.count, err, out)
	}
}
