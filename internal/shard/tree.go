package shard

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/millrace-go/millrace/internal/graph"
)

// Shards are merged in one fixed tree, whatever the order in which they meet: the binary trie of their first
// positions. A partial result is the largest subtrees that are known to be complete, which for shards that follow
// each other are a few for each doubling of their number.

// piece is a complete subtree. Its shards start from first to lastStart, and the last of them stops before end.
type piece struct {
	first, lastStart, end uint64
	state                 state
}

// height is that of the node at which two shards meet.
func height(start, otherStart uint64) int { return bits.Len64(start ^ otherStart) }

// Partial reduces a shard that starts at a position.
func (p *Plan) Partial(ctx context.Context, first int64, shard *graph.Node) ([]byte, error) {
	if first < 0 {
		return nil, fmt.Errorf("%w: a shard starts at %d", graph.ErrShape, first)
	}
	s, length, err := p.stateOf(ctx, shard)
	switch start := uint64(first); {
	case err != nil:
		return nil, err
	case length > math.MaxInt64-start:
		return nil, fmt.Errorf("%w: a shard of %d elements starts at %d", graph.ErrOverflow, length, first)
	case length == 0:
		return p.encode(nil), nil
	default:
		return p.encode([]piece{{start, start, start + length, s}}), nil
	}
}

// Merge returns the partial result of several.
func (p *Plan) Merge(ctx context.Context, partials [][]byte) ([]byte, error) {
	pieces, err := p.piecesOf(partials)
	if err != nil {
		return nil, err
	}
	var merged []piece
	for _, next := range pieces {
		for len(merged) > 0 && areSiblings(merged, next) {
			last := len(merged) - 1
			if next, err = p.join(ctx, merged[last], next); err != nil {
				return nil, err
			}
			merged = merged[:last]
		}
		merged = append(merged, next)
	}
	return p.encode(merged), nil
}

// areSiblings reports whether the last of some pieces and the next must meet before either meets any other shard.
func areSiblings(pieces []piece, next piece) bool {
	last := pieces[len(pieces)-1]
	startBefore := last.first - 1 // the nearest that it could be
	if len(pieces) > 1 && pieces[len(pieces)-2].end == last.first {
		startBefore = pieces[len(pieces)-2].lastStart
	}
	own := height(last.lastStart, next.first)
	return last.end == next.first && own < height(startBefore, last.first) && own < height(next.lastStart, next.end)
}

func (p *Plan) join(ctx context.Context, earlier, later piece) (piece, error) {
	s, err := p.mergeStates(ctx, earlier.state, later.state)
	return piece{earlier.first, later.lastStart, later.end, s}, err
}

// Finish returns nodes that compute the results from partial ones, which have all shards.
func (p *Plan) Finish(ctx context.Context, partials [][]byte, results []*graph.Node) ([]*graph.Node, error) {
	pieces, err := p.piecesOf(partials)
	whole := piece{state: p.emptyState()}
	if err == nil && len(pieces) > 0 {
		whole, err = p.joinAll(ctx, pieces)
	}
	if err != nil {
		return nil, err
	}
	return p.finished(whole.state, results), nil
}

func (p *Plan) joinAll(ctx context.Context, pieces []piece) (piece, error) {
	if len(pieces) == 1 {
		return pieces[0], nil
	}
	first := pieces[0].first
	top := height(first, pieces[len(pieces)-1].first)
	split := slices.IndexFunc(pieces, func(other piece) bool { return height(first, other.first) == top })
	earlier, err := p.joinAll(ctx, pieces[:split])
	if err != nil {
		return piece{}, err
	}
	later, err := p.joinAll(ctx, pieces[split:])
	if err != nil {
		return piece{}, err
	}
	return p.join(ctx, earlier, later)
}

// piecesOf returns those of some partial results, in order.
func (p *Plan) piecesOf(partials [][]byte) (all []piece, err error) {
	for _, partial := range partials {
		pieces, err := p.decode(partial)
		if err != nil {
			return nil, err
		}
		all = append(all, pieces...)
	}
	slices.SortFunc(all, func(a, b piece) int { return cmp.Compare(a.first, b.first) })
	for k := 1; k < len(all); k++ {
		if all[k].first < all[k-1].end {
			return nil, fmt.Errorf("%w: two shards have the position %d, which would count twice",
				ErrPartial, all[k].first)
		}
	}
	return all, nil
}
