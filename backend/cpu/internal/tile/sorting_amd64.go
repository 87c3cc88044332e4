//go:build !purego

package tile

import "github.com/millrace-go/millrace/backend/cpu/internal/handler"

func partitionAVX2(p *handler.Partition)
func longPartitionAVX2(p *handler.Partition)
func networkAVX2(p *handler.Network)
func longNetworkAVX2(p *handler.Network)

var sortingAVX2 = sortingRoutines{{partitionAVX2, networkAVX2}, {longPartitionAVX2, longNetworkAVX2}}

func partitionAVX512(p *handler.Partition)
func longPartitionAVX512(p *handler.Partition)
func networkAVX512(p *handler.Network)
func longNetworkAVX512(p *handler.Network)

var sortingAVX512 = sortingRoutines{{partitionAVX512, networkAVX512}, {longPartitionAVX512, longNetworkAVX512}}

// laneOrders holds, for each mask of eight lanes, the numbers of those that are set, and then of those that are not.
//
//nolint:unused // the assembly reads it
var laneOrders = func() (orders [2][256][8]uint8) {
	for mask := range 256 {
		fillWithParts(orders[0][mask][:], mask, 1)
		fillWithParts(orders[1][mask][:], mask^255, 1)
	}
	return orders
}()
