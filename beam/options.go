package flowbeam

import (
	"cmp"
	"fmt"

	"github.com/millrace-go/millrace/flow"
)

// Options says how an input is cut into blocks. The zero value suits an input that is no matrix.
type Options struct {
	// Cols is the number of elements in a row. A block holds whole rows. The default is 1, or what a .npy file says.
	Cols int
	// BlockBytes is the most that a block holds, unless one row is more.
	// The default is 64 MiB for files, and 1 MiB for [Batch].
	BlockBytes int
}

const (
	// fileBlockBytes make a run's fixed cost small. A reduction never holds them all at once.
	fileBlockBytes = 1 << 26
	// batchBlockBytes are less, since those blocks are held and shuffled.
	batchBlockBytes = 1 << 20
)

func (o Options) check() error {
	if o.Cols < 0 || o.Cols > flow.MaxCols || o.BlockBytes < 0 {
		const rule = "in Options, Cols lies from 0 to %d and BlockBytes is not negative, but they are %d and %d"
		return fmt.Errorf(rule, flow.MaxCols, o.Cols, o.BlockBytes)
	}
	return nil
}

func (o Options) cols() int64 { return int64(cmp.Or(o.Cols, 1)) }

// blockLen returns the number of elements in a full block.
func (o Options) blockLen(elementBytes int64, defaultBytes int) int64 {
	rows := int64(cmp.Or(o.BlockBytes, defaultBytes)) / (o.cols() * elementBytes)
	return max(rows, 1) * o.cols()
}
