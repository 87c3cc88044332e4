package workload

import (
	"math"
	"math/rand/v2"
	"time"

	"github.com/millrace-go/millrace/ml/eml"
)

// genes are the numbers that a tree grows from, one for each node. Growing has a twin in peers/survey_forms.py.
type genes []int32

const geneRange = 1 << 20

func (g *genes) next() int {
	gene := (*g)[0]
	*g = (*g)[1:]
	return int(gene)
}

// grow makes a tree of any shape. A quarter of its leaves are constants.
func (g *genes) grow(leaves, cols int) *walked {
	gene := g.next()
	switch {
	case leaves > 1:
		onLeft := 1 + gene%(leaves-1)
		left := g.grow(onLeft, cols)
		right := g.grow(leaves-onLeft, cols)
		return &walked{left: left, right: right, built: eml.Node(left.built, right.built)}
	case gene%4 == 0:
		constant := 0.5 + float32(gene)/geneRange
		return &walked{column: -1, constant: float64(constant), built: eml.Const(constant)}
	}
	return &walked{column: gene / 4 % cols, built: eml.Column(gene / 4 % cols)}
}

func (g genes) population(shape Shape) (walks []*walked, trees []eml.Tree) {
	for range shape["trees"] {
		tree := g.grow(shape["leaves"], shape["cols"])
		walks, trees = append(walks, tree), append(trees, tree.built)
	}
	return walks, trees
}

// forest draws a population, with rows for about n nodes in all, and adds the rows, their labels and the genes.
func forest(trees Span) step {
	return func(d *draw) {
		count, leaves := d.choose("trees", trees, trees.High), d.choose("leaves", Span{4, 16}, 16)
		d.sizes["cols"], d.sizes["genes"] = 8, count*(2*leaves-1)
		d.setRows(max(d.sizes["n"]/(count*leaves), 256))
		ranged[float32](0.5, 1.5).table(d)
		unit.perRow(d)
		d.add(ranged[int32](0, geneRange), "genes", "")
		loosely(1e-3)(d)
	}
}

func (r *Run) trees() []eml.Tree {
	return *stateOf(r, func() *[]eml.Tree {
		_, trees := genes(valuesOf[int32](r.data, 2)).population(r.data.shape)
		return &trees
	})
}

// tamed is a loss on a scale on which random trees can be compared, though some overflow a float32.
func tamed(loss float64) float64 { return math.Log(min(loss, 1e30)) }

func scoreTrees(r *Run) error {
	losses, err := eml.MSE(r.ctx, r.trees(), r.matrix(0), r.in(1))
	for k, loss := range losses {
		losses[k] = tamed(loss)
	}
	deliver(r, losses)
	return err
}

// everNew times a population that no call has seen. Growing it is not timed.
func everNew(d *draw) {
	d.Lap = func(r *Run) (float64, error) {
		unseen := make(genes, r.size("genes"))
		for k := range unseen {
			unseen[k] = rand.Int32N(geneRange)
		}
		_, trees := unseen.population(r.data.shape)
		start := time.Now()
		_, err := eml.MSE(r.ctx, trees, r.matrix(0), r.in(1))
		return time.Since(start).Seconds(), err
	}
}

func walkTrees(d Data, _ int) func() Answer {
	walks, _ := genes(valuesOf[int32](d, 2)).population(d.shape)
	return func() Answer {
		losses, rows := make(List[float64], len(walks)), d.shape["rows"]
		for k, tree := range walks {
			for row := range rows {
				losses[k] += tree.squaredMiss(d, row)
			}
			losses[k] = tamed(losses[k] / float64(rows))
		}
		return losses
	}
}

// chainText is a tree whose values stay in range, and far from its clamps.
const chainText = "eml(x0, eml(1.5, eml(x1, eml(x2, 1))))"

var chainRows = steps{columns(3, 16), ranged[float32](0.5, 1).table}

var surveyTrees = []sketch{
	{"new-trees", steps{forest(Span{16, 256}), everNew, besideLoop(walkTrees)}, scoreTrees},
	{"seen-trees", steps{forest(Span{16, 256})}, scoreTrees},
	{"tree-values", append(steps{fromHost}, chainRows...), func(r *Run) error {
		tree, err := eml.Parse(chainText)
		if err != nil {
			return err
		}
		values, err := tree.Eval(r.ctx, r.matrix(0))
		deliver(r, values)
		return err
	}},
	{"tree-flow", chainRows, func(r *Run) error {
		inner := eml.Node(eml.Column(1), eml.Node(eml.Column(2), eml.One()))
		tree, err := eml.Node(eml.Column(0), eml.Node(eml.Const(0), inner)).WithConstants([]float32{1.5})
		if err != nil {
			return err
		}
		return leave(r, tree.Flow(r.matrix(0)))
	}},
}
