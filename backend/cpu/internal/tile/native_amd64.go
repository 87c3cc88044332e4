//go:build !purego

package tile

import (
	"sync"

	"golang.org/x/sys/cpu"
)

var handlersAVX2, handlersAVX512 [maxHandlers]uintptr

// laneOrders holds, for each mask of eight lanes, the numbers of those that are set.
var laneOrders [256][8]uint8

func runAVX2(c *call)
func productsAVX2(p *Pairs)
func differencesAVX2(p *Pairs)
func doubleProductsAVX2(p *Pairs)
func doubleDifferencesAVX2(p *Pairs)

func runAVX512(c *call)
func productsAVX512(p *Pairs)
func differencesAVX512(p *Pairs)
func doubleProductsAVX512(p *Pairs)
func doubleDifferencesAVX512(p *Pairs)

var native = sync.OnceValue(func() (sets []*ISA) {
	for mask := range laneOrders {
		order := laneOrders[mask][:0]
		for lane := range uint8(8) {
			if mask>>lane&1 != 0 {
				order = append(order, lane)
			}
		}
	}
	if cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512BW && cpu.X86.HasAVX512VL {
		sets = append(sets, &ISA{
			Name: "avx512", TileWords: 256, VectorWords: 16, run: runAVX512, addresses: &handlersAVX512,
			floats:  PairKernels{productsAVX512, differencesAVX512},
			doubles: PairKernels{doubleProductsAVX512, doubleDifferencesAVX512},
		})
	}
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		sets = append(sets, &ISA{
			Name: "avx2", TileWords: 64, VectorWords: 8, run: runAVX2, addresses: &handlersAVX2,
			floats:  PairKernels{productsAVX2, differencesAVX2},
			doubles: PairKernels{doubleProductsAVX2, doubleDifferencesAVX2},
		})
	}
	return sets
})
