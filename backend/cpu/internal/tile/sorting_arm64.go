//go:build !purego

package tile

import "github.com/millrace-go/millrace/backend/cpu/internal/handler"

func partitionNEON(p *handler.Partition)
func longPartitionNEON(p *handler.Partition)
func networkNEON(p *handler.Network)
func longNetworkNEON(p *handler.Network)

var sortingNEON = sortingRoutines{{partitionNEON, networkNEON}, {longPartitionNEON, longNetworkNEON}}

// byteOrders holds, for each mask of four lanes, the bytes of those that are set, and of those that are not.
var byteOrders = func() (orders [16][2][16]uint8) {
	for mask := range orders {
		fillWithParts(orders[mask][0][:], mask, 4)
		fillWithParts(orders[mask][1][:], mask^15, 4)
	}
	return orders
}()

// splitWeights has for each lane its bytes and, above those, how far its bit moves the entry of byteOrders.
var splitWeights = [4]uint32{32<<8 | 4, 64<<8 | 4, 128<<8 | 4, 256<<8 | 4}
