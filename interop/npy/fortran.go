package npy

import (
	"io"
	"iter"

	"github.com/millrace-go/millrace/interop/internal/bridge"
)

// transposed gives the elements of an array in Fortran order in C order. In the file, each place in a row has a
// column of its own. A block takes a piece of every column, long enough to be worth a read.
func transposed[T any](c *contents, h *header) iter.Seq2[[]T, error] {
	const blockBytes, leastPieceBytes = 1 << 24, 1 << 12
	return func(yield func([]T, error) bool) {
		if h.count == 0 {
			return
		}
		file, err := elementsAt(c, h)
		if err != nil {
			yield(nil, err)
			return
		}
		rows, cols := h.dims()
		height := min(max(blockBytes/cols, leastPieceBytes)/h.dtype.bytes, rows)
		pieces, places := make([]T, height*cols), placesOf(h.shape[1:])
		chunk := make([]T, min(max(chunkBytes/h.dtype.bytes/cols, 1), height)*cols)
		for first := 0; first < rows; first += height {
			n := min(height, rows-first)
			if err := readPieces(file, bridge.Recast[byte](pieces[:n*cols]), h, first, n); err != nil {
				yield(nil, cutShort(err))
				return
			}
			for row := 0; row < n; row += len(chunk) / cols {
				some := min(len(chunk)/cols, n-row)
				for column, place := range places {
					for k, element := range pieces[column*n+row:][:some] {
						chunk[k*cols+place] = element
					}
				}
				if !yield(chunk[:some*cols], nil) {
					return
				}
			}
		}
	}
}

// readPieces reads n rows from the first on, column after column.
func readPieces(file io.ReaderAt, pieces []byte, h *header, first, n int) error {
	rows, cols := h.dims()
	if n == rows { // the pieces are adjacent
		n, cols = n*cols, 1
	}
	size := h.dtype.bytes
	for column := range cols {
		offset := (int64(column)*int64(rows) + int64(first)) * int64(size)
		if _, err := file.ReadAt(pieces[column*n*size:][:n*size], offset); err != nil {
			return err
		}
	}
	return nil
}

// placesOf returns the position in C order of each element in Fortran order.
func placesOf(shape []int) []int {
	places := []int{0}
	for _, length := range shape {
		longer := make([]int, 0, len(places)*length)
		for index := range length {
			for _, place := range places {
				longer = append(longer, place*length+index)
			}
		}
		places = longer
	}
	return places
}
