// Package program makes random WGSL functions with real control flow. Each is a tree that prints itself, and that
// a plain interpreter walks. It shares no code with the checker.
package program

import (
	"fmt"
	"strings"
)

// Program is a library with a function f, which takes and gives a u32.
type Program struct {
	// Call is the expression that calls f with x.
	Call string
	// Vars holds the other names that the call needs, and values for some overrides.
	Vars map[string]any
	// HasFloat64 says that the program may compute with f64.
	HasFloat64 bool

	data      []uint64 // the array in storage that every function takes, or nil
	globals   block
	functions []*function // f is the last
	// MaySpin says that the program calls a loop which never ends for some arguments.
	MaySpin bool
}

// spinSource never returns for an odd argument.
const spinSource = "fn spin(x: u32) -> u32 { var n = x; while n % 2u == 1u { n += 2u; } return n; }\n"

// String returns the source.
func (p *Program) String() string {
	var source strings.Builder
	if p.MaySpin {
		source.WriteString(spinSource)
	}
	for _, global := range p.globals {
		fmt.Fprintln(&source, global)
	}
	for _, f := range p.functions {
		fmt.Fprintln(&source, f)
	}
	return source.String()
}

// Verdict says whether a call is an error. A fault is an index out of range, or a loop that does not end.
type Verdict int

// The verdicts.
const (
	Succeeds Verdict = iota // no fault happens
	MayFail                 // a fault happens, but the result does not seem to depend on it
	Fails                   // the result depends on a fault
)

// Run interprets f(x). To learn whether a fault matters, it runs again with other outcomes for that fault.
func (p *Program) Run(x uint32) (uint32, Verdict) {
	run := func(stray uint64) (uint32, bool) {
		m := &machine{memory: map[*variable][]uint64{}, data: p.data, stray: stray}
		p.globals.run(m)
		result := p.functions[len(p.functions)-1].run(m, nil, uint64(x))
		return uint32(result), m.faulted
	}
	result, faulted := run(0)
	if !faulted {
		return result, Succeeds
	}
	for stray := range uint64(longestArray) {
		if other, _ := run(stray); other != result {
			return 0, Fails
		}
	}
	return result, MayFail
}

// machine is the state of one run.
type machine struct {
	memory   map[*variable][]uint64 // a pointer shares the cells of what it points to
	data     []uint64
	returned uint64
	stray    uint64 // what a fault gives in place of an index or a value
	faulted  bool
}

func (m *machine) fault() uint64 {
	m.faulted = true
	return m.stray
}

type function struct {
	name      string
	takesData bool
	pointer   *variable // a parameter, or nil
	parameter *variable
	body      block
}

func (f *function) String() string {
	parameters := f.parameter.name + ": u32"
	if f.pointer != nil {
		parameters = fmt.Sprintf("%s: ptr<function, %s>, %s", f.pointer.name, f.pointer.shape, parameters)
	}
	if f.takesData {
		parameters = "data: ptr<storage, array<u64>>, " + parameters
	}
	return fmt.Sprintf("fn %s(%s) -> u32 %s", f.name, parameters, f.body)
}

func (f *function) run(m *machine, pointee []uint64, argument uint64) uint64 {
	m.memory[f.pointer], m.memory[f.parameter] = pointee, []uint64{argument}
	f.body.run(m)
	return m.returned
}
