package wgsl

import (
	"fmt"
	"strings"

	"github.com/millrace-go/millrace/wgsl/internal/syntax"
)

var (
	suffixTypes = map[string]*typ{"f": f32, "i": i32, "u": u32, "d": f64, "lf": f64, "li": i64, "lu": u64, "h": f16}

	// inferred is the leaf of a type that is written without one, as in vec2(1.0).
	inferred = &typ{name: "T"}
)

// shape is what the name of a vector or a matrix says. A vector has no columns.
type shape struct {
	columns, rows int
	suffix        string
}

var shapes = func() map[string]shape {
	all := map[string]shape{}
	for rows := 2; rows <= 4; rows++ {
		for _, suffix := range []string{"", "f", "d", "h", "i", "u"} {
			all[fmt.Sprint("vec", rows, suffix)] = shape{rows: rows, suffix: suffix}
			for columns := 2; columns <= 4 && suffix != "i" && suffix != "u"; columns++ {
				all[fmt.Sprint("mat", columns, "x", rows, suffix)] = shape{columns, rows, suffix}
			}
		}
	}
	return all
}()

// genericName stands for the scalar type that a function of the prelude is called with.
const genericName = "T"

// foreignTypes are what other languages call our types.
var foreignTypes = map[string]string{
	"float": "f32", "double": "f64", "float32": "f32", "float64": "f64",
	"int": "i32", "int32": "i32", "int64": "i64", "uint": "u32", "uint32": "u32", "uint64": "u64",
	"float2": "vec2f", "float3": "vec3f", "float4": "vec4f", "ivec2": "vec2i", "ivec3": "vec3i",
	"uvec2": "vec2u", "uvec3": "vec3u", "mat2": "mat2x2f", "mat3": "mat3x3f", "mat4": "mat4x4f",
}

// narrowTypes holds what an expression reads each narrow type as.
var narrowTypes = map[string]*typ{
	"i8": i32, "i16": i32, "int8": i32, "int16": i32,
	"u8": u32, "u16": u32, "uint8": u32, "uint16": u32, "byte": u32,
	"bf16": f32, "half": f32, "float16": f32, "Float16": f32, "BFloat16": f32,
}

// completeType resolves a type that leaves nothing to be inferred.
func (l *lowerer) completeType(e *syntax.Expr) *typ {
	t := l.lookupType(e)
	switch {
	case t == nil:
		l.refuseForeign(e)
		if l.shader == nil && !l.inExpression() && l.module[e.Text] == nil {
			e.Pos.Fail("`%s` is not a type; a library does not see Go's types, so for a Go struct "+
				"declare a struct with the same fields in the same order", e.Text)
		}
		e.Pos.Fail("`%s` is not a type", e.Text)
	case t.kind == matrixKind && t.leaf() == inferred:
		return t.withLeaf(f32)
	case t.leaf() == inferred:
		e.Pos.Fail("`%s` needs its element type here, as in vec3<f32> or array<f32, 4>", e.Text)
	}
	return t
}

// paramType resolves the type of a parameter, which alone can be a pointer.
func (l *lowerer) paramType(e *syntax.Expr) *typ {
	t := l.completeType(e)
	l.refuseMemoryOnly(t, e.Pos)
	return t
}

func (l *lowerer) valueType(e *syntax.Expr) *typ {
	t := l.paramType(e)
	refusePointer(t, e.Pos)
	return t
}

// memberType resolves the type of a field or an element.
func (l *lowerer) memberType(e *syntax.Expr) *typ {
	t := l.completeType(e)
	refusePointer(t, e.Pos)
	if t.kind == tableKind || t.isMemoryOnly && l.shader.typeOf(t).IsUnsized() {
		l.refuseMemoryOnly(t, e.Pos)
	}
	return t
}

// refuseMemoryOnly refuses a type that a value cannot have.
func (l *lowerer) refuseMemoryOnly(t *typ, pos syntax.Pos) {
	switch {
	case t.kind == tableKind:
		pos.Fail("an array needs a fixed size here, as in array<f32, 4>; "+
			"pass one of any length as a ptr<storage, %s>", t)
	case t.kind == atomicKind:
		pos.Fail("an atomic lies in storage or workgroup memory; use it as in atomicLoad(&a) or atomicStore(&a, 0)")
	case !t.canBeValue():
		pos.Fail("%s holds an atomic or an array without a size, so it cannot be used whole", t)
	case l.shader != nil && t.scalars() > MaxScalars:
		pos.Fail("a value can hold at most %d scalars, and %s has %d", MaxScalars, t, t.scalars())
	}
}

func refusePointer(t *typ, pos syntax.Pos) {
	if t.isPointer() {
		pos.Fail("only a parameter or a let can be a pointer")
	}
}

// lookupType returns the type that e names, or nil.
func (l *lowerer) lookupType(e *syntax.Expr) *typ {
	if d := l.module[e.Text]; d != nil {
		if d.Kind != syntax.Struct && d.Kind != syntax.Alias {
			return nil
		}
		return l.declared(d).t
	}
	if l.inPrelude && e.Text == genericName {
		return l.generic
	}
	if candidates := l.goStructs(e); candidates != nil {
		return l.goStruct(e, candidates)
	}
	return l.predeclaredType(e)
}

func (l *lowerer) predeclaredType(e *syntax.Expr) *typ {
	if t := scalarTypes[e.Text]; t != nil {
		return l.available(t, e.Pos)
	}
	if shape, found := shapes[e.Text]; found {
		return l.shapedType(e, shape)
	}
	switch e.Text {
	case "array":
		return l.arrayType(e)
	case "ptr":
		return l.pointerType(e)
	case "atomic":
		return l.atomicType(e)
	}
	return l.cooperativeType(e)
}

func (l *lowerer) shapedType(e *syntax.Expr, s shape) *typ {
	leaf := l.componentType(e, s.suffix)
	switch {
	case s.columns == 0:
		return vectorOf(leaf, s.rows)
	case !leaf.isFloat() && leaf != inferred:
		e.Pos.Fail("a matrix holds f32 or f64, not %s", leaf)
	}
	return &typ{kind: matrixKind, count: s.columns, elem: vectorOf(leaf, s.rows)}
}

func (l *lowerer) componentType(e *syntax.Expr, suffix string) *typ {
	switch {
	case suffix != "":
		return l.available(suffixTypes[suffix], e.Pos)
	case e.Template == nil:
		return inferred
	}
	t := l.valueType(e.Template[0])
	if len(e.Template) > 1 || !t.isScalar() {
		e.Pos.Fail("`%s` takes one scalar type", e.Text)
	}
	return t
}

func (l *lowerer) arrayType(e *syntax.Expr) *typ {
	if e.Template == nil {
		return &typ{kind: arrayKind, elem: inferred}
	}
	if len(e.Template) == 1 {
		return &typ{kind: tableKind, elem: l.memberType(e.Template[0])}
	}
	if len(e.Template) > 2 {
		e.Pos.Fail("an array takes a type and a size, as in array<f32, 4>")
	}
	count, known := l.constantInteger(l.expr(e.Template[1]))
	if !known || count < 1 {
		l.refuseOverrides(e.Template[1], "the size of an array")
		e.Template[1].Pos.Fail("the size of an array must be a constant whole number above 0")
	}
	t := &typ{kind: arrayKind, elem: l.memberType(e.Template[0]), count: int(min(count, maxShaderBytes))}
	return l.checkSize(t, e.Pos)
}

func (l *lowerer) structType(d *syntax.Stmt) *typ {
	t := &typ{kind: structKind, name: d.Name, count: len(d.Params)}
	if t.count == 0 || t.count > MaxScalars {
		d.Pos.Fail("a struct needs at least one field, and at most %d", MaxScalars)
	}
	for k, f := range d.Params {
		if t.fieldIndex(f.Name) >= 0 {
			f.Pos.Fail("`%s` is declared twice", f.Name)
		}
		held := l.completeType(f.Type)
		if endsBinding := l.shader != nil && k == t.count-1 && held.kind == tableKind; !endsBinding {
			held = l.memberType(f.Type)
		}
		refuseCooperative(held, f.Type.Pos)
		t.fields = append(t.fields, field{name: f.Name, t: held})
		t.total += held.scalars()
		t.isMemoryOnly = t.isMemoryOnly || !held.canBeValue()
		l.spend(k, f.Pos)
	}
	if l.shader != nil {
		l.shader.layOut(t, d.Params)
	}
	return l.checkSize(t, d.Pos)
}

// maxShaderBytes bounds a type in a shader, whose memory can be larger than any value.
const maxShaderBytes = 1 << 30

func (l *lowerer) checkSize(t *typ, pos syntax.Pos) *typ {
	switch {
	case l.shader == nil && (t.count > MaxScalars || t.scalars() > MaxScalars):
		pos.Fail("an array or struct can hold at most %d scalars; pass a larger table as a slice", MaxScalars)
	case l.shader != nil && l.shader.typeOf(t.concrete()).Size > maxShaderBytes:
		pos.Fail("an array or struct can have at most %d bytes; leave out the size of a larger one", maxShaderBytes)
	}
	return t
}

func (t *typ) fieldIndex(name string) int {
	for k, f := range t.fields {
		if f.name == name {
			return k
		}
	}
	return -1
}

// refuseForeign explains a name that belongs to another language, or to a part of WGSL that flows lack.
func (l *lowerer) refuseForeign(e *syntax.Expr) {
	name := e.Text
	switch {
	case foreignTypes[name] != "":
		e.Pos.Fail("WGSL has no `%s`; write %s", name, foreignTypes[name])
	case strings.HasPrefix(name, "texture"), strings.HasPrefix(name, "sampler"):
		e.Pos.Fail("textures are not supported: pass the pixels as a slice and index it in the expression")
	case strings.HasPrefix(name, "dpd"), strings.HasPrefix(name, "fwidth"):
		e.Pos.Fail("derivatives belong to fragment shaders")
	case l.shader != nil:
	case narrowTypes[name] != nil:
		e.Pos.Fail("WGSL has no `%s`; write %s: such narrow types are read as %[2]s, and a result is narrowed "+
			"when it is stored", name, narrowTypes[name])
	case strings.HasPrefix(name, "atomic"):
		e.Pos.Fail("atomics are not supported: a function sees one element; use Bincount or SumBy")
	case strings.HasSuffix(name, "Barrier"), name == "workgroupUniformLoad", strings.HasPrefix(name, "subgroup"):
		e.Pos.Fail("barriers and workgroups are not supported: a function sees one element")
	}
}
