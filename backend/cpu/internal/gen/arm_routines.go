package main

import "github.com/millrace-go/millrace/wgsl/ir"

// In a routine R7 points to the arguments, R6 to the constants and R13 to a mask, and R10 is spare.
var armGenerals = []string{"R8", "R9", "R0", "R1", "R2", "R3", "R4", "R5", "R11", "R12"}

var (
	armZipHigh   = encoding{"zip2", 0x4e807800}
	armMinNumber = encoding{"fminnm", 0x4ea0c400}
	armEvenBytes = encoding{"uzp1.16b", 0x4e001800}
	armAndNot    = encoding{"bic", 0x4e601c00}
	armAddBytes  = encoding{"addp.16b", 0x4e20bc00}
)

func (a arm) begin(name string) {
	a.function("·"+name+a.name, 8)
	a.line("MOVD p+0(FP), R7")
	a.line("MOVD $constants<>(SB), R6")
}

func (a arm) jumpToCode(name string) {
	a.begin(name)
	a.line("MOVD (R7), R10")
	a.line("JMP (R10)")
}

func (a arm) beginCode(symbol string) { a.function(symbol, 0) }

func (a arm) end() { a.line("RET") }

func (a arm) field(dst general, offset uintptr) { a.line("MOVD %d(R7), %s", offset, armGenerals[dst]) }

func (a arm) fieldAddress(dst general, offset uintptr) {
	a.line("ADD $%d, R7, %s", offset, armGenerals[dst])
}

func (a arm) copyGeneral(dst, src general)   { a.line("MOVD %s, %s", armGenerals[src], armGenerals[dst]) }
func (a arm) add(dst, src general)           { a.line("ADD %s, %s", armGenerals[src], armGenerals[dst]) }
func (a arm) advance(dst general, bytes int) { a.line("ADD $%d, %s", bytes, armGenerals[dst]) }
func (a arm) moveFrom(dst int, at general)   { a.line("FMOVQ (%s), F%d", armGenerals[at], dst) }

func (a arm) load(dst, at general) { a.line("MOVD (%s), %s", armGenerals[at], armGenerals[dst]) }

func (a arm) widen(dst int) {
	a.line("FMOVD (R8), F%d", dst)
	a.two(armWidenLow, dst, dst)
}

// prefetchFar is left to the processor, as prefetch is.
func (a arm) prefetchFar(general, int) {}

func (a arm) repeat(count general, label string, body func()) {
	a.label(label)
	body()
	a.line("SUBS $1, %s", armGenerals[count])
	a.line("BNE %s", label)
}

func (a arm) when(at general, value int, label string, body func()) {
	a.line("CMP $%d, %s", value, armGenerals[at])
	a.line("BNE %s", label)
	body()
	a.label(label)
}

func (a arm) setField(offset uintptr, src general) {
	a.line("MOVD %s, %d(R7)", armGenerals[src], offset)
}

func (a arm) prefetchBeyond(general, int) {}

// useMask leaves the address of the mask in R13.
func (a arm) useMask(field uintptr) { a.line("MOVD %d(R7), R13", field) }

func (a arm) loadMasked(dst int, src operand) {
	a.binary(ir.Xor, dst, reg(dst), reg(dst))
	a.eachMasked(src, func(word int) { a.line("VLD1 (R10), V%d.S[%d]", dst, word) })
}

func (a arm) storeMasked(dst operand, src int) {
	a.eachMasked(dst, func(word int) { a.line("VST1 V%d.S[%d], (R10)", src, word) })
}

// eachMasked points R10 at each word of a vector in memory, and skips one instruction where the mask is false.
func (a arm) eachMasked(at operand, move func(word int)) {
	for word := range a.words {
		a.line("MOVWU %d(R13), R10", 4*word)
		a.line("CBZ R10, 3(PC)")
		a.line("ADD $%d, %s, R10", at.n*a.bytes()+4*word, armPointer(at.where))
		move(word)
	}
}

func (a arm) repeatBriefly(count general, label string, body func()) { a.repeat(count, label, body) }

func (a arm) broadcastStepped(dst int, at, step general, steps int) {
	pointer := armGenerals[at]
	if steps > 0 {
		a.line("ADD %s<<%d, %s, R10", armGenerals[step], steps-1, pointer)
		pointer = "R10"
	}
	a.broadcastAt(dst, pointer)
}

func (a arm) loadQuad(dst, _ int, table general, entry int) {
	a.line("MOVD %d(%s), R10", 8*entry, armGenerals[table])
	a.line("ADD R10<<2, R8, R10")
	a.line("FMOVQ (R10), F%d", dst)
}

func (a arm) interleave(dst, x, y, half int) {
	a.three(a.float([]encoding{armZip, armZipHigh}[half]), dst, x, y)
}

func (a arm) alternateQuads(dst, x, y, first int) { a.move(dst, reg([]int{x, y}[first])) }

func (a arm) lower(dst, src int) { a.three(armMinNumber, dst, dst, src) }

// mark narrows four vectors of comparisons to a byte for each lane, gives each its bit, and adds those up.
func (a arm) mark(vectors int) {
	for v := range vectors {
		a.binary(ir.FLt, v, reg(vectors+v), reg(v))
	}
	a.three(armEvenBytes, 0, 0, 1)
	a.three(armEvenBytes, 2, 2, 3)
	a.three(armEvenBytes, 0, 0, 2)
	a.three(armAndNot, 0, a.inRegister(splatPair(0x08040201, 0x80402010), 0), 0)
	for range 3 {
		a.three(armAddBytes, 0, 0, 0)
	}
	a.line("VMOV V0.H[0], R10")
	a.line("MOVH R10, (R9)")
}
