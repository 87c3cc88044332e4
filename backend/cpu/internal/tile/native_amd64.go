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
func runAVX512(c *call)
func productsAVX512(p *Pairs)
func differencesAVX512(p *Pairs)

var native = sync.OnceValue(func() (sets []*ISA) {
	for mask := range laneOrders {
		order := laneOrders[mask][:0]
		for lane := range uint8(8) {
			if mask>>lane&1 != 0 {
				order = append(order, lane)
			}
		}
	}
	if cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ {
		sets = append(sets, &ISA{"avx512", 256, 16, runAVX512, &handlersAVX512, productsAVX512, differencesAVX512})
	}
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		sets = append(sets, &ISA{"avx2", 64, 8, runAVX2, &handlersAVX2, productsAVX2, differencesAVX2})
	}
	return sets
})
