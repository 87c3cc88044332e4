package shard

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"slices"
)

// A partial result is a mark, its pieces, and a checksum of both. A piece is its three positions, and each memory of
// its state after the length of that.

// ErrPartial is that of package flow.
var ErrPartial = errors.New("a partial result cannot be used")

var (
	errDamaged = fmt.Errorf("%w: it is damaged", ErrPartial)
	errForeign = fmt.Errorf("%w: it comes from another flow, or from another version of millrace", ErrPartial)

	castagnoli = crc32.MakeTable(crc32.Castagnoli)
)

func (p *Plan) encode(pieces []piece) []byte {
	wire := slices.Clone(p.mark[:])
	for _, next := range pieces {
		for _, position := range []uint64{next.first, next.lastStart, next.end} {
			wire = binary.LittleEndian.AppendUint64(wire, position)
		}
		for _, memory := range next.state {
			wire = append(binary.LittleEndian.AppendUint64(wire, uint64(len(memory))), memory...)
		}
	}
	return binary.LittleEndian.AppendUint32(wire, crc32.Checksum(wire, castagnoli))
}

func (p *Plan) decode(wire []byte) (pieces []piece, err error) {
	body := len(wire) - crc32.Size
	if body < len(p.mark) || crc32.Checksum(wire[:body], castagnoli) != binary.LittleEndian.Uint32(wire[body:]) {
		return nil, errDamaged
	}
	rest, isOwn := bytes.CutPrefix(wire[:body], p.mark[:])
	if !isOwn {
		return nil, errForeign
	}
	for r := (&wireReader{rest: rest}); len(r.rest) > 0; {
		next := piece{first: r.number(), lastStart: r.number(), end: r.number(), state: p.emptyState()}
		for k := range next.state {
			next.state[k] = slices.Clone(r.take(r.number())) // which aligns it
		}
		if r.hasFailed || !p.isSound(next) {
			return nil, errDamaged
		}
		pieces = append(pieces, next)
	}
	return pieces, nil
}

// isSound checks what can be told without a run.
func (p *Plan) isSound(read piece) bool {
	for k, extent := range p.extents {
		size, elementSize := len(read.state[k]), extent.Type.Size
		if size%elementSize != 0 || !extent.IsByLabel() && size != elementSize {
			return false
		}
	}
	return read.first <= read.lastStart && read.lastStart < read.end && read.end <= math.MaxInt64
}

// wireReader gives zeros once it has failed.
type wireReader struct {
	rest      []byte
	hasFailed bool
}

func (r *wireReader) take(n uint64) (taken []byte) {
	if r.hasFailed = r.hasFailed || n > uint64(len(r.rest)); !r.hasFailed {
		taken, r.rest = r.rest[:n], r.rest[n:]
	}
	return taken
}

func (r *wireReader) number() uint64 {
	var memory [8]byte
	copy(memory[:], r.take(uint64(len(memory))))
	return binary.LittleEndian.Uint64(memory[:])
}
