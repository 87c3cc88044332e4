package tile

import (
	"slices"
	"testing"
)

func TestTransposeOfAnyShape(t *testing.T) {
	for _, isa := range ISAs() {
		shapes := [][3]int{{1, 1, 1}, {8, 8, 1}, {27, 17, 1}, {3, 40, 1}, {37, 5, 1}, {4, 4, 2}, {11, 22, 2}}
		for _, shape := range shapes {
			rows, cols, words := shape[0], shape[1], shape[2]
			src := Matrix{make([]uint32, rows*(cols*words+3)), cols*words + 3}
			dst := Matrix{make([]uint32, cols*(rows*words+1)), rows*words + 1}
			want := slices.Clone(dst.Words)
			for k := range src.Words {
				src.Words[k] = uint32(k + 1)
				if row, word := k/src.Stride, k%src.Stride; word < cols*words {
					want[word/words*dst.Stride+row*words+word%words] = src.Words[k]
				}
			}
			r := Routines{ISA: isa}
			if r.TransposeMatrix(dst, src, rows, cols, words); !slices.Equal(dst.Words, want) {
				t.Errorf("%s: the transpose of %d × %d values of %d words is wrong", isa.Name, rows, cols, words)
			}
		}
	}
}
