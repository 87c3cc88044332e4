//go:build !purego

package tile

import (
	"sync"

	"github.com/millrace-go/millrace/backend/cpu/internal/handler"
)

var handlersNEON [maxHandlers]uintptr

var lineCodeNEON lineCode

func runNEON(c *call)
func productsNEON(p *handler.Pairs)
func differencesNEON(p *handler.Pairs)
func productScoresNEON(p *handler.Pairs)
func differenceScoresNEON(p *handler.Pairs)
func integerProductsNEON(p *handler.Pairs)
func doubleProductsNEON(p *handler.Pairs)
func doubleDifferencesNEON(p *handler.Pairs)
func transposeNEON(p *handler.Transposition)
func doubleTransposeNEON(p *handler.Transposition)
func centreNEON(p *handler.Centring)
func siftNEON(p *handler.Sifting)
func addLinesNEON(p *handler.Adding)
func addWordsNEON(p *handler.WordAdding)
func copyLinesNEON(p *handler.Copying)
func spreadLinesNEON(p *handler.Copying)
func doubleSpreadLinesNEON(p *handler.Copying)
func runFoldingNEON(p *handler.Folding)
func weighAcrossNEON(p *handler.Weighing)
func doubleWeighAcrossNEON(p *handler.Weighing)

var routinesNEON = routines{
	floats:    PairKernels{productsNEON, differencesNEON},
	scores:    PairKernels{productScoresNEON, differenceScoresNEON},
	doubles:   PairKernels{doubleProductsNEON, doubleDifferencesNEON},
	integers:  integerProductsNEON,
	transpose: [2]func(*handler.Transposition){transposeNEON, doubleTransposeNEON},
	centre:    centreNEON,
	sift:      siftNEON,
	addLines:  addLinesNEON,
	addWords:  addWordsNEON,

	lines: lineRoutines{
		copy: copyLinesNEON, spread: [2]func(*handler.Copying){spreadLinesNEON, doubleSpreadLinesNEON},
		run: runFoldingNEON, code: &lineCodeNEON,
	},
	weighAcross: [2]func(*handler.Weighing){weighAcrossNEON, doubleWeighAcrossNEON},
	sorting:     sortingNEON,
}

// Go itself needs NEON, so there is nothing to detect.
var native = sync.OnceValue(func() []*ISA {
	return []*ISA{{
		Name: "neon", TileWords: 64, VectorWords: 4, run: runNEON, addresses: &handlersNEON,
		routines: routinesNEON,
	}}
})
