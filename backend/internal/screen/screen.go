// Package screen holds the bound by which every backend rules out points of a search.
//
// A screen gives each pair of a row and a column a cheap score, by a matrix product of packed operands. The lower the
// score, the better the point. From the k-th lowest score of a row the bound gives a limit, and a point whose score
// is above that limit cannot be among the k that the exact route finds. docs/matrices.md has the proof.
package screen

import (
	_ "embed"
	"fmt"
)

//go:embed limit.wgsl
var limits string

// Precision says what a screen loses beside the rounding of its sums.
type Precision struct {
	// A packed coordinate is off by at most Relative times its own size, plus Absolute.
	Relative, Absolute float64
	// Mark is the share of its size by which a score may change after it is summed.
	Mark float64
}

// Source returns the WGSL of distance_limit and product_limit for a screen of this precision.
func (p Precision) Source() string {
	const constants = "const PACKED_RELATIVE = %xf;\nconst PACKED_ABSOLUTE = %xf;\nconst MARK_ERROR = %xf;\n"
	return fmt.Sprintf(constants, float32(p.Relative), float32(p.Absolute), float32(p.Mark)) + limits
}
