//go:build !purego

package tile

import "sync"

var handlersNEON [maxHandlers]uintptr

func runNEON(c *call)
func productsNEON(p *Pairs)
func differencesNEON(p *Pairs)

// Go itself needs NEON, so there is nothing to detect.
var native = sync.OnceValue(func() []*ISA {
	return []*ISA{{"neon", 64, 4, runNEON, &handlersNEON, productsNEON, differencesNEON}}
})
