package conformance

import (
	"errors"
	"math"
	"slices"

	"github.com/millrace-go/millrace/flow"
	"github.com/millrace-go/millrace/ml/eml"
)

// treeCols is how many columns random trees read.
const treeCols = 5

// span holds what rounding can make of a value. Trees magnify errors too much for a fixed tolerance.
type span struct{ low, high float64 }

func (v span) widened() span {
	const tolerance = 2e-5
	return span{v.low - tolerance*math.Abs(v.low), v.high + tolerance*math.Abs(v.high)}
}

func (v span) holds(x float64) bool {
	return v.low <= x && x <= v.high || math.IsNaN(v.low) && math.IsNaN(x)
}

// walked is a tree with its twin in plain Go.
type walked struct {
	eml.Tree
	value func(row []float32) span
}

func walkedColumn(j int) walked {
	return walked{eml.Column(j), func(row []float32) span { return span{float64(row[j]), float64(row[j])} }}
}

func walkedNumber(t eml.Tree, x float32) walked {
	return walked{t, func([]float32) span { return span{float64(x), float64(x)} }}
}

func walkedNode(a, b walked) walked {
	exp := func(x float64) float64 { return math.Exp(min(max(x, -50), 50)) }
	log := func(x float64) float64 { return math.Log(min(max(x, 1e-12), 3.4e38)) }
	return walked{eml.Node(a.Tree, b.Tree), func(row []float32) span {
		x, y := a.value(row), b.value(row)
		x, y = span{exp(x.low), exp(x.high)}.widened(), span{log(y.low), log(y.high)}.widened()
		return span{x.low - y.high, x.high - y.low}
	}}
}

// loss gives the mean squared error, which is +Inf if a square is no finite float32.
func (t walked) loss(xs, ys []float32) (mean span) {
	square := func(x float64) float64 { return float64(float32(x) * float32(x)) }
	cols := len(xs) / len(ys)
	for i, y := range widen(ys) {
		v := t.value(xs[i*cols:])
		mean.low += square(max(v.low-y, y-v.high, 0)) / float64(len(ys))
		mean.high += square(max(v.high-y, y-v.low)) / float64(len(ys))
	}
	if math.IsNaN(mean.low) || math.IsInf(mean.low, 1) {
		return span{math.Inf(1), math.Inf(1)}
	}
	return mean.widened()
}

// shapedTree has some inner nodes, of which share says how many of those below the root lie to its left.
func shapedTree(inner int, share func(below int) int, leaf func() walked) walked {
	if inner == 0 {
		return leaf()
	}
	toLeft := share(inner - 1)
	return walkedNode(shapedTree(toLeft, share, leaf), shapedTree(inner-1-toLeft, share, leaf))
}

func (s *suite) randomLeaf() walked {
	switch s.random.IntN(4) {
	case 0:
		return walkedNumber(eml.One(), 1)
	case 1:
		x := s.random.Float32()*3 - 2
		return walkedNumber(eml.Const(x), x)
	}
	return walkedColumn(s.random.IntN(treeCols))
}

func (s *suite) population(size, mostInner int) []walked {
	share := func(below int) int { return s.random.IntN(below + 1) }
	return generate(size, func(int) walked { return shapedTree(s.random.IntN(mostInner+1), share, s.randomLeaf) })
}

func treesOf(population []walked) []eml.Tree {
	return generate(len(population), func(k int) eml.Tree { return population[k].Tree })
}

// scores checks the losses of some trees on x and y, whose elements are xs and ys.
func (s *suite) scores(population []walked, x flow.Rows[float32], y flow.Flow[float32], xs, ys []float32) {
	s.Helper()
	got, err := eml.MSE(s.Context(), treesOf(population), x, y)
	s.check(err)
	s.equal("the number of losses", len(got), len(population))
	for k, t := range population {
		if want := t.loss(xs, ys); !want.holds(got[k]) {
			s.Fatalf("tree %d, %.200v, has the loss %v, want %v", k, t.Tree, got[k], want)
		}
	}
}

func (s *suite) scoresOn(population []walked, xs, ys []float32) {
	s.Helper()
	s.scores(population, s.floats(xs...).Rows(treeCols), s.floats(ys...), xs, ys)
}

func (s *suite) walks(t walked, xs []float32) {
	s.Helper()
	got := collect(s, t.Flow(s.floats(xs...).Rows(treeCols)))
	s.equal("the number of values", len(got), len(xs)/treeCols)
	for i, x := range widen(got) {
		if want := t.value(xs[i*treeCols:]); !want.holds(x) {
			s.Fatalf("%.200v is %v in row %d, want %v", t.Tree, x, i, want)
		}
	}
}

func populations(s *suite) {
	for _, rows := range []int{1, 37, 700, 4099} {
		s.scoresOn(s.population(40, 12), s.uniform(rows*treeCols, -2, 1), s.uniform(rows, 0, 1))
	}
	xs, ys := s.uniform(3*treeCols, -2, 1), s.uniform(3, 0, 1)
	s.scoresOn(s.population(9000, 2), xs, ys) // more than run at once
	s.scoresOn(nil, xs, ys)

	trees, x := treesOf(s.population(3, 3)), s.floats(xs...).Rows(treeCols)
	score := func(x flow.Rows[float32], y flow.Flow[float32], want error) {
		if _, err := eml.MSE(s.Context(), trees, x, y); !errors.Is(err, want) {
			s.Errorf("got the error %v, want %v", err, want)
		}
	}
	score(x, s.floats(1, 2), flow.ErrShape)
	score(x.Take(0), s.floats(), flow.ErrEmpty)
	trees = append(trees, eml.Column(treeCols))
	score(x, s.floats(ys...), flow.ErrIndex)
}

// Each tree reads column 0 in one leaf alone, so a special value there shows that the leaf was reached.
func treeShapes(s *suite) {
	specials := []float32{nan, float32(math.Inf(1)), float32(math.Inf(-1)), 0, 3e38, -3e38, 0.5}
	xs, ys := s.uniform(len(specials)*treeCols, -2, 1), s.uniform(len(specials), 0, 1)
	for i, x := range specials {
		xs[i*treeCols] = x
	}
	shares := []func(int) int{
		func(int) int { return 0 }, func(n int) int { return n }, func(n int) int { return n / 2 },
		func(n int) int { return s.random.IntN(n + 1) },
	}
	var all []walked
	for _, share := range shares {
		for _, inner := range []int{0, 1, 6, eml.MaxNodes / 2} {
			for _, special := range []int{0, s.random.IntN(inner + 1), inner} {
				leaves := generate(inner+1, func(int) int { return 1 + s.random.IntN(treeCols-1) })
				leaves[special] = 0
				all = append(all, shapedTree(inner, share, func() walked {
					defer func() { leaves = leaves[1:] }()
					return walkedColumn(leaves[0])
				}))
				s.walks(all[len(all)-1], xs)
			}
		}
	}
	s.scoresOn(all, xs, ys)
	s.scoresOn(all, xs[treeCols:], ys[1:]) // without NaN
}

func populationsCompileNothing(s *suite) {
	xs, ys := s.uniform(300*treeCols, -2, 1), s.uniform(300, 0, 1)
	run := func(population []walked) {
		s.scoresOn(population, xs, ys)
		s.walks(population[0], xs)
	}
	run(s.population(40, 8))
	ones := slices.Repeat([]walked{walkedNumber(eml.One(), 1)}, 35)
	const sizeClasses = 2 // a GPU has other schedules for the sums of more trees
	for _, allowed := range []int64{sizeClasses, 0} {
		before := s.backend.Stats().KernelsCompiled
		for _, population := range [][]walked{s.population(40, 8), s.population(33, 100), s.population(200, 3), ones} {
			run(population)
		}
		if compiled := s.backend.Stats().KernelsCompiled - before; compiled > allowed {
			s.Errorf("%d kernels were compiled for new trees, and %d are allowed", compiled, allowed)
		}
	}
}

// Much data is cut into blocks, and with few trees or a stream each tree is compiled.
func populationsOnMuchData(s *suite) {
	s.needsTime()
	const rows, cols = 2101, 4096
	population, xs, ys := s.population(6, 6), s.uniform(rows*treeCols, -2, 1), s.uniform(rows, 0, 1)
	wide := flow.Cross[float32](s.count(rows), s.count(cols), "t[x * cols + y % cols]",
		flow.Vars{"t": xs, "cols": treeCols})
	s.scores(population, wide, s.floats(ys...), xs, ys)
	s.scores(population[:1], wide, s.floats(ys...), xs, ys)
	stream := flow.Stream(func(yield func([]float32, error) bool) { yield(xs, nil) }).On(s.backend)
	s.scores(population, stream.Rows(treeCols), s.floats(ys...), xs, ys)
}
