package shader

import "fmt"

// strip is the fragments of one operand that a subgroup takes in each step. They are loaded into slots,
// some steps ahead of their use. The variable <name>_at is where the lane's words of the first one lie.
type strip struct {
	name string // row or col
	// offsets count fragments from the first.
	offsets []int
	pieces  int
}

func (s strip) words(slot, n, piece int) string {
	return fmt.Sprintf("%s%d_%d_%d", s.name, slot, n, piece)
}

// stride is the expression for the distance from one step to the next.
func (s strip) stride() string {
	return fmt.Sprintf("(%s_fragments() * %du * LANES)", s.name, s.pieces)
}

// multiplier writes the products of two strips.
type multiplier struct {
	*writer
	rows, cols strip
}

// declareOperands takes the type of a note, or "" if there are none.
func (m multiplier) declareOperands(note string) {
	for _, s := range []strip{m.rows, m.cols} {
		m.storage("packed_"+s.name+"s", "vec4u", false)
		if note != "" {
			m.storage(s.name+"_notes", note, false)
		}
	}
}

// start declares where a strip is, at a step and a fragment, and fills its slots from there.
func (m multiplier) start(s strip, step, fragment string, slots int) {
	m.line("var %s_at = (%s) * %s + (%s) * %du * LANES + lane;", s.name, step, s.stride(), fragment, s.pieces)
	for slot := range slots {
		m.declare(s, slot)
	}
}

// load fills a slot with the step that is as many after the strip's place.
func (m multiplier) load(s strip, slot int) { m.assign("", s, slot) }

// declare is load for a new slot.
func (m multiplier) declare(s strip, slot int) { m.assign("var ", s, slot) }

func (m multiplier) assign(keyword string, s strip, slot int) {
	for piece := range s.pieces {
		for n, offset := range s.offsets {
			m.line("%s%s = packed_%ss[%[3]s_at + %du * %s + %du * LANES];",
				keyword, s.words(slot, n, piece), s.name, slot, s.stride(), offset*s.pieces+piece)
		}
	}
}

// eachSums visits the squares of sums, by their places in the strips.
func (m multiplier) eachSums(visit func(i, j int)) {
	for j := range m.cols.offsets {
		for i := range m.rows.offsets {
			visit(i, j)
		}
	}
}

// multiply adds the step in a slot to <sums><i>_<j>. The small products come first, and the smallest is left out.
func (m multiplier) multiply(slot int, sums string) {
	type pieces struct{ ofRow, ofCol int }
	for j := range m.cols.offsets {
		for _, p := range []pieces{{ofRow: 1}, {ofCol: 1}, {}} {
			if p.ofRow >= m.rows.pieces || p.ofCol >= m.cols.pieces {
				continue
			}
			for i := range m.rows.offsets {
				m.line("%s%d_%d = matrixMultiplyAdd(row_fragment(%s), col_fragment(%s), %[1]s%d_%d);",
					sums, i, j, m.rows.words(slot, i, p.ofRow), m.cols.words(slot, j, p.ofCol))
			}
		}
	}
}
