package tile

import (
	"slices"
	"unsafe"

	"github.com/millrace-go/millrace/backend/cpu/internal/handler"
)

// Layout is how the values of a Picked parameter lie in memory. Each has Size bytes, which are 1, 2, 4 or 8, and
// starts Stride bytes after the one before. A lane fills one of less than a word with zeros.
type Layout struct {
	Size, Stride int
	// IsBand says that the values of each vector start VectorStride bytes after those of the one before.
	IsBand       bool
	VectorStride int
}

func (p *Program) vectorStride(l Layout) int {
	if l.IsBand {
		return l.VectorStride
	}
	return p.vectorLanes() * l.Stride
}

// Span is how many bytes lie between the start of a tile's first value and the end of its last.
func (p *Program) Span(l Layout) int {
	return (p.isa.TileWords/p.isa.VectorWords-1)*p.vectorStride(l) + p.vectorSpan(l)
}

// Overshoot is how many bytes past that are read, since only whole vectors can be.
func (p *Program) Overshoot(l Layout) int { return max(p.vectorBytes()-p.vectorSpan(l), 0) }

func (p *Program) vectorBytes() int        { return 4 * p.isa.VectorWords }
func (p *Program) vectorLanes() int        { return p.isa.VectorWords >> (p.spec.LaneWords - 1) }
func (p *Program) vectorSpan(l Layout) int { return (p.vectorLanes()-1)*l.Stride + l.Size }

// pickings holds the shuffles for one layout, each made when it is first needed.
type pickings struct {
	layout   Layout
	anywhere *handler.Shuffle
	// aligned ones read each cache line whole, and only those that hold values. There is
	// one for each distance of the first value from the start of its vector.
	aligned [4 * handler.MaxVector]*handler.Shuffle
}

// shuffleFor returns the best shuffle for tiles that start at first and lie step bytes apart.
func (k *pickings) shuffleFor(p *Program, l Layout, first *byte, step, tiles int) *handler.Shuffle {
	if k.layout != l {
		*k = pickings{layout: l}
	}
	size := p.vectorBytes()
	if tiles == 1 || l.IsBand || (step|p.vectorStride(l))&(size-1) != 0 {
		if k.anywhere == nil {
			lastStart := max(p.vectorSpan(l)-size, 0)
			k.anywhere = p.newPicking(l, func(source int) int { return min(source, lastStart) })
		}
		return k.anywhere
	}
	skew := int(uintptr(unsafe.Pointer(first))) & (size - 1)
	if k.aligned[skew] == nil {
		k.aligned[skew] = p.newPicking(l, func(source int) int { return source - (source+skew)%size })
	}
	return k.aligned[skew]
}

func (p *Program) newPicking(l Layout, startFor func(source int) int) *handler.Shuffle {
	sources, laneBytes := make([]int, p.vectorBytes()), 4*p.spec.LaneWords
	for at := range sources {
		sources[at] = noSource
		if inValue := at % laneBytes % max(l.Size, 4); inValue < l.Size {
			sources[at] = at/laneBytes*l.Stride + inValue
		}
	}
	s := &handler.Shuffle{Moves: &appendMoves(nil, sources, startFor)[0], FromStep: int64(p.vectorStride(l))}
	if l.Size < 4 && l.Stride == l.Size && laneBytes == 4 {
		s.Narrow = int64(l.Size)
	}
	return s
}

// packingParts is how many vectors the items of one vector's lanes take.
func (p *Program) packingParts(item Item) int {
	return (p.vectorLanes()*item.Bytes + p.vectorBytes() - 1) / p.vectorBytes()
}

// packingMoves makes items from a tile for each field. The first part is written last, over what the last
// part of the lanes before had to spare.
func (p *Program) packingMoves(item Item) (moves []handler.Move) {
	var inFields []int // where each byte of the first lane's item is
	for field := range item.Outputs {
		for inValue := range 4 * p.spec.resultType(item.First+field).Words() {
			inFields = append(inFields, field*4*p.isa.TileWords+inValue)
		}
	}
	size := p.vectorBytes()
	for part := p.packingParts(item) - 1; part >= 0; part-- {
		sources := slices.Repeat([]int{noSource}, size)
		for at := range sources {
			if lane := (part*size + at) / item.Bytes; lane < p.vectorLanes() {
				sources[at] = inFields[(part*size+at)%item.Bytes] + lane*4*p.spec.LaneWords
			}
		}
		moves = appendMoves(moves, sources, func(source int) int { return source - source%size })
		moves[len(moves)-1].To = int64(part * size)
	}
	return moves
}

// newPacking returns the shuffle for item number k of the spec, and the tiles that it reads.
func (p *Program) newPacking(k int) (*handler.Shuffle, []uint32) {
	item := p.spec.Items[k]
	fields := Aligned(item.Outputs * p.isa.TileWords)
	items := Aligned(p.Lanes()*item.Bytes/4 + p.isa.VectorWords)
	s := &handler.Shuffle{
		Moves: &p.packings[k][0], FromStep: int64(p.vectorBytes()),
		Fields: unsafe.Pointer(&fields[0]), Items: unsafe.Pointer(&items[0]), Parts: int64(p.packingParts(item)),
		ToStep: int64(p.vectorLanes() * item.Bytes), ItemBytes: int64(p.Lanes() * item.Bytes),
	}
	if p.spec.Outputs[item.First].Streamed {
		s.Streams = 1
	} else if s.ToStep == s.Parts*s.FromStep {
		s.Direct = 1
	}
	return s, fields
}

// noSource stands for a byte that stays zero.
const noSource = 1<<31 - 1

// appendMoves appends the moves that give each byte of a vector its source, and overwrites sources.
// startFor says where to read a vector that holds some source and what follows it.
func appendMoves(moves []handler.Move, sources []int, startFor func(source int) int) []handler.Move {
	for first := slices.Min(sources); first != noSource; first = slices.Min(sources) {
		moves = append(moves, takeMove(sources, startFor(first)))
	}
	moves[len(moves)-1].IsLast = 1
	return moves
}

// takeMove returns a move from the vector at start, and strikes from sources what it brings.
func takeMove(sources []int, start int) handler.Move {
	move := handler.Move{From: int64(start), KeepsWords: 1}
	for word := range len(sources) / 4 {
		taken, inPlace := 0, 0
		for at := 4 * word; at < 4*word+4; at++ {
			move.Bytes[at] = handler.Skip
			from := sources[at] - start
			if from >= len(sources) || taken > 0 && from/4 != int(move.Words[word]) {
				continue
			}
			move.Words[word], move.Bytes[at], sources[at] = uint32(from/4), uint8(4*word%16+from%4), noSource
			if taken++; from%4 == at%4 {
				inPlace++
			}
		}
		if taken > 0 && inPlace < 4 {
			move.KeepsWords = 0
		}
	}
	return move
}
