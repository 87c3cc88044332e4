package cpu

import (
	"math"
	"slices"

	"github.com/millrace-go/millrace/backend/cpu/internal/tile"
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// storesFlat is for rows that would waste much of their last tile. It costs staging, which longer
// ones repay only by being written past the caches.
func (j *job) storesFlat() bool {
	tiles := 2
	if j.streams() {
		tiles = 8
	}
	hasGaps := func(item storedItem) bool { return 4*j.Outputs[item.sink].Row != j.Cols*item.Bytes }
	isRagged := j.Cols < tiles*j.lanes && j.Cols%j.lanes != 0
	fits := j.Rows > 1 && product(j.Rows, j.Cols) < math.MaxInt32
	return isRagged && fits && j.mayFlatten(alongCols) && !slices.ContainsFunc(j.stored, hasGaps)
}

func (j *job) storeFlat() {
	points, perTask, r := j.Rows*j.Cols, j.taskPoints(), values
	if j.streams() {
		r = streamedValues
	}
	j.parallel(ceilDiv(points, perTask), func(w *worker, task int) {
		s, first := w.sweeper(r, flattened), task*perTask
		for left := min(perTask, points-first); left > 0; {
			n := min(w.stintPoints(), s.mostTiles*w.lanes, left)
			if n > w.lanes {
				n -= n % w.lanes
			}
			s.storeStint(first, n)
			first, left = first+n, left-n
		}
	})
}

// storeStint stores whole tiles, or less than one.
func (s *sweeper) storeStint(first, points int) {
	w := s.w
	st := w.stintAt(alongCols, first, points)
	itemsOf := func(item *storedItem) []byte { return bytesOf(w.Outputs[item.sink].View)[first*item.Bytes:] }
	for k := range w.stored {
		item := &w.stored[k]
		items, tileBytes := itemsOf(item), w.lanes*item.Bytes
		if points < w.lanes {
			items = tile.As[byte](staged(&s.targets[item.First].stage, tileBytes/4))
		}
		s.SetOutput(item.First, items, tileBytes, st.tiles)
	}
	s.spreadHoisted(&st)
	s.runStint(&st)
	for k := 0; k < len(w.stored) && points < w.lanes; k++ {
		item := &w.stored[k]
		copy(itemsOf(item)[:points*item.Bytes], tile.As[byte](s.targets[item.First].stage))
	}
}

// hoistedBody is a body without the slow operations that depend on the row alone, such as that for one over a
// deviation. The machine finds those by itself where a tile lies within a row.
type hoistedBody struct {
	// ofRow gives the parameters of rest. It is nil if there are none.
	ofRow, rest *ir.Func
}

// slowOps cannot be fused with what follows, so moving them changes no bit.
var slowOps = []ir.Op{ir.FDiv, ir.FSqrt, ir.Exp2, ir.Log2}

func (k *kernel) hoist() hoistedBody {
	var ofRow, rest ir.Builder
	var hoisted []ir.Ref
	f := *k.Body
	f.Nodes = slices.Clone(f.Nodes)
	moves := make([]struct{ withRow, withCol bool }, len(f.Nodes))
	for r, n := range k.Body.Nodes {
		own := &moves[r]
		if n.Op == ir.Input {
			own.withRow, own.withCol = k.Inputs[n.Imm].Row != fuse.Still, k.Inputs[n.Imm].Col != fuse.Still
		}
		k.Body.Uses(ir.Ref(r), func(used ir.Ref) {
			own.withRow, own.withCol = own.withRow || moves[used].withRow, own.withCol || moves[used].withCol
		})
		if own.withRow && !own.withCol && slices.Contains(slowOps, n.Op) {
			f.Nodes[r] = ir.Node{Op: ir.Param, Type: n.Type, Imm: uint64(len(hoisted))}
			hoisted = append(hoisted, ir.Ref(r))
		}
	}
	if hoisted == nil {
		return hoistedBody{rest: k.Body}
	}
	return hoistedBody{
		ofRow: ofRow.Func(ofRow.Copy(k.Body, hoisted, ir.Env{})...),
		rest:  rest.Func(rest.Copy(&f, f.Results, ir.Env{})...),
	}
}

// spreadHoisted sets the program's own parameters, if it has any.
func (s *sweeper) spreadHoisted(st *stint) {
	w := s.w
	if w.hoisted().ofRow == nil {
		return
	}
	ofRow := w.sweeper(hoisting, alongRows)
	tiles := ceilDiv(st.lines, w.lanes)
	found, size := w.scratch(ofRow.Outputs()*tiles*w.tileWords), tiles*w.tileWords
	for t := range tiles {
		for k := range ofRow.Outputs() {
			ofRow.SetOutput(k, tile.As[byte](found[k*size+t*w.tileWords:]), 0, 1)
		}
		sw := sweep{origin: st.origin(), laneStep: nextRow, lanes: min(w.lanes, st.lines-t*w.lanes), tiles: 1}
		sw.origin.row += t * w.lanes
		ofRow.runOnce(&sw, 0, 1)
	}
	for _, fact := range s.facts {
		s.spreadFact(fact, found[fact*size:], w.laneWords, st)
	}
}
