package shader

import (
	"encoding/binary"

	"github.com/millrace-go/millrace/fuse"
)

// Program is the code of a dispatch. On one device it depends on nothing but its fields.
type Program struct {
	device   Device
	kernel   *fuse.Kernel // nil for a program that serves all kernels
	schedule schedule
	variant
	// user, if not nil, takes the place of all but the device.
	user *userProgram
}

type schedule uint8

const (
	storing schedule = iota
	transposing
	mapping
	folding
	staging
	scanning
	rolling
	totallingBlocks
	marking
	compacting
	sieving
	tallyingLocally
	dealing
	tallyingBuckets
	tallyingGlobally
	namingSections
	findingSections
	summingShares
	summingSections
	heaping
	selecting
	tiling
	sweeping
	summing
	splitting
	packingBytes
	multiplying
	sampling
	halving
	scoring
	picking
	tilingOpen
	packingTrial
	multiplyingTrial
	clearing
	readingTrail
	writingTrail
	summingBlocks
	scanningBlocks
	countingDigits
	startingRuns
	scatteringDigits
	gatheringHighs
	sortingRuns
	mergingRuns
	unpacking
	stamping
)

var schedules = [...]struct {
	name  string
	write func(*writer)
}{
	storing:          {"storing", (*writer).store},
	transposing:      {"transposing", (*writer).transpose},
	mapping:          {"mapping", (*writer).mapLine},
	folding:          {"folding", (*writer).fold},
	staging:          {"staging", (*writer).stages},
	scanning:         {"scanning", (*writer).scan},
	rolling:          {"rolling", (*writer).roll},
	totallingBlocks:  {"totalling blocks", (*writer).totalBlocks},
	marking:          {"marking", (*writer).mark},
	compacting:       {"compacting", (*writer).compact},
	sieving:          {"sieving", (*writer).sieve},
	tallyingLocally:  {"tallying locally", (*writer).tallyLocally},
	dealing:          {"dealing", (*writer).deal},
	tallyingBuckets:  {"tallying buckets", (*writer).tallyBuckets},
	tallyingGlobally: {"tallying globally", (*writer).tallyGlobally},
	namingSections:   {"naming sections", (*writer).nameSections},
	findingSections:  {"finding sections", fixed("find_sections")},
	summingShares:    {"summing shares", (*writer).sumShares},
	summingSections:  {"summing sections", (*writer).sumSections},
	heaping:          {"heaping", (*writer).heap},
	selecting:        {"selecting", (*writer).selectBest},
	tiling:           {"tiling", (*writer).tiles},
	sweeping:         {"sweeping", (*writer).sweep},
	summing:          {"summing pairs", (*writer).tiles},
	splitting:        {"splitting for matrix units", (*writer).split},
	packingBytes:     {"packing bytes for matrix units", (*writer).packBytes},
	multiplying:      {"multiplying on matrix units", (*writer).product},
	sampling:         {"sampling for matrix units", (*writer).sample},
	halving:          {"halving for matrix units", (*writer).halve},
	scoring:          {"scoring on matrix units", (*writer).score},
	picking:          {"picking after matrix units", (*writer).pick},
	tilingOpen:       {"tiling what matrix units leave open", (*writer).tiles},
	packingTrial:     {"packing for matrix units on trial", trial("trial_pack")},
	multiplyingTrial: {"multiplying on matrix units on trial", trial("trial_multiply")},
	clearing:         {"clearing", fixed("clear")},
	readingTrail:     {"reading a trail", fixed("ledger", "read_trail")},
	writingTrail:     {"writing a trail", fixed("ledger", "write_trail")},
	summingBlocks:    {"summing blocks", fixed("block_scan", "sum_blocks")},
	scanningBlocks:   {"scanning blocks", fixed("block_scan", "scan_blocks")},
	countingDigits:   {"counting digits", fixed("layouts", "digits", "count_digits")},
	startingRuns:     {"starting runs", fixed("digits", "block_scan", "start_of_run", "start_runs")},
	scatteringDigits: {"scattering digits", fixed("layouts", "digits", "block_scan", "start_of_run", "scatter_digits")},
	gatheringHighs:   {"gathering high words", fixed("gather_highs")},
	sortingRuns:      {"sorting runs", fixed("order", "network", "write_item", "sort_runs")},
	mergingRuns:      {"merging runs", fixed("order", "write_item", "merge_runs")},
	unpacking:        {"unpacking", (*writer).unpackTables},
	stamping:         {"stamping", fixed("stamp")},
}

// Schedules names the ways in which programs are written. Each program starts with a comment that names its own.
func Schedules() (names []string) {
	for _, s := range schedules {
		names = append(names, s.name)
	}
	return names
}

// variant is what a schedule fixes when it is compiled. Each sets the fields that it reads.
type variant struct {
	// doublings and halvings make a workgroup larger or smaller than usual.
	doublings, halvings int
	// A thread takes a run of so many columns at a time, in a band of so many rows.
	run, band int
	// vectorLoads and vectorStores have a bit for each input and each sink that is moved in vectors.
	vectorLoads, vectorStores uint64
	// isLarge says that the domain repays a loop that is written out, which takes longer to compile.
	isLarge bool
	// hasLines says that threads are spread over several rows, or parts of the depth.
	hasLines bool
	// Rows have been joined if wrappingInputs has a bit for some input. A run straddles them if it can lie in several.
	wrappingInputs uint64
	straddlesRows  bool
	// hasLedger says that a leaf finds the totals of earlier ones by itself.
	hasLedger bool

	chain      int // the most elements or states that a fold adds one after another
	rounds     int // in a map, or in the leaf of a scan or a compaction
	sweptDepth int
	holding    holding
	tileShape  tileShape
	rollShape  rollShape
	// readsSums says that those of the Term have been stored.
	readsSums bool

	// One side of a contraction is packed, with each value as so many halves.
	packsRows  bool
	pieces     int
	scoreShape scoreShape

	// patchLoads has a bit for each input that is read into a patch of so many points.
	patchLoads  uint64
	patchPoints int

	tallyKind  tallyKind
	tallyPhase int
	tableWords int // in workgroup memory

	// An item of a Best or of a sort by comparing has bestWords, and a workgroup holds up to bestRoom of them.
	bestWords, bestRoom int
	// Such a sort puts an item's column in columnWord, and writes the words that have a bit in writtenWords.
	columnWord, writtenWords int

	digitBits, keysPerThread int // of a sort
	from, to                 layout
	// hasStarts says that the counts of its blocks have become the starts of their runs.
	hasStarts bool
}

func (v *variant) groupSize() int { return threads << v.doublings >> v.halvings }

// AppendKey appends what tells the programs of one device apart.
func (p *Program) AppendKey(key []byte) []byte {
	if p.user != nil {
		return p.user.appendKey(append(key, byte(len(schedules))))
	}
	shape, scores := &p.tileShape, &p.scoreShape
	for _, number := range [...]int{
		int(p.schedule), p.doublings, p.halvings, int(p.vectorLoads), int(p.vectorStores),
		bit(p.isLarge), bit(p.hasLines), bit(p.hasLedger), p.run, p.band, p.chain, p.rounds, p.sweptDepth,
		int(p.wrappingInputs), bit(p.straddlesRows),
		shape.threads, shape.rows.threads, shape.rows.quads, shape.cols.threads, shape.cols.quads,
		shape.slices, shape.block, shape.pad, shape.passed, bit(shape.even), bit(shape.hasWholeTiles), bit(p.readsSums),
		bit(p.packsRows), p.pieces, scores.down, scores.across, scores.slots, scores.kept, bit(scores.holdsRows),
		p.holding.teamShift, p.holding.runs,
		p.rollShape.rest, bit(p.rollShape.ofStates), bit(p.rollShape.isWide), int(p.patchLoads), p.patchPoints,
		int(p.tallyKind), p.tallyPhase, p.tableWords, p.bestWords, p.bestRoom, p.columnWord, p.writtenWords,
		p.digitBits, p.keysPerThread, bit(p.hasStarts), int(p.from), int(p.to),
	} {
		key = binary.AppendUvarint(key, uint64(number))
	}
	if p.kernel != nil {
		key = append(key, p.kernel.Key...)
	}
	return key
}

func bit(isSet bool) int {
	if isSet {
		return 1
	}
	return 0
}

// Source generates the WGSL, which takes time.
func (p *Program) Source() string {
	if p.user != nil {
		return p.user.shader.WGSL(p.user.frame)
	}
	w := &writer{Program: p, Kernel: p.kernel}
	schedules[p.schedule].write(w)
	head := "// " + schedules[p.schedule].name + "\n"
	if w.usesLanes {
		head += "enable subgroups;\n"
	}
	if w.usesHalves || w.usesMatrices {
		head += "enable f16;\n"
	}
	if w.usesMatrices {
		head += "enable cooperative_matrices;\n"
	}
	return head + w.text.String()
}
