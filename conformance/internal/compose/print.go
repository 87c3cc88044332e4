package compose

import (
	_ "embed" // for the source of the helpers
	"fmt"
	"go/format"
	"os"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"
)

//go:embed helpers.go
var helpersSource string

var imports = []string{
	"bytes", "context", "encoding/binary", "fmt", "io", "iter", "math", "math/bits", "reflect", "slices", "unsafe",
}

const ownImports = `
"github.com/millrace-go/millrace/backend/cpu"
"github.com/millrace-go/millrace/flow"
`

// program returns the Go source of one round. It prints what the readings give.
func (c composition) program(o *oracle) string {
	code := "func main() {\nctx, b := context.Background(), cpu.New(cpu.Options{}) // or the backend that failed\n"
	code += stepsSource(c.steps, o.calls)
	types := map[int]reflect.Type{}
	for _, s := range c.steps {
		types[s.id] = s.op.result
	}
	for k, r := range c.readings {
		code += "\n" + r.source(k+1, types, o)
	}
	code += "}\n"

	// A helper comes before those that it calls.
	for helper := range strings.SplitSeq(helpersSource, "\n\n") {
		if words := strings.Fields(helper); words[0] == "//" && mentions(code, words[1]+afterName) {
			code += "\n" + helper + "\n"
		}
	}
	used := slices.DeleteFunc(slices.Clone(imports), func(name string) bool {
		return !mentions(code, path.Base(name)+`\.`)
	})
	header := "package main\n\nimport (\n\"" + strings.Join(used, "\"\n\"") + "\"\n" + ownImports + ")\n\n"
	return string(must(format.Source([]byte(header + code))))
}

// afterName matches what follows the name of a function or a type in code, and not in a comment.
const afterName = `[(\[\],\n]`

var qualifier = regexp.MustCompile(`[\w./-]*/(flow\.)|[\w./-]*\bcompose\.`)

// sourceOf returns the name of a type in a printed program.
func sourceOf(t reflect.Type) string { return qualifier.ReplaceAllString(t.String(), "$1") }

func mentions(code, pattern string) bool { return regexp.MustCompile(`\b` + pattern).MatchString(code) }

func stepsSource(steps []step, calls map[int]call) string {
	var code strings.Builder
	for _, s := range steps {
		fmt.Fprintf(&code, "v%d := %s\n", s.id, os.Expand(calls[s.id].text, func(name string) string {
			switch name {
			case "T":
				return s.op.element.String()
			case "next":
				body := stepsSource(s.body, calls)
				return fmt.Sprintf("func(v%d %v) %[2]v {\n%sreturn v%d\n}", s.id, sourceOf(s.op.result), body, s.next)
			}
			return fmt.Sprint("v", s.in[strings.Index("xyz", name)])
		}))
	}
	return code.String()
}

func (r reading) source(number int, types map[int]reflect.Type, o *oracle) string {
	comment := fmt.Sprintf("// Reading %d.\n", number)
	if r.cancelAt > 0 {
		comment += fmt.Sprintf("// Its context is cancelled at call %d of Err or Done.\n", r.cancelAt)
	}
	switch id := r.outputs[0].id; {
	case r.way == byChunks:
		return comment + fmt.Sprintf("for chunk, err := range v%d.Chunks(ctx) {\nfmt.Println(chunk, err)\n}\n", id)
	case r.way == byCollect && isValue(types[id]):
		return comment + fmt.Sprintf("fmt.Println(v%d.Get(ctx))\n", id)
	case r.way == byCollect:
		return comment + fmt.Sprintf("fmt.Println(v%d.Collect(ctx))\n", id)
	}

	var declarations, outs, prints string
	for k, out := range r.outputs {
		name, method := fmt.Sprintf("out%d%c", number, 'a'+k), "To"
		shown := name
		switch t := types[out.id]; out.into {
		case intoNew:
			declarations += fmt.Sprintf("var %s %v\n", name, sourceOf(destinationOf(t, method)))
		case intoRoom:
			declarations += fmt.Sprintf("%s := make(%v, %d)\n", name, sourceOf(destinationOf(t, method)), room)
		case intoGap:
			n := out.gap(o.results[out.id].field(0))
			declarations += fmt.Sprintf("%s := make(%v, %d)[%d:][:%d:%[5]d] // what lies around it must stay\n",
				name, sourceOf(destinationOf(t, method)), out.offset+n+margin, out.offset, n)
		case intoInput:
			declarations += fmt.Sprintf("%s := v%d[min(%d, len(v%[2]d)):]\n", name, out.input, out.offset)
		case intoKept:
			method, shown = "KeepTo", name+".Collect(ctx)"
			declarations += fmt.Sprintf("var %s %v\n", name, sourceOf(destinationOf(t, method)))
		}
		outs += fmt.Sprintf(", v%d.%s(&%s)", out.id, method, name)
		prints += "fmt.Println(" + shown + ")\n"
	}
	run := "if err := flow.Run(ctx" + outs + "); err != nil {\nfmt.Println(err)\nreturn\n}\n"
	return comment + declarations + run + prints
}
