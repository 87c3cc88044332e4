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
}

type schedule uint8

const (
	storing schedule = iota
	folding
	scanning
	marking
	compacting
	tallyingLocally
	tallyingGlobally
	heaping
	selecting
	tiling
	sweeping
	clearing
	summingBlocks
	scanningBlocks
	countingDigits
	scatteringDigits
	ranking
	unpacking
	stamping
)

var writers = [...]func(*writer){
	storing:          (*writer).store,
	folding:          (*writer).fold,
	scanning:         (*writer).scan,
	marking:          (*writer).mark,
	compacting:       (*writer).compact,
	tallyingLocally:  (*writer).tallyLocally,
	tallyingGlobally: (*writer).tallyGlobally,
	heaping:          (*writer).heap,
	selecting:        (*writer).selectBest,
	tiling:           (*writer).tiles,
	sweeping:         (*writer).sweep,
	clearing:         fixed("clear"),
	summingBlocks:    fixed("block_scan", "sum_blocks"),
	scanningBlocks:   fixed("block_scan", "scan_blocks"),
	countingDigits:   fixed("count_digits"),
	scatteringDigits: fixed("block_scan", "scatter_digits"),
	ranking:          fixed("rank"),
	unpacking:        fixed("tally", "unpack_tables"),
	stamping:         fixed("stamp"),
}

// variant is what a schedule fixes when it is compiled. Each sets the fields that it reads.
type variant struct {
	// doublings makes a workgroup larger than usual.
	doublings int
	// vectorLoads and vectorStores have a bit for each input and each sink that is moved four words at a time.
	vectorLoads, vectorStores uint64
	// isLarge says that the domain repays a loop that is written out, which takes longer to compile.
	isLarge bool
	// hasLines says that threads are spread over several rows, or parts of the depth.
	hasLines bool

	leavesPerGroup int // of a scan
	sweptDepth     int
	tileShape      tileShape

	tallyKind  tallyKind
	tallyPhase int
	tableWords int // in workgroup memory

	keysPerThread                       int // of a sort
	readsOrder, writesKeys, writesOrder bool
}

func (v *variant) groupSize() int { return threads << v.doublings }

// AppendKey appends what tells the programs of one device apart.
func (p *Program) AppendKey(key []byte) []byte {
	shape := &p.tileShape
	for _, number := range [...]int{
		int(p.schedule), p.doublings, int(p.vectorLoads), int(p.vectorStores), bit(p.isLarge), bit(p.hasLines),
		p.leavesPerGroup, p.sweptDepth, shape.quads, shape.block, shape.pad, shape.slots, bit(shape.even),
		int(p.tallyKind), p.tallyPhase, p.tableWords,
		p.keysPerThread, bit(p.readsOrder), bit(p.writesKeys), bit(p.writesOrder),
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
	w := &writer{Program: p, Kernel: p.kernel}
	writers[p.schedule](w)
	return w.text.String()
}
