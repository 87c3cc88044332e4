package shader

import (
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// Pairs are tiled twice. A workgroup of 16 × 16 threads takes a square of the result, and
// passes its rows and columns through workgroup memory, a block of the depth at a time.
// Each thread keeps the sums of some 4 × 4 squares in registers.

const (
	// minTiled is the fewest rows and columns that are worth a tile.
	minTiled = 16
	side     = 16
	// queueLength is how many candidates for the best k a row takes in one round.
	queueLength = 8
)

// tileShape is the shape of a tiling.
type tileShape struct {
	quads int  // along each side of a thread's sums
	block int  // of the depth
	pad   int  // added to each line in workgroup memory, against bank conflicts
	slots int  // how many of a thread's rows are exchanged at once
	even  bool // the depth is a whole number of blocks
}

func (t tileShape) size() int { return 4 * side * t.quads }

// exchanged is the number of slots for states.
func (t tileShape) exchanged() int { return t.slots * side * (side + t.pad) }

// sinkBytes is the workgroup memory that the sinks need.
func (t tileShape) sinkBytes(k *fuse.Kernel) int {
	if k.Sinks[0].Kind == fuse.Best {
		return ((queueLength+1)*bestBytes(k)+4)*t.size() + 32
	}
	return widestState(k).bytes() * t.exchanged()
}

// tileBytes is all the workgroup memory of a tiling. After matrix units it holds what they have left open.
func (p *planner) tileBytes(t tileShape) int {
	const buffers, quad = 2, 4
	bytes := termBytes(p.Kernel)*buffers*t.block*(side*t.quads+t.pad)*quad + t.sinkBytes(p.Kernel)
	if p.suitsMatrices() {
		bytes += vectorBytes * (t.size() + 1)
	}
	return bytes
}

// chooseTiles returns the largest tiling that suits the kernel and fits the device.
func (p *planner) chooseTiles() (t tileShape, ok bool) {
	const lightTerm, lightBody, heavyTerm, heavyBody, deep = 6, 48, 200, 300, 32
	narrowest := min(p.w.AllRows, p.w.RowCols)
	isHeavy := p.Turns > 0 || p.TermCost > heavyTerm || p.Cost > heavyBody
	if p.Term == nil || narrowest < minTiled || isHeavy || len(p.Term.Results) > 4 {
		return t, false
	}
	quads, block := 2, 16
	isWide := len(p.Term.Results) > 1 || resultType(p.Term, 0) == ir.Double
	if tiledTermCost(p.Kernel) > lightTerm || p.Cost > lightBody || isWide || narrowest <= 4*side {
		quads = 1
	}
	if p.w.DepthLeaf < deep {
		block = 8
	}
	for ; quads > 0; quads-- {
		for slots := 4 * quads; slots > 0; slots /= 2 {
			for _, t := range []tileShape{{block: block, pad: 1}, {block: 8, pad: 1}, {block: 8}} {
				t.quads, t.slots, t.even = quads, slots, p.w.Depth%t.block == 0
				if p.tileBytes(t) <= p.WorkgroupBytes {
					return t, true
				}
			}
		}
	}
	return t, false
}

// pairLeaf gives a large GPU a few workgroups for each of its processors.
func (d Device) pairLeaf(s fuse.Shape) int {
	const tile = 8 * side
	groups := 2048
	longest := threads * maxPerThread / 8 // which bounds the chain of a thread's merges
	if s.Sink == fuse.Best {
		longest, groups = 1<<20, 512 // each leaf has to fill its heaps anew
	}
	if d.Software || s.Turns > 0 {
		longest = tile * floorPow2(min(safeTurns/(s.Turns+s.Depth+2000), 8))
	}
	return max(min(ceilPow2(s.Cols*ceilDiv(s.Rows, tile)/groups), longest), tile, ceilPow2(2*s.Items))
}

func (p *planner) planTiles() bool {
	t, ok := p.chooseTiles()
	if ok {
		p.launchTiles(p.tileLaunch(tiling, t))
	}
	return ok
}

// tileLaunch gives a workgroup to each piece: the tiles of some rows in a leaf, for one part of the depth.
func (p *planner) tileLaunch(s schedule, t tileShape) launch {
	span := p.w.Leaf
	if p.Kind() == fuse.Store {
		span = t.size()
	}
	down, across := ceilDiv(p.w.Rows, t.size()), ceilDiv(p.w.Cols, span)
	v := variant{tileShape: t}
	if p.Kind() == fuse.Best {
		v.bestWords = p.Sinks[0].Words
	}
	p.run = usualRun
	return launch{
		schedule: s,
		variant:  v,
		groups:   down * across * p.depthParts(),
		args:     args{piecesDown: down, piecesAcross: across, span: span},
	}
}

func (p *planner) launchTiles(l launch) *Dispatch {
	d := p.launchKernel(l, p.w.Outputs...)
	p.loadTermVectors(d)
	return d
}

func (p *planner) loadTermVectors(d *Dispatch) {
	for _, k := range termLoads(p.Kernel) {
		if k < 64 && p.Units[p.Inputs[k].From] == 4 && p.fitsVectors(k) {
			d.Program.vectorLoads |= 1 << k
		}
	}
}

// fitsVectors reports whether a load of words by the term is made of whole, aligned vectors along one of its axes.
func (p *planner) fitsVectors(k int) bool {
	in, a := p.Inputs[k], p.w.Accesses[k]
	_, start := p.bind(p.w.Views[in.From])
	class, stride, length := in.Row, a.Row, p.w.Rows
	if in.Col != fuse.Still {
		class, stride, length = in.Col, a.Col, p.w.Cols
	}
	if in.Depth == fuse.Unit {
		class, length = in.Depth, p.w.Depth
	} else {
		stride = a.Depth
	}
	return class == fuse.Unit && (start+int(a.Offset))%4 == 0 && stride%4 == 0 && length%4 == 0
}
