//go:build purego || !(amd64 || arm64)

package tile

// Plain Go is the only instruction set here, and it has no squares.

const transposedWords = 0

func transposeSquares(*squares, int) {}
