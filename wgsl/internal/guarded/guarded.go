// Package guarded prints a checked shader as WGSL that is safe to run: it stays within its
// bindings, its loops end, and its workgroup memory starts at zero. No name of the source is printed.
package guarded

import (
	"cmp"
	_ "embed" // for support
	"fmt"
	"slices"
	"strings"

	"github.com/millrace-go/millrace/wgsl/emit"
	"github.com/millrace-go/millrace/wgsl/internal/code"
	"github.com/millrace-go/millrace/wgsl/ir"
)

//go:embed support.wgsl
var support string

// Options says what the text is for.
type Options struct {
	// ForSPIRV says that package spirv reads it, and Software that lavapipe may run it.
	ForSPIRV, Software bool
	// HasDoubles says that the shader uses f64, and Enabled which extensions it uses.
	HasDoubles bool
	Enabled    []string
	Bindings   []Binding
}

// Print returns the text. Each function of m must have one call.
func Print(m *code.Module, o Options) string {
	p := &printer{
		Options: o, module: m, structs: map[*code.Type]string{},
		misread: map[*code.Instruction]string{}, hasEffects: map[*code.Function]bool{},
	}
	hasBarriers := false
	m.Walk(func(in *code.Instruction) { hasBarriers = hasBarriers || in.Op.IsBarrier() })
	if hasBarriers {
		p.diverges = m.Divergence()
	}
	p.declareBindings()
	for _, v := range m.Variables {
		p.declareVariable(v)
	}
	for _, f := range m.Functions {
		p.noteEffects(f)
		p.function(f)
	}
	p.main()
	return p.heading() + p.types.String() + p.text.String()
}

type printer struct {
	Options
	module *code.Module
	// diverges is nil for a shader without barriers, where it does not matter.
	diverges []bool
	// counted holds the turns of the loops of the function in hand whose length is known.
	counted map[*code.Instruction]int
	current *code.Function

	// misses holds the cases in which an index of the instruction in hand is out of range.
	misses []string
	// misread names the bool beside each value that has one.
	misread    map[*code.Instruction]string
	hasEffects map[*code.Function]bool

	structs     map[*code.Type]string
	types, text strings.Builder
	indent      int
}

func (p *printer) heading() (text string) {
	for _, extension := range p.Enabled {
		text += "enable " + extension + ";\n"
	}
	text += fmt.Sprintf("const FAULT_INDEX = %du;\nconst FAULT_LOOP = %du;\nconst MAX_TURNS: i32 = %d;\n",
		ir.FaultIndex, ir.FaultLoop, ir.MaxTurns)
	text += support + emit.Support
	if p.HasDoubles {
		text += emit.DoubleSupport
	}
	return text
}

func (p *printer) line(format string, args ...any) {
	p.text.WriteString(strings.Repeat("  ", p.indent))
	fmt.Fprintf(&p.text, format+"\n", args...)
}

// braces prints a head, and what body prints in braces.
func (p *printer) braces(head string, body func()) {
	p.line("%s {", head)
	p.indent++
	body()
	p.indent--
	p.line("}")
}

func (p *printer) typeName(t *code.Type) string {
	switch t.Kind {
	case code.Vector:
		return fmt.Sprintf("vec%d<%s>", t.Count, t.Elem.Name)
	case code.AtomicOf:
		return fmt.Sprintf("atomic<%s>", t.Elem.Name)
	case code.Array:
		return fmt.Sprintf("array<%s, %d>", p.typeName(t.Elem), t.Count)
	case code.Struct:
		return p.structName(t)
	}
	return t.Name
}

func (p *printer) structName(t *code.Type) string {
	if p.structs[t] == "" {
		fields := listOf(t.Count, func(k int) string { return fmt.Sprintf("m%d: %s", k, p.typeName(t.Part(k))) })
		p.structs[t] = fmt.Sprint("Struct", len(p.structs))
		fmt.Fprintf(&p.types, "struct %s { %s }\n", p.structs[t], fields)
	}
	return p.structs[t]
}

func listOf(count int, item func(k int) string) string {
	items := make([]string, count)
	for k := range items {
		items[k] = item(k)
	}
	return strings.Join(items, ", ")
}

func (p *printer) declareVariable(v *code.Variable) {
	switch v.Space {
	case code.Private:
		p.line("var<private> x%d: %s = %s;", v.ID, p.typeName(v.Type), p.literal(v.Start))
	case code.Workgroup:
		p.line("var<workgroup> x%d: %s;", v.ID, p.typeName(v.Type))
	}
}

func (p *printer) variablesIn(space code.Space) []*code.Variable {
	return slices.DeleteFunc(slices.Clone(p.module.Variables), func(v *code.Variable) bool { return v.Space != space })
}

// placedInputs holds the inputs that depend on which workgroups are launched together.
var placedInputs = map[string]string{
	"workgroup_id":         "group + u.first",
	"global_invocation_id": "(group + u.first) * SIZE + local",
	"num_workgroups":       "u.workgroups",

	"local_invocation_id":    "local",
	"local_invocation_index": "thread",
}

// mostLanes is the width of lavapipe's widest vectors.
const mostLanes = 16

// main prints the entry point, which calls that of the shader.
func (p *printer) main() {
	params := "@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) local: vec3u, " +
		"@builtin(local_invocation_index) thread: u32"
	var args []string
	for _, v := range p.variablesIn(code.Input) {
		if placedInputs[v.Name] == "" {
			params += fmt.Sprintf(", @builtin(%s) %[1]s: u32", v.Name)
		}
		args = append(args, cmp.Or(placedInputs[v.Name], v.Name))
	}
	size := p.module.WorkgroupSize
	p.line("const SIZE = vec3u(%du, %du, %du);", size[0], size[1], size[2])
	p.line("@compute @workgroup_size(%d, %d, %d)", size[0], size[1], size[2])
	p.braces("fn main("+params+")", func() {
		if p.Software && size[0]%mostLanes != 0 {
			p.line("if is_padding() { return; }")
		}
		p.clearWorkgroup()
		if entry := p.module.Entry(); p.isInStep(entry.ID) {
			p.line("var shared_fuel: i32 = MAX_TURNS;")
			args = append(args, "&shared_fuel")
		}
		p.line("run%d(%s);", p.module.Entry().ID, strings.Join(args, ", "))
		if p.Software {
			p.line("notice_ended_loops();")
		}
		p.line("if raised != 0u { atomicOr(&faults[0], raised); }")
	})
}

func (p *printer) clearWorkgroup() {
	shared := p.variablesIn(code.Workgroup)
	for _, v := range shared {
		p.clear(fmt.Sprint("x", v.ID), v.Type, 1)
	}
	if len(shared) > 0 {
		p.line("workgroupBarrier();")
	}
}

// clear spreads the zeroing of count places over the workgroup. The expression for a place depends on k.
func (p *printer) clear(place string, t *code.Type, count int) {
	switch t.Kind {
	case code.Array:
		outer := strings.ReplaceAll(place, "[k", fmt.Sprintf("[k / %du", t.Count))
		p.clear(fmt.Sprintf("%s[k %% %du]", outer, t.Count), t.Elem, count*t.Count)
		return
	case code.Struct:
		for k, f := range t.Fields {
			p.clear(fmt.Sprint(place, ".m", k), f.Type, count)
		}
		return
	}
	size := p.module.WorkgroupSize
	p.braces(fmt.Sprintf("for (var k = thread; k < %du; k += %du)", count, size[0]*size[1]*size[2]), func() {
		if t.Kind == code.AtomicOf {
			p.line("atomicStore(&%s, %s());", place, t.Elem.Name)
		} else {
			p.line("%s = %s();", place, p.typeName(t))
		}
	})
}
