package cpu

import "github.com/millrace-go/millrace/backend/cpu/internal/tile"

// Where the next value in memory belongs to the next tile, and not to the next lane, vector code transposes the stage.

// squareBytes is the shortest run of a line that repays the vector code.
const squareBytes = 32

// transposeIn stages some tiles of an input whose units fill a lane.
func (s *sweeper) transposeIn(in *input, src []byte, g *grid) {
	w := s.w
	stage := tile.Matrix{Stride: w.tileWords + cacheLineWords}
	stage.Words = staged(&in.stage, w.staged()*stage.Stride)
	rows := tile.Matrix{Words: tile.As[uint32](src), Stride: g.laneStride * w.laneWords}
	w.packer.TransposeMatrix(stage, rows, g.lanes, g.tiles, w.laneWords)
	if w.pads {
		g.width = stage.Stride / w.laneWords
		g.pad(stage.Words, w.laneWords)
	}
	s.SetTiles(in.number, stage.Words, stage.Stride, g.tiles)
}

// transposeOut sends some staged tiles to their target, from the first on. It reports false if it cannot.
func (s *sweeper) transposeOut(t *target, first, tiles, lanes int) bool {
	if t.tileStride != t.itemBytes || t.itemBytes != 4 && t.itemBytes != 8 || tiles*t.itemBytes < squareBytes {
		return false
	}
	words := t.itemBytes / 4
	dst := tile.Matrix{Words: tile.As[uint32](t.bytes[first*t.tileStride:]), Stride: t.laneStride / 4}
	s.w.packer.TransposeMatrix(dst, tile.Matrix{Words: t.stage, Stride: s.w.lanes * words}, tiles, lanes, words)
	return true
}
