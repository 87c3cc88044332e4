package wgsl

import (
	"fmt"

	"github.com/millrace-go/millrace/wgsl/internal/code"
	"github.com/millrace-go/millrace/wgsl/internal/syntax"
)

// A cooperative matrix is spread over the invocations of a subgroup, in an order that only the driver knows.
// So its value has no parts here. Package spirv describes the extension.

const cooperativeMatrices = "cooperative_matrices"

// cooperativeRoles holds, by the name of the type, what such a matrix is in a product, and what it holds.
var cooperativeRoles = map[string]struct {
	role code.Role
	elem *typ
}{
	"matrix_left":   {code.Left, f16},
	"matrix_right":  {code.Right, f16},
	"matrix_result": {code.Result, f32},
}

// cooperativeType returns nil unless e names one.
func (l *lowerer) cooperativeType(e *syntax.Expr) *typ {
	const longestSide = 256
	named, found := cooperativeRoles[e.Text]
	if !found || l.shader == nil {
		return nil
	}
	l.shader.require(cooperativeMatrices, e.Text, e.Pos)
	if len(e.Template) != 3 || l.valueType(e.Template[0]) != named.elem {
		e.Pos.Fail("write %s<%s, rows, columns>", e.Text, named.elem)
	}
	rows, columns := l.constantInRange(e.Template[1], 1, longestSide), l.constantInRange(e.Template[2], 1, longestSide)
	shape := code.Shape{Role: named.role, Rows: rows, Columns: columns}
	if l.shader.cooperatives[shape] == nil {
		name := fmt.Sprintf("%s<%s, %d, %d>", e.Text, named.elem, rows, columns)
		l.shader.cooperatives[shape] = &typ{kind: cooperativeKind, name: name, elem: named.elem, shape: shape}
	}
	return l.shader.cooperatives[shape]
}

func (t *typ) isCooperative() bool { return t.kind == cooperativeKind }

// refuseCooperative refuses such matrices, and arrays of them, where they cannot lie.
func refuseCooperative(t *typ, pos syntax.Pos) {
	if t.leaf().isCooperative() || t.kind == tableKind && t.elem.leaf().isCooperative() {
		pos.Fail("a cooperative matrix lies in a function, alone or in an array; matrixStore puts it in memory")
	}
}

// filled returns a matrix with x in every element.
func (s *structured) filled(t *typ, x *value) *value { return s.compute(code.Construct, "", t, x) }

func (s *structured) cooperativeBinary(op string, a, b *value, pos syntax.Pos) *value {
	if op != "+" || a.t != b.t || a.t.shape.Role != code.Result {
		pos.Fail("`%s` does not take %s and %s; results can be added, and matrixMultiplyAdd multiplies", op, a.t, b.t)
	}
	return s.compute(code.Binary, op, a.t, a, b)
}

func (s *structured) matrixLength(e *syntax.Expr, args []*value) *value {
	checkCooperative(e, args[0].t)
	return s.compute(code.Cooperative, e.Text, u32, args[0])
}

// checkCooperative refuses t, the type of the first argument of a call, unless it is such a matrix.
func checkCooperative(call *syntax.Expr, t *typ) {
	if !t.isCooperative() {
		call.Args[0].Pos.Fail("`%s` takes a cooperative matrix, not %s", call.Text, t)
	}
}

func (s *structured) matrixMultiplyAdd(e *syntax.Expr, args []*value) *value {
	for k, name := range []string{"matrix_left", "matrix_right", "matrix_result"} {
		if args[k].t.shape.Role != cooperativeRoles[name].role {
			e.Args[k].Pos.Fail("`%s` takes a %s here, not %s", e.Text, name, args[k].t)
		}
	}
	left, right, result := args[0].t.shape, args[1].t.shape, args[2].t.shape
	if left.Columns != right.Rows || left.Rows != result.Rows || right.Columns != result.Columns {
		e.Pos.Fail("`%s` takes m × k, k × n and m × n elements, not %s", e.Text, typeList(args))
	}
	return s.compute(code.Cooperative, e.Text, args[2].t, args...)
}

func (s *structured) matrixLoad(e *syntax.Expr, args []*value) *value {
	pointer := args[0]
	if pointer.t.kind != pointerKind || !pointer.t.elem.isCooperative() {
		e.Args[0].Pos.Fail("`%s` takes a pointer to a cooperative matrix, as in &m, not %s", e.Text, pointer.t)
	}
	t := pointer.t.elem
	in := s.matrixAccess(code.MatrixLoad, t, e, args)
	in.Type = s.typeOf(t)
	s.write(pointer.pointee, s.valueOf(t, s.add(in)))
	return nil
}

func (s *structured) matrixStore(e *syntax.Expr, args []*value) *value {
	checkCooperative(e, args[0].t)
	in := s.matrixAccess(code.MatrixStore, args[0].t, e, args)
	s.checkWritable(args[1].pointee, e.Args[1].Pos)
	if stride := in.Args[0]; stride.Op == code.Constant && stride.Bits == 0 {
		e.Args[3].Pos.Fail("the stride of a store cannot be 0")
	}
	in.Args = append(in.Args, s.operand(args[0]))
	s.add(in)
	return nil
}

// matrixAccess returns the load or the store of a t, not yet added, from the arguments that follow the matrix.
func (s *structured) matrixAccess(op code.Op, t *typ, e *syntax.Expr, args []*value) *code.Instruction {
	array, isColumnMajor := args[1], args[4]
	checkHoldsMatrices(array.t, t, e.Args[1].Pos)
	offset, stride := s.convert(args[2], u32, e.Args[2].Pos), s.convert(args[3], u32, e.Args[3].Pos)
	held := array.t.elem
	if n, known := s.constantInteger(offset); known && held.kind == arrayKind && n >= int64(held.count) {
		e.Args[2].Pos.Fail("offset %d is out of range for %s", n, held)
	}
	if isColumnMajor.t != boolean || !isColumnMajor.fixed {
		e.Args[4].Pos.Fail("whether the matrix lies column by column must be a constant bool")
	}
	in := s.accessTo(partAddress(array, held.elem, offset).pointee, op)
	in.Args = []*code.Instruction{s.operand(stride), s.operand(isColumnMajor)}
	return in
}

func checkHoldsMatrices(pointer, matrix *typ, pos syntax.Pos) {
	isInMemory := pointer.space == code.Workgroup || pointer.space == code.Storage
	if !isInMemory || pointer.elem.kind != arrayKind && pointer.elem.kind != tableKind {
		pos.Fail("this must point to an array in storage or workgroup memory, as in &tile, and is %s", pointer)
	}
	for _, allowed := range []*typ{matrix.elem, u32, vectorOf(u32, 4), vectorOf(f32, 4)} {
		if converts(pointer.elem.elem, allowed) {
			return
		}
	}
	pos.Fail("%s lies in an array of %s, u32, vec4u or vec4f, not of %s", matrix, matrix.elem, pointer.elem.elem)
}
