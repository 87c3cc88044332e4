package cpu

import (
	"slices"

	"github.com/millrace-go/millrace/backend/cpu/internal/tile"
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// contraction is a Term that multiplies two sides, or squares their difference.
type contraction struct {
	// sides holds that which moves along each axis.
	sides [2]side
	// sumBlock is nil unless the Term is just that, with no factor. Registers then hold its sums.
	sumBlock tile.PairKernel
}

// side is an operand of a contraction. It has a line of values along the depth for each row, or for each column.
type side struct {
	value *ir.Func
	role  role
	load  int // the input that it is, or -1 if it has to be computed
	// isDeep says that the values of a line are adjacent in some memory that it reads.
	isDeep bool
}

// contractionOf returns nil if the kernel has none.
func contractionOf(k *kernel) *contraction {
	if k.Contraction == nil {
		return nil
	}
	left, right := k.Contraction.Left.Value, k.Contraction.Right.Value
	c := &contraction{sides: [2]side{alongRows: k.side(left, leftSide), alongCols: k.side(right, rightSide)}}

	if k.multipliesBytes() {
		c.sumBlock = k.isa.IntegerProducts()
		return c
	}

	var b ir.Builder
	copyOf := func(f *ir.Func) ir.Ref { return b.Copy(f, f.Results, ir.Env{})[0] }
	term, x, y := copyOf(k.Term), copyOf(c.sides[alongRows].value), copyOf(c.sides[alongCols].value)
	square := func(r ir.Ref) ir.Ref { return b.Op(ir.FMul, r, r) }
	switch kernels := k.isa.PairKernels(b.Node(term).Type); term {
	case b.Op(ir.FMul, x, y), b.Op(ir.FMul, y, x):
		c.sumBlock = kernels.Products
	case square(b.Op(ir.FSub, x, y)), square(b.Op(ir.FSub, y, x)):
		c.sumBlock = kernels.Differences
	}
	return c
}

func (k *kernel) side(value *ir.Func, r role) side {
	s := side{value: value, role: r, load: -1}
	if n := &value.Nodes[value.Results[0]]; n.Op == ir.Input && k.Inputs[n.Imm].Kind == fuse.Load {
		s.load = int(n.Imm)
	}
	s.isDeep = slices.ContainsFunc(value.Nodes, func(n ir.Node) bool {
		return n.Op == ir.Input && k.Inputs[n.Imm].Depth == fuse.Unit
	})
	return s
}

// scatter is how many times as long it takes to fetch the values of a pair as if they were adjacent.
func (c *contraction) scatter() int {
	if c.sides[alongRows].isDeep && c.sides[alongCols].isDeep {
		return 1
	}
	return 8
}

// unflushed is a job whose machines take subnormals as they are, like the routines.
type unflushed struct{ *job }

func (unflushed) ExpectsNoSubnormals() bool { return true }
func (unflushed) MetSubnormal()             {}

// termJob is for machines that compute a Term or a part of it, so that all of them agree.
func (j *job) termJob() tile.Job {
	if j.hasBlocks() {
		return unflushed{j}
	}
	return j
}

func (k *kernel) multipliesBytes() bool {
	return k.Contraction != nil && k.Contraction.Kind == fuse.ByteProduct
}

func (k *kernel) hasBlocks() bool { return k.contraction != nil && k.contraction.sumBlock != nil }
