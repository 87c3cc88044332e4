package syntax

// Expr is an expression or a type.
type Expr struct {
	Kind ExprKind
	Pos  Pos
	// Text is the literal, name, operator or member.
	Text string
	Args []*Expr
	// Template holds what stands in angle brackets after a Name or a Call's name.
	Template []*Expr
}

// ExprKind tells expressions apart.
type ExprKind uint8

// The kinds of expression.
const (
	Number ExprKind = iota
	Name
	Unary
	Binary
	Call
	Index  // Args[0][Args[1]]
	Member // Args[0].Text
)

// Stmt is a statement, a declaration or a part of one.
type Stmt struct {
	Kind StmtKind
	Pos  Pos
	// Name is what is declared, or the operator of a compound assignment.
	Name string
	// Each of these is nil where it was left out.
	Type, Target, Value *Expr
	// Labels are the values of a Case, with nil for default.
	Labels     []*Expr
	Params     []*Stmt
	Body, Else []*Stmt
	// Attributes are those of a declaration, a parameter, a field or a for loop, each as a Call.
	Attributes []*Expr
	// Space holds what stands in the angle brackets of a module's Var.
	Space []*Expr
}

// Attribute returns the attribute of s that has a name, or nil.
func (s *Stmt) Attribute(name string) *Expr {
	for _, a := range s.Attributes {
		if a.Text == name {
			return a
		}
	}
	return nil
}

// StmtKind tells statements apart.
type StmtKind uint8

// The kinds of statement. The parser writes `for`, `while`, `break if`, `++` and `--` in terms of these.
const (
	Let StmtKind = iota // also a parameter or a field, without a Value
	Var
	Const
	Assign
	Evaluate // a call, or an assignment to _
	Assert
	Block
	If
	Switch // Body holds the cases
	Case
	Loop // Else is the continuing block
	Break
	Continue
	Return
	Func
	Struct // Params holds the fields
	Alias
	Override
)

// Walk calls visit for each statement in stmts and inside them.
func Walk(stmts []*Stmt, visit func(*Stmt)) {
	for _, s := range stmts {
		visit(s)
		Walk(s.Body, visit)
		Walk(s.Else, visit)
	}
}

// Walk calls visit for e and each expression inside it. A nil e has none.
func (e *Expr) Walk(visit func(*Expr)) {
	if e == nil {
		return
	}
	visit(e)
	for _, arg := range e.Args {
		arg.Walk(visit)
	}
}
