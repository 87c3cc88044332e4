//go:build !purego && (amd64 || arm64)

package tile

// fillWithParts lists the parts of the lanes that a mask has, each of which has so many.
//
//nolint:unused // only for tables that the assembly reads
func fillWithParts(order []uint8, mask, parts int) {
	next := 0
	for part := range order {
		if mask>>(part/parts)&1 != 0 {
			order[next] = uint8(part)
			next++
		}
	}
}
