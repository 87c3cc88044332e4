//go:build !purego

package tile

import "sync"

var handlersNEON [maxHandlers]uintptr

func runNEON(c *call)
func productsNEON(p *Pairs)
func differencesNEON(p *Pairs)
func doubleProductsNEON(p *Pairs)
func doubleDifferencesNEON(p *Pairs)

// Go itself needs NEON, so there is nothing to detect.
var native = sync.OnceValue(func() []*ISA {
	return []*ISA{{
		Name: "neon", TileWords: 64, VectorWords: 4, run: runNEON, addresses: &handlersNEON,
		floats:  PairKernels{productsNEON, differencesNEON},
		doubles: PairKernels{doubleProductsNEON, doubleDifferencesNEON},
	}}
})
