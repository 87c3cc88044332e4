package guarded

import (
	"fmt"
	"slices"

	"github.com/millrace-go/millrace/wgsl/internal/code"
)

// A view starts at any word, so a binding is printed as an array of cells: words, unless all of it is one other
// scalar. The uniforms are those of a launch, then for each binding its contents, or its start and its length.

// Binding is a variable that the host gives.
type Binding struct {
	*code.Variable
	IsWritten bool
	// InUniforms says that it lies among the uniforms, and has no buffer.
	InUniforms bool
}

func (b Binding) holds(scalar *code.Type) bool {
	return b.Type.Holds(func(t *code.Type) bool { return t == scalar })
}

func (b Binding) holdsAtomic(scalar *code.Type) bool {
	return b.IsWritten && b.Type.Holds(func(t *code.Type) bool { return t.Kind == code.AtomicOf && t.Elem == scalar })
}

// cell returns the scalar of its array, and whether that is atomic.
func (b Binding) cell() (scalar *code.Type, isAtomic bool) {
	switch {
	case b.holdsAtomic(code.U32):
		return code.U32, true
	case b.holdsAtomic(code.I32):
		return code.I32, true
	case b.InUniforms || b.Type.Holds(func(t *code.Type) bool { return t.IsScalar() && t != code.F64 }):
		return code.U32, false
	}
	return code.F64, false
}

func (p *printer) declareBindings() {
	fields, slot := "", 1
	for _, b := range p.Bindings {
		if b.InUniforms {
			fields += fmt.Sprintf(" words%d: array<vec4u, %d>,", b.ID, code.RoundUp(b.Type.Size, 16)/16)
			continue
		}
		fields += fmt.Sprintf(" start%d: u32, count%[1]d: u32, spare%[1]d: vec2u,", b.ID)
		if slices.Contains(p.module.Variables, b.Variable) { // an unused one may have types that the device lacks
			p.declareBuffer(b, slot)
		}
		slot++
	}
	p.line("struct Uniforms { workgroups: vec3u, zero: u32, first: vec3u, spare: u32,%s }", fields)
	p.line("@group(0) @binding(0) var<uniform> u: Uniforms;")
	p.line("@group(0) @binding(%d) var<storage, read_write> faults: array<atomic<u32>>;", slot)
}

func (p *printer) declareBuffer(b Binding, slot int) {
	head := fmt.Sprintf("@group(0) @binding(%d) var<storage, read>", slot)
	if b.IsWritten {
		head = fmt.Sprintf("@group(0) @binding(%d) var<storage, read_write>", slot)
	}
	if cell, isAtomic := b.cell(); isAtomic {
		p.line("%s cells%d: array<atomic<%s>>;", head, b.ID, cell.Name)
	} else {
		p.line("%s cells%d: array<%s>;", head, b.ID, cell.Name)
	}
	if b.holds(code.F16) { // a word would be shared with a neighbour
		p.line("%s halves%d: array<f16>;", head, b.ID)
	}
}

// spot is a place in a binding: so many bytes after one that is known at run time.
type spot struct {
	Binding
	// base names a let that counts units from the start of what is bound.
	base  string
	bytes int
}

func (p *printer) accessBinding(in *code.Instruction) string {
	b := p.Bindings[slices.IndexFunc(p.Bindings, func(b Binding) bool { return b.Variable == in.Var })]
	if in.Op == code.Length {
		return fmt.Sprintf("u.count%d", b.ID)
	}
	at, t := p.locate(b, in), in.Place()
	component := func(k int) spot { return spot{b, at.base, at.bytes + k*t.Elem.Size} }
	switch {
	case in.Op == code.Atomic:
		cell, _ := b.cell()
		return p.atomic(in, at.cellAt(0), cell)
	case in.Op == code.Load && t.IsScalar():
		return p.read(at, t)
	case in.Op == code.Load:
		return p.typeName(t) + "(" + listOf(t.Count, func(k int) string { return p.read(component(k), t.Elem) }) + ")"
	case t.IsScalar():
		p.write(at, t, name(in.Args[0]))
	default:
		for k := range t.Count {
			p.write(component(k), t.Elem, name(in.Args[0])+part(t, uint64(k)))
		}
	}
	return ""
}

// locate prints the base of the place that in accesses.
func (p *printer) locate(b Binding, in *code.Instruction) spot {
	at, base, t := spot{Binding: b, base: fmt.Sprint("at", in.ID)}, "0u", b.Type
	for _, index := range in.Path {
		switch {
		case index.Op == code.Constant && index.Bits < uint64(t.Count):
			at.bytes += t.OffsetOf(int(index.Bits))
		case t.Count == 0:
			base += fmt.Sprintf(" + %s * %du", p.clamped(index, fmt.Sprintf("u.count%d", b.ID)), t.Stride()/b.unit())
		default:
			base += fmt.Sprintf(" + %s * %du", p.clamped(index, fmt.Sprintf("%du", t.Count)), t.Stride()/b.unit())
		}
		t = t.Part(int(index.Bits))
	}
	if !b.InUniforms {
		base += fmt.Sprintf(" + u.start%d%s", b.ID, fromWords[b.unit()])
	}
	p.line("let %s = %s;", at.base, base)
	return at
}

// unit is the bytes that a base counts.
func (b Binding) unit() int {
	if b.holds(code.F16) {
		return 2
	}
	cell, _ := b.cell()
	return cell.Size
}

// fromWords turns a number of words into one of units.
var fromWords = map[int]string{2: " * 2u", 4: "", 8: " / 2u"}

// index returns the position in units of what lies some more bytes on.
func (at spot) index(more int) string {
	return fmt.Sprintf("(%s + %du)", at.base, (at.bytes+more)/at.unit())
}

// cellAt returns the cell that lies some more bytes on.
func (at spot) cellAt(more int) string {
	index := at.index(more)
	if at.unit() == 2 {
		index += " / 2u"
	}
	if at.InUniforms {
		return fmt.Sprintf("u.words%d[%s / 4u][%[2]s %% 4u]", at.ID, index)
	}
	return fmt.Sprintf("cells%d[%s]", at.ID, index)
}

func (p *printer) read(at spot, t *code.Type) string {
	cell, isAtomic := at.cell()
	get := func(more int) string {
		if isAtomic {
			return "atomicLoad(&" + at.cellAt(more) + ")"
		}
		return at.cellAt(more)
	}
	switch {
	case t == code.F16 && at.InUniforms:
		return fmt.Sprintf("bitcast<vec2h>(%s)[%s %% 2u]", get(0), at.index(0))
	case t == code.F16:
		return fmt.Sprintf("halves%d[%s]", at.ID, at.index(0))
	case t.Size > cell.Size:
		return p.bitcast(pairOf[cell], t, fmt.Sprintf("vec2(%s, %s)", get(0), get(4)))
	}
	return p.bitcast(cell, t, get(0))
}

var pairOf = map[*code.Type]*code.Type{
	code.U32: {Kind: code.Vector, Elem: code.U32, Count: 2},
	code.I32: {Kind: code.Vector, Elem: code.I32, Count: 2},
}

func (p *printer) write(at spot, t *code.Type, value string) {
	cell, isAtomic := at.cell()
	set := func(more int, value string) {
		if isAtomic {
			p.line("atomicStore(&%s, %s);", at.cellAt(more), value)
		} else {
			p.line("%s = %s;", at.cellAt(more), value)
		}
	}
	switch {
	case t == code.F16:
		p.line("halves%d[%s] = %s;", at.ID, at.index(0), value)
	case t.Size > cell.Size:
		p.braces("", func() {
			p.line("let words = %s;", p.bitcast(t, pairOf[cell], value))
			set(0, "words.x")
			set(4, "words.y")
		})
	default:
		set(0, p.bitcast(t, cell, value))
	}
}
