//go:build !purego && (amd64 || arm64)

package tile

import "runtime"

// transposedWords is the length of a vector: of AVX2, which serves AVX-512 too, or of NEON.
var transposedWords = map[string]int{"amd64": 8, "arm64": 4}[runtime.GOARCH]

//go:noescape
func transposeWords(s *squares)

//go:noescape
func transposePairs(s *squares)

func transposeSquares(s *squares, valueWords int) {
	if valueWords == 1 {
		transposeWords(s)
	} else {
		transposePairs(s)
	}
}
