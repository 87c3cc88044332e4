package flowbeam

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/millrace-go/millrace/flow"
	"github.com/millrace-go/millrace/ml"
)

func init() {
	beam.RegisterDoFn(reflect.TypeFor[searchFn[float32]]())
	beam.RegisterDoFn(reflect.TypeFor[searchFn[float64]]())
	beam.RegisterDoFn(reflect.TypeFor[chooseFn]())
	beam.RegisterType(reflect.TypeFor[finding]())
}

// NearestOptions configures [Nearest].
type NearestOptions[T Float] struct {
	// Cols is the number of elements in a point.
	Cols int
	// Queries holds a row for each point whose neighbours are wanted. Each worker gets them all.
	Queries []T
	// K is the number of neighbours. If there are fewer points, it gives them all.
	K int
}

// Neighbours is what [Nearest] finds for one query, with the nearest point first.
type Neighbours struct {
	// Query is the row of the query.
	Query int
	// SqDist holds the squared distances, which have been computed in the type of the points.
	SqDist []float64
	// Index holds the rows of the points: their positions over Cols.
	Index []int64
}

// Nearest finds the rows in some blocks that are nearest to each query. It returns a PCollection of [Neighbours],
// with one for each query, unless there are no points. Among equals the lower row wins, and NaN comes last.
// Squares that are too small or large for a T are equal. Blocks that overlap fail the job.
func Nearest[T Float](s beam.Scope, points beam.PCollection, o NearestOptions[T]) (beam.PCollection, error) {
	return transform(s, "Nearest", func(s beam.Scope) (beam.PCollection, error) {
		if err := checkMatrix("Queries", o.Queries, o.Cols); err != nil {
			return beam.PCollection{}, err
		}
		if o.K < 1 {
			return beam.PCollection{}, fmt.Errorf("%w: K is at least 1, not %d", flow.ErrShape, o.K)
		}
		points, err := withCols(s, points, o.Cols)
		if err != nil {
			return beam.PCollection{}, err
		}
		// The best k of each column cannot be sharded, and a Reduce for each query would search several times slower.
		candidates := beam.ParDo(s, &searchFn[T]{Options: o}, points)
		return beam.ParDo(s, &chooseFn{K: o.K}, beam.GroupByKey(s, candidates)), nil
	})
}

// candidate is ordered by its fields, so no result depends on the order in which candidates come.
type candidate struct {
	SqDist float64
	Index  int64
}

// span holds the positions from First up to End.
type span struct{ First, End int64 }

// finding is the nearest points to one query in one block.
type finding struct {
	Searched span
	// Candidates is a block, since Beam encodes bytes much faster than a slice of structs.
	Candidates Block
}

// searchFn emits a finding for each query.
type searchFn[T Float] struct{ Options NearestOptions[T] }

func (fn *searchFn[T]) ProcessElement(ctx context.Context, b Block, emit func(int, finding)) error {
	squares, rows, err := fn.search(ctx, b)
	if err != nil {
		return b.blame(err)
	}
	queries, firstRow := len(fn.Options.Queries)/fn.Options.Cols, b.First/int64(fn.Options.Cols)
	for query := range queries {
		candidates := make([]candidate, len(rows)/queries)
		for k := range candidates {
			at := query*len(candidates) + k
			candidates[k] = candidate{SqDist: float64(squares[at]), Index: firstRow + int64(rows[at])}
		}
		if len(candidates) > 0 {
			emit(query, finding{span{b.First, b.First + b.Len}, NewBlock(0, candidates)})
		}
	}
	return nil
}

func (fn *searchFn[T]) search(ctx context.Context, b Block) (squares []T, rows []uint32, err error) {
	points, err := load[T](b)
	if err != nil {
		return nil, nil, err
	}
	o := fn.Options
	sqDist, index := ml.Nearest(flow.From(o.Queries).Rows(o.Cols), points.Rows(o.Cols), o.K)
	err = flow.Run(ctx, sqDist.To(&squares), index.To(&rows))
	return squares, rows, err
}

// chooseFn takes the best of a query's candidates.
type chooseFn struct{ K int }

func (fn *chooseFn) ProcessElement(ctx context.Context, query int, next func(*finding) bool) (Neighbours, error) {
	var candidates []candidate
	var searched []span
	for f := (finding{}); next(&f); {
		some, err := Values[candidate](f.Candidates)
		if err != nil {
			return Neighbours{}, err
		}
		candidates, searched = append(candidates, some...), append(searched, f.Searched)
	}
	if err := checkApart(searched); err != nil {
		return Neighbours{}, err
	}
	n := Neighbours{Query: query}
	best, _ := flow.From(candidates).Smallest(fn.K)
	err := best.ForEach(ctx, func(c candidate) error {
		n.SqDist, n.Index = append(n.SqDist, c.SqDist), append(n.Index, c.Index)
		return nil
	})
	return n, err
}

// checkApart refuses blocks that overlap, whose rows would share their indices.
func checkApart(spans []span) error {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.First, b.First) })
	for k := 1; k < len(spans); k++ {
		if spans[k].First < spans[k-1].End {
			return fmt.Errorf("two blocks have the position %d, so an index would stand for two points", spans[k].First)
		}
	}
	return nil
}
