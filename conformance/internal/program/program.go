// Package program makes random WGSL functions with real control flow. Each is a tree that prints itself, and that
// a plain interpreter walks. It shares no code with the checker.
package program

import (
	"fmt"
	"strings"
)

// Program is a library with the function f(x: u32) -> u32.
type Program struct {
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
	run := func(stray uint32) (uint32, bool) {
		m := &machine{memory: map[*variable][]uint32{}, stray: stray}
		return p.functions[len(p.functions)-1].run(m, nil, x), m.faulted
	}
	result, faulted := run(0)
	if !faulted {
		return result, Succeeds
	}
	for stray := range uint32(longestArray) {
		if other, _ := run(stray); other != result {
			return 0, Fails
		}
	}
	return result, MayFail
}

// machine is the state of one run.
type machine struct {
	memory   map[*variable][]uint32 // a pointer shares the cells of what it points to
	returned uint32
	stray    uint32 // what a fault gives in place of an index or a value
	faulted  bool
}

func (m *machine) fault() uint32 {
	m.faulted = true
	return m.stray
}

type function struct {
	name      string
	pointer   *variable // the first parameter, or nil
	parameter *variable
	body      block
}

func (f *function) String() string {
	parameters := f.parameter.name + ": u32"
	if f.pointer != nil {
		parameters = fmt.Sprintf("%s: ptr<function, %s>, %s", f.pointer.name, f.pointer.shape, parameters)
	}
	return fmt.Sprintf("fn %s(%s) -> u32 %s", f.name, parameters, f.body)
}

func (f *function) run(m *machine, pointee []uint32, argument uint32) uint32 {
	m.memory[f.pointer], m.memory[f.parameter] = pointee, []uint32{argument}
	f.body.run(m)
	return m.returned
}
