package shader

import (
	"fmt"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/fuse"
)

// Where the rows of all outputs follow each other, a window can be taken as one line. Its runs are then full and
// aligned, however narrow or odd the rows. An input that does not go straight on at the end of a row wraps: its
// address is that along the line, plus a leap for each row that has ended.

func (p *planner) canJoinRows() bool {
	for n, out := range p.w.Outputs {
		if sink := &p.Sinks[n]; p.w.Rows > 1 && sink.Span != fuse.Joined && 4*out.Row != p.w.Cols*itemBytes(sink) {
			return false
		}
	}
	return true
}

// joinRows makes the window one row, for the run that has been chosen. It returns a launch that knows of that.
func (p *planner) joinRows(s schedule) launch {
	l := launch{schedule: s}
	if p.w.Rows == 1 {
		return l
	}
	line, cols := &p.job.line, p.w.Cols
	memory := line.Accesses[:0]
	*line = *p.w
	line.Rows, line.Cols, line.Accesses = 1, p.w.Rows*cols, memory
	line.Accesses = append(line.Accesses, p.w.Accesses...)
	for k := range line.Accesses {
		a := &line.Accesses[k]
		if a.Row -= uint32(cols) * a.Col; a.Row != 0 {
			l.variant.wrappingInputs |= 1 << k
		}
	}
	l.variant.straddlesRows = l.variant.wrappingInputs != 0 && cols%p.run != 0
	// For any col below 2^31, col / cols is (2 * col * reciprocal) >> (32 + shift).
	shift := log2(ceilPow2(cols))
	l.args.reciprocal, l.args.reciprocalShift = int((1<<(31+shift)-1)/uint64(cols)+1), shift
	p.w = line
	return l
}

func (v *variant) wraps(input int) bool { return v.wrappingInputs>>input&1 != 0 }

// isBroken reports whether the columns of a run can lie in several stretches of an input.
func (v *variant) isBroken(input int) bool { return v.straddlesRows && v.wraps(input) }

// keepsVectors reports whether the leaps of a load leave its runs aligned as the first is.
func (v *variant) keepsVectors(input int, a backend.Access, unit int) bool {
	return !v.wraps(input) || !v.straddlesRows && a.Row*uint32(unit)%vectorBytes == 0
}

// leaps returns the expression for what the rows before col add to the address of an input, on a line.
func leaps(input int) string {
	return fmt.Sprintf("(high_product(2u * col, u.reciprocal) >> u.reciprocal_shift) * u.input%d.y", input)
}
