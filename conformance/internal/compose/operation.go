package compose

import "reflect"

// operation is an entry in the table.
type operation struct {
	name string
	// draw picks the arguments. It is called once in each round.
	draw func(d *dice) call
	// often makes it this many times more likely than usual.
	often  int
	traits trait
	// inShards is set for a source that gives all of its slice.
	inShards sharder

	element element
	// These follow from the signature of the call.
	makes  element
	params []reflect.Type
	result reflect.Type
	loops  bool
}

// trait tells which elements an operation takes, how it treats streams, and what can be done with its result.
type trait int

const (
	oneShot        trait = 1 << iota // it is a stream that a run can read once
	seekable                         // it is a stream that a run can read again
	detached                         // its result does not borrow all of the slice x
	wholeX                           // it needs all of x at once
	wholeY                           // it needs all of y at once
	summarises                       // its result comes when the inputs have ended
	joins                            // it reads its inputs one after another
	estimates                        // its result is not exact, so no step takes it further
	needsNumbers                     // it takes no element with a bool in it
	needsScalars                     // it takes no record
	needsFloats                      // it takes nothing but a float
	runsShader                       // it needs a backend that has shaders
	needsGoInteger                   // its y must not be the Value of a flow of int64, which is an i64 in any context
)

func (op *operation) has(t trait) bool { return op.traits&t != 0 }

func (op operation) with(t trait) operation {
	op.traits |= t
	return op
}

func (op *operation) suits(e element) bool {
	lacks := op.has(needsNumbers) && e.has(boolean) || op.has(needsScalars|needsFloats) && e.isRecord() ||
		op.has(needsFloats) && !e.fields[0].isFloat()
	return !lacks
}

// call is an operation with its arguments, three times over. Its operands are x, y and z.
type call struct {
	// text is Go source, with $x, $y and $z, $T for the element type, and $next for the body of a loop.
	text string
	// flow is a function from the operands to the result. It can also take the *session, first,
	// and the body of a loop, last.
	flow any
	// twin does the same in plain Go, for one field of the result.
	twin func(o *twin) array
}

// typed completes those of the operations that take elements of type T.
func typed[T any](ops ...operation) []*operation { return completed(elementFor[T](), ops) }

func completed(e element, ops []operation) []*operation {
	var completed []*operation
	for _, op := range ops {
		if !op.suits(e) {
			continue
		}
		signature := reflect.TypeOf(op.draw(newDice(e, 0, round{}, operands[array]{})).flow)
		op.element, op.result, op.makes = e, signature.Out(0), elementIn(signature.Out(0))
		for param := range signature.Ins() {
			switch {
			case param.Kind() == reflect.Func:
				op.loops = true
			case param != reflect.TypeFor[*session]():
				op.params = append(op.params, param)
			}
		}
		completed = append(completed, &op)
	}
	return completed
}

func hasMethod(t reflect.Type, name string) bool {
	_, ok := t.MethodByName(name)
	return ok
}

func isSlice(t reflect.Type) bool { return t.Kind() == reflect.Slice }
func isValue(t reflect.Type) bool { return hasMethod(t, "Get") }
func isFlow(t reflect.Type) bool  { return hasMethod(t, "Chunks") }

// destinationOf returns the type of the variable that a method such as To sets.
func destinationOf(t reflect.Type, method string) reflect.Type {
	m, _ := t.MethodByName(method)
	return m.Type.In(1).Elem()
}
