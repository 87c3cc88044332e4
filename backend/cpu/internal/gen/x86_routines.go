package main

import "fmt"

// In a routine R8 points to the arguments and R11 to the constants, and R15 is spare.
var x86Generals = []string{"AX", "BX", "SI", "DI", "DX", "CX", "R9", "R10", "R12", "R13"}

func (x x86) begin(name string) {
	x.function("·"+name+x.name, 8)
	x.line("MOVQ p+0(FP), R8")
	x.findConstants()
}

func (x x86) jumpToCode(name string) {
	x.begin(name)
	x.line("JMP (R8)")
}

func (x x86) beginCode(symbol string) { x.function(symbol, 0) }

func (x x86) end() {
	x.line("VZEROUPPER")
	x.line("RET")
}

func (x x86) field(dst general, offset uintptr) { x.line("MOVQ %d(R8), %s", offset, x86Generals[dst]) }

func (x x86) fieldAddress(dst general, offset uintptr) {
	x.line("LEAQ %d(R8), %s", offset, x86Generals[dst])
}

func (x x86) copyGeneral(dst, src general)   { x.line("MOVQ %s, %s", x86Generals[src], x86Generals[dst]) }
func (x x86) add(dst, src general)           { x.line("ADDQ %s, %s", x86Generals[src], x86Generals[dst]) }
func (x x86) advance(dst general, bytes int) { x.line("ADDQ $%d, %s", bytes, x86Generals[dst]) }
func (x x86) moveFrom(dst int, at general)   { x.line("VMOVUPS (%s), %s", x86Generals[at], x.vec(dst)) }

func (x x86) load(dst, at general) { x.line("MOVQ (%s), %s", x86Generals[at], x86Generals[dst]) }
func (x x86) widen(dst int)        { x.line("VCVTPS2PD (AX), %s", x.vec(dst)) }

func (x x86) repeat(count general, label string, body func()) {
	x.line("PCALIGN $32")
	x.repeatBriefly(count, label, body)
}

func (x x86) repeatBriefly(count general, label string, body func()) {
	x.label(label)
	body()
	x.line("DECQ %s", x86Generals[count])
	x.line("JNE %s", label)
}

func (x x86) when(at general, value int, label string, body func()) {
	x.line("CMPQ %s, $%d", x86Generals[at], value)
	x.line("JNE %s", label)
	body()
	x.label(label)
}

func (x x86) setField(offset uintptr, src general) {
	x.line("MOVQ %s, %d(R8)", x86Generals[src], offset)
}

func (x x86) prefetchFar(at general, offset int) {
	x.line("PREFETCHT1 %d(%s)", offset, x86Generals[at])
}

func (x x86) prefetchBeyond(distance general, offset int) {
	x.line("PREFETCHT0 %d(AX)(%s*1)", offset, x86Generals[distance])
}

// useMask leaves the mask in K1 or, for AVX2, its address in R15.
func (x x86) useMask(field uintptr) {
	x.line("MOVQ %d(R8), R15", field)
	if x.is512 {
		x.line("VMOVUPS (R15), Z31")
		x.line("VPMOVD2M Z31, K1")
	}
}

func (x x86) loadMasked(dst int, src operand) {
	if x.is512 {
		x.line("VMOVUPS.Z %s, K1, Z%d", x.spell(src), dst)
		return
	}
	x.line("VMOVUPS (R15), Y%d", dst)
	x.line("VMASKMOVPS %s, Y%d, Y%[2]d", x.spell(src), dst)
}

func (x x86) storeMasked(dst operand, src int) {
	if x.is512 {
		x.line("VMOVUPS Z%d, K1, %s", src, x.spell(dst))
		return
	}
	x.line("VMOVUPS (R15), Y15")
	x.line("VMASKMOVPS Y%d, Y15, %s", src, x.spell(dst))
}

func (x x86) broadcastStepped(dst int, at, step general, steps int) {
	address := "(" + x86Generals[at] + ")"
	if steps > 0 {
		address += fmt.Sprintf("(%s*%d)", x86Generals[step], steps)
	}
	x.broadcastAt(dst, address)
}

func (x x86) loadQuad(dst, quad int, table general, entry int) {
	x.line("MOVQ %d(%s), R15", 8*entry, x86Generals[table])
	if quad == 0 {
		x.line("VMOVUPS (AX)(R15*4), X%d", dst)
	} else {
		x.line("%s $%d, (AX)(R15*4), %s, %[3]s", x.pick("VINSERTF128", "VINSERTF32X4"), quad, x.vec(dst))
	}
}

func (x x86) interleave(dst, a, b, half int) {
	x.three(x.float([]string{"VUNPCKL", "VUNPCKH"}[half]), dst, reg(a), reg(b))
}

func (x x86) alternateQuads(dst, a, b, first int) {
	instruction := x.pick("VPERM2F128 $0x20,", "VSHUFF32X4 $0x88,")
	if first == 1 {
		instruction = x.pick("VPERM2F128 $0x31,", "VSHUFF32X4 $0xdd,")
	}
	x.three(instruction, dst, reg(a), reg(b))
}

// lower relies on the second operand being the result if either is NaN.
func (x x86) lower(dst, src int) { x.three("VMINPS", dst, reg(src), reg(dst)) }

func (x x86) mark(vectors int) {
	const notAbove = "VCMPPS $26,"
	for v := range vectors {
		if x.is512 {
			x.line("%s Z%d, Z%d, K1", notAbove, vectors+v, v)
			x.line("KMOVW K1, %d(BX)", 2*v)
		} else {
			x.three(notAbove, v, reg(v), reg(vectors+v))
			x.line("VMOVMSKPS Y%d, R15", v)
			x.line("MOVB R15, %d(BX)", v)
		}
	}
}
