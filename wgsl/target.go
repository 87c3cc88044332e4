package wgsl

import "github.com/millrace-go/millrace/wgsl/internal/syntax"

// A target builds the program, and knows none of the rules of the language. The lowerer has
// resolved all names, picked all overloads and given all operands their concrete types.
type target interface {
	// These take scalars. A unary operator is ! or the - of a float, and no bool is cast.
	concreteUnary(op string, v *value) *value
	concreteBinary(op string, a, b *value, pos syntax.Pos) *value
	concreteCast(v *value, to *typ, pos syntax.Pos) *value
	intrinsic(name string, args []*value, pos syntax.Pos) *value

	reinterpret(v *value, to *typ) *value
	selectBetween(cond, yes, no *value) *value
	element(v, at *value) *value

	newVariable(v *value) *value
	load(p place, pos syntax.Pos) *value
	store(p place, v *value, pos syntax.Pos)

	shortCircuit(op string, left *value, lowerRight func() *value) *value
	ifElse(cond *value, yes, no func())
	switchOn(selector *value, clauses []clause)
	loop(s *syntax.Stmt)
	leave(kind syntax.StmtKind, result *value)
	// callFunction calls the function that the lowerer has just entered.
	callFunction(args []*value, pos syntax.Pos) *value
}

// dataFlow is the target for expressions and libraries, in the files dataflow_*.go. It builds a program of
// package ir, and so works out constants as it goes. Shaders have the target [structured].
type dataFlow struct{ *lowerer }
