package tile

import "unsafe"

// Matrix is some rows of values in memory, which start Stride words apart.
type Matrix struct {
	Words  []uint32
	Stride int
}

// Transpose copies rows × cols values of one or two words, so that each row of src becomes a column of dst.
func (isa *ISA) Transpose(dst, src Matrix, rows, cols, valueWords int) {
	_ = src.Words[(rows-1)*src.Stride+cols*valueWords-1]
	_ = dst.Words[(cols-1)*dst.Stride+rows*valueWords-1]
	doneRows, doneCols := 0, 0
	if side := transposedWords / valueWords; isa != portable && min(rows, cols) >= side {
		doneRows, doneCols = rows&-side, cols&-side
		transposeSquares(&squares{
			dst: unsafe.Pointer(&dst.Words[0]), src: unsafe.Pointer(&src.Words[0]),
			dstStride: 4 * dst.Stride, srcStride: 4 * src.Stride, down: rows / side, across: cols / side,
		}, valueWords)
	}
	transposeEach(dst, src, 0, doneRows, doneCols, cols, valueWords)
	transposeEach(dst, src, doneRows, rows, 0, cols, valueWords)
}

// transposeEach copies some rows and columns of src, a value at a time.
func transposeEach(dst, src Matrix, firstRow, endRow, firstCol, endCol, valueWords int) {
	for col := firstCol; col < endCol && firstRow < endRow; col++ {
		to, from := dst.Words[col*dst.Stride:], src.Words[col*valueWords:]
		for row := firstRow; row < endRow; row++ {
			if valueWords == 1 {
				to[row] = from[row*src.Stride]
			} else {
				*(*Pair)(to[2*row:]) = Pair(from[row*src.Stride:])
			}
		}
	}
}

// squares is what the assembly is handed: a matrix of squares, each of whose rows is a vector. Strides are in bytes.
type squares struct {
	dst, src             unsafe.Pointer
	dstStride, srcStride int
	down, across         int
}
