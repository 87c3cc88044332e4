package tile

import "github.com/millrace-go/millrace/backend/cpu/internal/handler"

// Matrix is some rows of values in memory, which start Stride words apart.
type Matrix struct {
	Words  []uint32
	Stride int
}

// TransposeMatrix copies rows × cols values of one or two words, so that each row of src becomes a column of dst.
// Unlike [Routines.Transpose] it writes nothing else: the last rows and columns overlap those before.
func (r *Routines) TransposeMatrix(dst, src Matrix, rows, cols, valueWords int) {
	_ = src.Words[(rows-1)*src.Stride+cols*valueWords-1]
	_ = dst.Words[(cols-1)*dst.Stride+rows*valueWords-1]
	isa := r.ISA
	if rows*valueWords < isa.VectorWords && isa.narrower != nil {
		isa = isa.narrower
	}
	group, quad := isa.VectorWords/valueWords, handler.QuadWords/valueWords
	if rows < group || cols < quad {
		transposeEach(dst, src, rows, cols, valueWords)
		return
	}
	for line := range group {
		r.starts[line] = line * src.Stride
	}
	t := &r.transposition
	t.Starts, t.ToStep, t.GroupStep = &r.starts[0], 4*dst.Stride, 4*group*src.Stride
	for row := 0; row < rows; row += t.Groups * group {
		row = min(row, rows-group)
		for col := 0; col < cols; col += t.Quads * quad {
			col = min(col, cols-quad)
			t.From, t.To = &src.Words[row*src.Stride+col*valueWords], &dst.Words[col*dst.Stride+row*valueWords]
			t.Groups, t.Quads = (rows-row)/group, (cols-col)/quad
			isa.transpose[valueWords-1](t)
		}
	}
	t.From, t.To = nil, nil
}

func transposeEach(dst, src Matrix, rows, cols, valueWords int) {
	for col := range cols {
		to, from := dst.Words[col*dst.Stride:], src.Words[col*valueWords:]
		for row := range rows {
			if valueWords == 1 {
				to[row] = from[row*src.Stride]
			} else {
				*(*Pair)(to[2*row:]) = Pair(from[row*src.Stride:])
			}
		}
	}
}
