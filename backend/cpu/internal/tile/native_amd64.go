//go:build !purego

package tile

import (
	"sync"

	"golang.org/x/sys/cpu"

	"github.com/millrace-go/millrace/backend/cpu/internal/handler"
)

var handlersAVX2, handlersAVX512 [maxHandlers]uintptr

var lineCodeAVX2, lineCodeAVX512 lineCode

func runAVX2(c *call)
func productsAVX2(p *handler.Pairs)
func differencesAVX2(p *handler.Pairs)
func productScoresAVX2(p *handler.Pairs)
func differenceScoresAVX2(p *handler.Pairs)
func integerProductsAVX2(p *handler.Pairs)
func doubleProductsAVX2(p *handler.Pairs)
func doubleDifferencesAVX2(p *handler.Pairs)
func transposeAVX2(p *handler.Transposition)
func doubleTransposeAVX2(p *handler.Transposition)
func centreAVX2(p *handler.Centring)
func siftAVX2(p *handler.Sifting)
func addLinesAVX2(p *handler.Adding)
func addWordsAVX2(p *handler.WordAdding)
func copyLinesAVX2(p *handler.Copying)
func spreadLinesAVX2(p *handler.Copying)
func doubleSpreadLinesAVX2(p *handler.Copying)
func runFoldingAVX2(p *handler.Folding)
func weighAcrossAVX2(p *handler.Weighing)
func doubleWeighAcrossAVX2(p *handler.Weighing)

var routinesAVX2 = routines{
	floats:    PairKernels{productsAVX2, differencesAVX2},
	scores:    PairKernels{productScoresAVX2, differenceScoresAVX2},
	doubles:   PairKernels{doubleProductsAVX2, doubleDifferencesAVX2},
	integers:  integerProductsAVX2,
	transpose: [2]func(*handler.Transposition){transposeAVX2, doubleTransposeAVX2},
	centre:    centreAVX2,
	sift:      siftAVX2,
	addLines:  addLinesAVX2,
	addWords:  addWordsAVX2,

	lines: lineRoutines{
		copy: copyLinesAVX2, spread: [2]func(*handler.Copying){spreadLinesAVX2, doubleSpreadLinesAVX2},
		run: runFoldingAVX2, code: &lineCodeAVX2,
	},
	weighAcross: [2]func(*handler.Weighing){weighAcrossAVX2, doubleWeighAcrossAVX2},
	sorting:     sortingAVX2,
}

func runAVX512(c *call)
func productsAVX512(p *handler.Pairs)
func differencesAVX512(p *handler.Pairs)
func productScoresAVX512(p *handler.Pairs)
func differenceScoresAVX512(p *handler.Pairs)
func integerProductsAVX512(p *handler.Pairs)
func doubleProductsAVX512(p *handler.Pairs)
func doubleDifferencesAVX512(p *handler.Pairs)
func transposeAVX512(p *handler.Transposition)
func doubleTransposeAVX512(p *handler.Transposition)
func centreAVX512(p *handler.Centring)
func siftAVX512(p *handler.Sifting)
func addLinesAVX512(p *handler.Adding)
func addWordsAVX512(p *handler.WordAdding)
func copyLinesAVX512(p *handler.Copying)
func spreadLinesAVX512(p *handler.Copying)
func doubleSpreadLinesAVX512(p *handler.Copying)
func runFoldingAVX512(p *handler.Folding)
func weighAcrossAVX512(p *handler.Weighing)
func doubleWeighAcrossAVX512(p *handler.Weighing)

var routinesAVX512 = routines{
	floats:    PairKernels{productsAVX512, differencesAVX512},
	scores:    PairKernels{productScoresAVX512, differenceScoresAVX512},
	doubles:   PairKernels{doubleProductsAVX512, doubleDifferencesAVX512},
	integers:  integerProductsAVX512,
	transpose: [2]func(*handler.Transposition){transposeAVX512, doubleTransposeAVX512},
	centre:    centreAVX512,
	sift:      siftAVX512,
	addLines:  addLinesAVX512,
	addWords:  addWordsAVX512,

	lines: lineRoutines{
		copy: copyLinesAVX512, spread: [2]func(*handler.Copying){spreadLinesAVX512, doubleSpreadLinesAVX512},
		run: runFoldingAVX512, code: &lineCodeAVX512,
	},
	weighAcross: [2]func(*handler.Weighing){weighAcrossAVX512, doubleWeighAcrossAVX512},
	sorting:     sortingAVX512,
}

var native = sync.OnceValue(func() (sets []*ISA) {
	if cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512BW && cpu.X86.HasAVX512VL {
		sets = append(sets, &ISA{
			Name: "avx512", TileWords: 256, VectorWords: 16, run: runAVX512, addresses: &handlersAVX512,
			routines: routinesAVX512,
		})
	}
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		sets = append(sets, &ISA{
			Name: "avx2", TileWords: 64, VectorWords: 8, run: runAVX2, addresses: &handlersAVX2,
			routines: routinesAVX2,
		})
	}
	if len(sets) == 2 {
		sets[0].narrower = sets[1]
	}
	return sets
})
