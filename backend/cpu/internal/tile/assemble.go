package tile

import (
	"slices"
	"unsafe"

	"github.com/millrace-go/millrace/backend/cpu/internal/handler"
)

func (s *step) isJump() bool {
	return s.Kind >= handler.Jump && s.Kind <= handler.JumpIfAll || s.Kind == handler.Repeat
}

// hornerAfter returns a better handler for the step before s, if the two are terms of one polynomial.
func (s *step) hornerAfter(previous *step) (horner handler.Handler, ok bool) {
	horner = s.Handler
	horner.Kind = handler.Horner
	isTerm := s.Kind == handler.MulAdd && s.A == handler.Tile && s.B == handler.Scalar
	return horner, isTerm && previous != nil && previous.Handler == s.Handler && previous.a == s.a
}

// values returns the operands of s that need a slot.
func (c *compiler) values(s *step) []value {
	if s.isJump() {
		return nil
	}
	return slices.DeleteFunc([]value{s.a, s.b}, func(v value) bool {
		_, placed := c.inPlace[v]
		return v == nothing || placed
	})
}

// lifetimes returns the last step that needs each value, or 0 for one that is only stored.
func (c *compiler) lifetimes() []int {
	first, last := slices.Repeat([]int{-1}, len(c.same)), make([]int, len(c.same))
	for at := range c.steps {
		s := &c.steps[at]
		for _, v := range c.values(s) {
			if first[v] < 0 {
				first[v] = at
			}
			if s.Kind != handler.Store {
				last[v] = at
			}
		}
		if s.Kind != handler.Repeat {
			continue
		}
		start := int(s.a)
		for inside := start; inside < at; inside++ { // what a loop reads from before it lives through all its turns
			for _, v := range c.values(&c.steps[inside]) {
				if first[v] < start && last[v] >= start {
					last[v] = at
				}
			}
		}
	}
	return last
}

// stepsPerAsk makes a program ask about as fast as memory answers.
const stepsPerAsk = 4

func (c *compiler) assemble(isa *ISA) *Program {
	p := &Program{isa: isa, spec: c.Spec, fixed: c.fixed, loopsTogether: c.loopsTogether()}
	for _, item := range c.Items {
		p.packings = append(p.packings, p.packingMoves(item))
	}
	last := c.lifetimes()
	slots := map[value]int{}
	var free []int
	ends := map[int][]int{} // the slots that become free after each step
	number := func(v value) uint32 {
		index, placed := c.inPlace[v]
		if _, known := slots[v]; !placed && !known && v != nothing {
			if len(free) == 0 {
				free, p.slots = append(free, p.slots), p.slots+1
			}
			slots[v], free = free[len(free)-1], free[:len(free)-1]
			ends[last[v]] = append(ends[last[v]], slots[v])
		}
		if !placed {
			index = c.operands() + len(c.fixed) + slots[v]
		}
		return uint32(index) * uint32(unsafe.Sizeof(operand{}))
	}

	positions := make([]int, len(c.steps))
	var previous *step
	untilAsking := 1
	for at := range c.steps {
		s := &c.steps[at]
		positions[at] = len(p.code)
		switch values := c.values(s); {
		case s.isJump():
			p.code, previous = append(p.code, instruction{handler: isa.address(s.Handler)}), s
		case s.Kind != handler.Store || len(values) == 0 || last[s.a] > at:
			if s.Kind == handler.Next && previous != nil && previous.CanBeLast() {
				previous.IsLast = true
				p.code[len(p.code)-1].handler = isa.address(previous.Handler)
			} else if horner, ok := s.hornerAfter(previous); ok {
				p.code[len(p.code)-1].handler = isa.address(horner)
			} else if untilAsking--; c.Asks && untilAsking == 0 {
				ask := instruction{handler: isa.address(handler.Handler{Kind: handler.Ask})}
				p.code, untilAsking = append(p.code, ask), stepsPerAsk
			}
			p.code, previous = append(p.code, instruction{isa.address(s.Handler), number(s.a), number(s.b)}), s
		}
		free = append(free, ends[at]...)
	}
	for at := range c.steps {
		if s := &c.steps[at]; s.isJump() {
			p.code[positions[at]].a = uint32(positions[s.a]) * uint32(unsafe.Sizeof(instruction{}))
		}
	}
	return p
}

func (isa *ISA) address(h handler.Handler) uint64 {
	number, ok := numbers[h]
	switch {
	case !ok:
		panic("tile: no handler " + h.String())
	case isa.addresses == nil:
		return uint64(number)
	}
	return uint64(isa.addresses[number])
}
