package cpu

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/millrace-go/millrace/backend/cpu/internal/tile"
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// kernel holds the programs of a kernel, each compiled when a schedule first needs it.
type kernel struct {
	*fuse.Kernel
	isa      *tile.ISA
	schedule func(*job)
	// A tile has tileWords, which are lanes of laneWords each: two if the kernel has Doubles, and otherwise one.
	tileWords, lanes, laneWords int

	folds, commutes, rounds bool
	onlyFolds               bool
	// hasMetSubnormal says that a job has had to be done again for one.
	hasMetSubnormal atomic.Bool
	sharesKeys      bool // of a Tally that lies across
	across          bool // see [fuse.Kernel.IsAcross]
	transposes      bool // it only stores, and some load is contiguous along the rows alone
	isLarge         bool // see [largeKernel]
	// pads says that the spare lanes of a short tile must repeat a real one, lest they raise a fault or loop on.
	pads bool
	// steps says that some accumulator has no Updates, and stepsRound that such a one rounds.
	steps, stepsRound bool
	// updates holds the Updates of each sink that has them.
	updates [][]fuse.Update
	// state lists the values of the states of all accumulators. Those of a sink start at stateAt.
	state   []stateValue
	stateAt []int
	// identity is that of all those states, as it lies in memory.
	identity []uint32
	// updated lists those that fold by an Update.
	updated []stateValue
	// stored lists what the sinks without an accumulator are given for each point.
	stored []storedItem
	// keyedWords is for a Tally or a Combine: see [kernel.wordsOfKeyed].
	keyedWords  []int
	contraction *contraction
	// body is what runs on the sums of a Term with one result, or nil if just those are stored.
	body     *kernel
	weighted []weightedSum
	// readingCount is 0 unless all sinks can do with readings. It leaves out rare ones.
	readingCount int
	readings     func() *readings
	hoisted      func() hoistedBody
	changes      func() *ir.Func
	// asks says that its programs ask for the memory of the next block.
	asks bool

	programs [roles][axes]func() *tile.Program
	// rollPrograms holds a func() *tile.Program for each rollProgram.
	rollPrograms sync.Map
	stages       []*kernel // of a kernel that has them, and then no programs
	// fetcher is the stage that has the most time to fetch the next block.
	fetcher int
	idle    sync.Pool // of *worker
}

// stateValue is a value of an accumulator's state.
type stateValue struct {
	sink, output int // of the programs that step it
	word, words  int // its place in the state, as that lies in memory
	identity     tile.Pair
}

// storedItem is some results of the body that a program writes together.
type storedItem struct {
	tile.Item
	sink    int
	results []int
}

// axis is the way in which the lanes of a tile lie.
type axis uint8

const (
	alongCols axis = iota
	alongRows
	// banded lanes lie along the columns within a vector, and the vectors along the rows. In merging, they are picked.
	banded
	// scattered lanes lie anywhere. Each input that is not fixed comes as a tile.
	scattered
	// flattened lanes run on from row to row. One more parameter, before the program's own, says which count.
	flattened
	axes
)

// role is the purpose of a program. Its parameters are the kernel's inputs, a ramp for
// each Index among them, and then its own. If the body can fail, its last output folds the faults.
type role uint8

const (
	// values writes the Values of all sinks, and streamedValues does so past the caches.
	values role = iota
	streamedValues
	// stepping writes the values of Store sinks and steps a tile of states, its own parameters.
	// The last parameter of steppingTail says which lanes count.
	stepping
	steppingTail
	// gathering is stepping, but for sinks with Updates it folds all lanes into one. The last
	// parameter says which lanes count, in gatheringTail and where stepping is scattered.
	gathering
	gatheringTail
	// peaking folds the values of a sink that Seeks. locating folds the Words of those that equal its last parameter.
	peaking
	locating
	// starting writes the states that have seen one element.
	starting
	// prefixing writes the running results of a Scan that has Updates, and streamedPrefixing does so past the caches.
	prefixing
	streamedPrefixing
	// compressing appends the values of Compact sinks.
	compressing
	// screening halts where a point would change a state, whose values are its own parameters. advancing writes
	// the state that each point would make of that.
	screening
	advancing
	// hoisting writes what flattened values take as their own parameters: see [hoistedBody].
	hoisting
	// merging writes the merge of two tiles of states, and packing the items of a Scan from a tile of its states.
	merging
	packing
	// summing adds the terms to tiles of sums.
	summing
	// leftSide and rightSide write those of a contraction.
	leftSide
	rightSide
	// There is a role from each of the next three on for each turn of the readings. Their own parameters are the
	// facts, and for readingTail then which lanes count.
	reading
	readingTail = reading + readingTurns
	concluding  = readingTail + readingTurns
	roles       = concluding + readingTurns
)

const readingTurns = fuse.MaxReadings + 1

// raisesFaults reports whether the last output folds those of the body, if that has any.
func (r role) raisesFaults() bool { return r < hoisting || reading <= r && r < concluding }

func newKernel(isa *tile.ISA, source *fuse.Kernel) *kernel {
	k := &kernel{Kernel: source, isa: isa, tileWords: isa.TileWords, laneWords: 1, commutes: true}
	k.schedule = scheduleFor(k)
	if source.Stages != nil {
		k.addStages()
		return k
	}
	if slices.ContainsFunc(funcsOf(source), (*ir.Func).HasDoubles) {
		k.laneWords = 2
	}
	k.lanes = k.tileWords / k.laneWords
	k.across, k.pads = k.IsAcross(), k.Faults || k.Turns > 0
	k.transposes = k.Kind() == fuse.Store && k.Term == nil && slices.ContainsFunc(k.Inputs, func(in fuse.Input) bool {
		return in.Kind == fuse.Load && in.Row == fuse.Unit && in.Col == fuse.Strided
	})
	k.isLarge = nodesOf(source) >= largeKernel
	outputs := 0
	for n := range k.Sinks {
		outputs += k.addSink(n, outputs)
	}
	k.keyedWords = k.wordsOfKeyed()
	k.onlyFolds = !slices.ContainsFunc(k.Sinks, func(s fuse.Sink) bool { return s.Kind != fuse.Fold })
	k.sharesKeys = k.Kind() == fuse.Tally && k.across && source.RowsShareKeys()
	k.contraction, k.weighted = contractionOf(k), k.weightedSums()
	if k.Term != nil && len(k.Term.Results) == 1 && !k.storesSums() {
		k.body = newKernel(isa, source.BodyAlone(k.laneWords))
	}
	k.readingCount, k.readings = k.countReadings(), sync.OnceValue(k.joinReadings)
	k.changes = sync.OnceValue(k.findChanges)
	k.hoisted = sync.OnceValue(k.hoist)
	for r := range roles {
		for a := range axes {
			k.programs[r][a] = sync.OnceValue(func() *tile.Program { return tile.Compile(isa, k.specify(r, a)) })
		}
	}
	return k
}

// addSink notes what the schedules need of sink n, and returns how many outputs it has from the first on.
func (k *kernel) addSink(n, first int) (outputs int) {
	k.stateAt, k.updates = append(k.stateAt, len(k.state)), append(k.updates, nil)
	sink := &k.Sinks[n]
	if sink.Acc != nil {
		k.addAccumulator(n, first)
		return len(sink.Acc.Identity)
	}
	types := k.Body.ResultTypes()
	for _, results := range itemsOf(sink, n == 0) {
		item := tile.Item{First: first + outputs, Outputs: len(results)}
		for _, r := range results {
			item.Bytes += 4 * types[r].Words()
		}
		item.Bytes = cmp.Or(sink.Bytes, item.Bytes)
		k.stored = append(k.stored, storedItem{Item: item, sink: n, results: results})
		outputs += len(results)
	}
	return outputs
}

// itemsOf groups the Values of a sink. What is compared as a uint64 gets its low word first.
func itemsOf(sink *fuse.Sink, isFirst bool) [][]int {
	backward := slices.Clone(sink.Values)
	slices.Reverse(backward)
	switch sink.Kind {
	case fuse.Store:
		return [][]int{sink.Values}
	case fuse.Sort:
		return [][]int{backward}
	case fuse.Best:
		return [][]int{backward[1:], backward[:1]}
	case fuse.Tally:
		if !isFirst { // whose keys all share
			return slices.Collect(slices.Chunk(sink.Values[1:], 1))
		}
	}
	return slices.Collect(slices.Chunk(sink.Values, 1))
}

func (k *kernel) addAccumulator(n, first int) {
	acc, types := k.Sinks[n].Acc, k.Sinks[n].Acc.State()
	k.folds = k.folds || k.Sinks[n].Kind == fuse.Fold
	k.commutes, k.rounds = k.commutes && acc.Commutes, k.rounds || acc.Rounds
	k.identity = ir.AppendWords(k.identity, types, acc.Identity)
	for v, t := range types {
		k.state = append(k.state, stateValue{
			sink: n, output: first + v, word: ir.Words(types[:v]), words: t.Words(),
			identity: tile.PairOf(acc.Identity[v], t.Words()),
		})
	}
	// Integers that round could overflow in a whole leaf.
	if acc.Commutes && (!acc.Rounds || slices.ContainsFunc(types, ir.Type.IsFloat)) {
		k.updates[n] = fuse.UpdatesOf(acc.Step)
	}
	if k.updates[n] == nil {
		k.steps, k.stepsRound = true, k.stepsRound || acc.Rounds
	} else {
		k.updated = append(k.updated, k.state[k.stateAt[n]:]...)
	}
}

// isFixed reports whether an input is the same at all points.
func isFixed(in *fuse.Input) bool {
	return in.Kind != fuse.TermSum && in.Row == fuse.Still && in.Col == fuse.Still && in.Depth == fuse.Still
}

// along returns how an input moves from lane to lane.
func (k *kernel) along(in *fuse.Input, a axis) fuse.Stride {
	within := in.Col
	if a == alongRows || a == flattened && k.across {
		within = in.Row
	}
	switch {
	case isFixed(in):
	case a == banded:
		return fuse.Strided
	case a == flattened && within == fuse.Still:
		return fuse.Unit // once it is spread
	}
	return within
}
