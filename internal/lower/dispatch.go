package lower

// Dispatch is a launch of a user's shader.
type Dispatch struct {
	// Data is the position of its *graph.Launch in the listing's Data, and Step its own in the graph.
	Data, Step int
	Bindings   []Binding
	// Result is the binding that it gives, and Rows the slot with the length of that. Each of Registers gets it.
	Result, Rows int
	Registers    []int
}

// Binding is an array in one register, which holds it as the shader reads it.
type Binding struct {
	Place
	// Size is the bytes of an element of the array. One of the shader can be made of several.
	Size int
}

// addDispatch follows the stage that stores its inputs.
func (b *builder) addDispatch(k int) {
	s := &b.steps[k]
	d := &Dispatch{Data: s.Data, Step: s.origin, Result: s.Items, Rows: s.Rows}
	for _, in := range s.In {
		d.Bindings = append(d.Bindings, Binding{b.stored[in].read(), b.steps[in].Type.Size})
	}
	for _, bank := range s.memory.Banks {
		d.Registers = append(d.Registers, bank.Register)
	}
	b.hold(k, Place{Registers: d.Registers, Rows: s.Rows})
	b.actions = append(b.actions, Action{Dispatch: d})
	b.script.Dispatches = append(b.script.Dispatches, d)
}
