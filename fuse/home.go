package fuse

import (
	"slices"

	"github.com/millrace-go/millrace/fuse/slot"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// home is where a node is stored: word w of element i is at offset + i*stride + w. Those count words or, for
// an element of less than a word, units of its size.
type home struct {
	buffer int
	offset slot.Int
	stride int
	// narrow is the bytes in an element of less than a word, and otherwise 0.
	narrow int
	// asWords says that a Double is read as two words, wherever it lies.
	asWords bool
}

func (p *planner) newBuffer(n slot.Int, width int) home {
	p.plan.Buffers = append(p.plan.Buffers, Buffer{Words: n.Scaled(width), Register: Written})
	p.buffers = append(p.buffers, bufferNotes{width: width})
	return home{buffer: len(p.buffers) - 1, stride: width}
}

// nodeAt returns a node for n elements that tasks write.
func (p *planner) nodeAt(h home, n slot.Int, types []ir.Type) *Node {
	p.graph.made++
	node := &Node{Len: n, Types: types, attributes: attributes{op: opStored}, id: p.graph.made}
	p.homes[node] = h
	return node
}

// homeOf returns where n lies, and plans to put it there if it is not yet stored.
func (p *planner) homeOf(n *Node, why string) home {
	h, known := p.homes[n]
	switch {
	case known:
		return h
	case n.op == opSource:
		h = p.sourceHome(n)
	case n.op == opSink:
		h = p.sinkHome(n)
	case n.op == opPack:
		h = p.packedHome(n)
	case p.rollFinishedBy(n) != nil:
		h = p.roll(p.rollFinishedBy(n), n)
	case p.finishedBy(n) != nil:
		h = p.fold(p.finishedBy(n), n)
	case n.op == opProject && (n.isInMemory() || p.isFinish(n.in[0])):
		h = p.homeOf(n.in[0], why)
		h.offset = h.offset.Plus(slot.Const(ir.Words(n.in[0].Types[:n.first])))
	case n.isLinearView() && n.in[0].isInMemory() && n.colStride.Exceeds(0):
		h = p.homeOf(n.in[0], why)
		h.offset, h.stride = h.offset.Plus(n.offset.Scaled(h.stride)), n.colStride.Fix()*h.stride
	default:
		h = p.materialise(n, why)
	}
	p.homes[n] = h
	return h
}

// sourceHome gives all columns of a register one buffer.
func (p *planner) sourceHome(n *Node) home {
	at := n.column
	if at == (Column{}) {
		at = Column{Stride: 4 * n.width(), Size: 4}
	}
	unit := min(at.Size, 4)
	h := home{offset: slot.Const(at.Offset / unit), stride: at.Stride / unit, narrow: unit % 4}
	var isKnown bool
	if h.buffer, isKnown = p.sources[n.register]; !isKnown {
		h.buffer = p.newBuffer(slot.Zero, h.stride).buffer
		p.plan.Buffers[h.buffer] = Buffer{Words: wordsFor(n.Len, at.Stride), Register: n.register}
		p.sources[n.register] = h.buffer
	}
	return h
}

// materialise plans to write n to a new buffer.
func (p *planner) materialise(n *Node, why string) home {
	h := p.newBuffer(n.Len, n.width())
	if rows := p.rowsAsElements(n); rows != nil {
		p.store(rows, p.allPiecesOf(rows), h.buffer, 4*rows.width(), why)
		return h
	}
	pieces := p.allPiecesOf(n)
	if n.op == opPairs {
		pieces = []piece{wholeOf(n)}
	}
	p.store(n, pieces, h.buffer, 4*h.stride, why)
	return h
}

// rowsAsElements returns, if n is the transpose of a few long rows, the node that has each of its rows
// as an element. That lies in memory as n does, and takes each long row as a line.
func (p *planner) rowsAsElements(n *Node) *Node {
	const mostWords = 7 // from there on a backend transposes whole squares
	if n.op != opView || n.isLinearView() || n.Cols.Exceeds(mostWords/n.width()) {
		return nil
	}
	if !n.rowStride.Is(slot.One) || n.colStride.Less(n.Rows) || !n.Rows.Exceeds(mostWords) {
		return nil
	}
	var columns []*Node
	for col := range n.Cols.Fix() {
		columns = append(columns, p.graph.Slice(n.in[0], n.offset.Plus(n.colStride.Scaled(col)), n.Rows))
	}
	rows := p.graph.Zip(columns...)
	p.cuts.notes[rows] = &nodeNotes{segment: p.cuts.segmentOf(n)}
	return rows
}

// store plans to write the first bytes of each element of n to a buffer.
func (p *planner) store(n *Node, pieces []piece, buffer, bytes int, why string) {
	for _, part := range pieces {
		if p.ctx.Err() != nil {
			break
		}
		t := p.newTask(Store, n, part)
		if t.sink.Words, t.why = n.width(), why; bytes%4 != 0 {
			t.sink.Bytes = bytes
		}
		t.write = Write[slot.Int]{
			Buffer: buffer, Offset: wordsFor(part.start, bytes),
			Row: wordsFor(t.Cols, bytes), Depth: wordsFor(part.len, bytes),
		}
		if t.sink.Bytes > 0 && !fillsWords(part.cols, bytes) {
			t.sink.Span = Joined
		}
		p.add(t, p.draftAlone(t))
	}
}

// packedHome writes the elements as they are computed if it can, and otherwise stores them first.
func (p *planner) packedHome(n *Node) home {
	in := n.in[0]
	pieces := p.piecesOf(in)
	for _, part := range pieces {
		if !fillsWords(part.start, n.bytes) || !fillsWords(part.cols, n.bytes) && !p.canJoin(in, part, n.bytes) {
			in, pieces = p.nodeAt(p.homeOf(in, whyLayout), in.Len, in.Types), []piece{{len: in.Len}}
			break
		}
	}
	h := p.newBuffer(n.Len, 1)
	p.store(in, pieces, h.buffer, n.bytes, "")
	return h
}

func fillsWords(elements slot.Int, bytes int) bool {
	return elements.Scaled(bytes).Mod(slot.Const(4)).Is(slot.Zero)
}

// MaxJoinedInputs is the most inputs of a kernel whose sink is [Joined].
const MaxJoinedInputs = 64

// canJoin reports whether a piece of n suits a Joined sink. A few of its rows must fit any window, and
// its loads must not need transposing.
func (p *planner) canJoin(n *Node, part piece, bytes int) bool {
	const mostCols = 1 << 16
	if !p.limits.Joins || part.cols.Exceeds(mostCols) {
		return false
	}
	t := p.newTask(Store, n, part)
	t.sink.Bytes = bytes
	d := p.draftAlone(t)
	isAcross := func(in input) bool { return in.followsBothAxes() && in.at.row.Less(in.at.col) }
	return 2*len(d.inputs) <= MaxJoinedInputs && !slices.ContainsFunc(d.inputs, isAcross) // a Double may become two
}
