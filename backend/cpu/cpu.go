// Package cpu runs flows on the vector units of all cores, without cgo.
//
// It is the backend of every flow that names none. It picks AVX-512, AVX2 or NEON
// at start, and falls back to plain Go on other processors and under the purego
// build tag. The bits of a result do not depend on the number of workers.
package cpu

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/bits"
	"os"
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/backend/cpu/internal/tile"
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/internal/cache"
)

// Options configures a backend. The zero value is right for most programs.
type Options struct {
	// Workers is the most threads in one run. With 0 it is GOMAXPROCS.
	Workers int
	// ISA is one of [ISAs]. If it is empty, the environment variable MILLRACE_CPU_ISA
	// or else the processor decides. With another name every run gives an error.
	ISA string
}

// ISAs returns the instruction sets that this processor has, the best first. The last is "go".
func ISAs() (names []string) {
	for _, isa := range tile.ISAs() {
		names = append(names, isa.Name)
	}
	return names
}

// Backend runs kernels on the CPU. It holds no resources but memory, and is safe for concurrent use.
type Backend struct {
	isa     *tile.ISA
	workers int
	err     error
	limits  backend.Limits
	kernels *cache.Cache[*kernel]

	compiled, run, held, peak atomic.Int64
	// scored counts the points that searches have scored in each way.
	scored [scoreKinds]atomic.Int64
}

// New returns a backend.
func New(o Options) *Backend {
	b := &Backend{isa: tile.ISAs()[0], workers: o.Workers, kernels: cache.New[*kernel](1 << 16)}
	name := cmp.Or(o.ISA, os.Getenv("MILLRACE_CPU_ISA"), b.isa.Name)
	switch at := slices.Index(ISAs(), name); {
	case at < 0:
		b.err = fmt.Errorf("cpu: this processor has the instruction sets %v, not %.20q", ISAs(), name)
	case o.Workers < 0:
		b.err = fmt.Errorf("cpu: Workers is %d", o.Workers)
	default:
		b.isa = tile.ISAs()[at]
	}
	b.limits = backend.Limits{
		Limits: fuse.Limits{
			Name: b.Name(), Buffers: 256, Nodes: 2000, Shared: true, FewThreads: true,
			Combines: true, SharesTallies: true,
			LongBest: 1 << 16, HeldWords: heldWords, Leaf: b.leaf,
		},
		Float64: true, ViewWords: math.MaxInt32, StagedWords: 1 << 21,
	}
	return b
}

// leaf makes a leaf long enough that starting and ending it costs little, and short enough to share out.
func (b *Backend) leaf(s fuse.Shape) int {
	if s.Sink == fuse.Combine {
		s.Sink = fuse.Tally // which has tables too
	}
	switch {
	case s.IsStage:
		return stageLeaf(s.Cols, s.Rows)
	case s.Sink == fuse.Scan && s.Commutes && s.Cols > 1<<16: // the carry is rounded once for each tile
		return 64 * b.isa.TileWords
	case s.Sink == fuse.Scan && s.Commutes:
		return 1 << 10
	case s.Sink == fuse.Tally && s.Across:
		return stripLeaf(s)
	case s.Sink == fuse.Tally:
		return tableLeaf(product(s.Rows, s.Cols), s.Items)
	case s.Sink == fuse.Fold && !s.Commutes && s.Rows < fewRows && s.Cols >= 1<<20: // skimming is slow to start
		return 1 << 16
	case !s.Commutes && s.Rows < fewRows && s.Cols >= leastOrderedCols, s.Sink == fuse.Scan:
		return 64 * b.isa.TileWords
	case s.Sink == fuse.Best && s.Items > fuse.MaxBest: // each leaf has to find its own bar
		return 1 << bits.Len(uint(128*s.Items))
	case !s.Commutes && s.Rows < fewRows:
		return 1 << 6
	case s.Across && s.Sink == fuse.Fold && s.Rows >= b.isa.VectorWords/2 && s.Rows < 64: // a leaf stays in the cache
		return blockRows(s.Rows)
	case s.Across && s.Sink == fuse.Fold && s.Rows >= 32:
		return 1 << 10
	case s.Depth > 0 && s.Rows < 16*fewRows:
		return pairsLeaf(s)
	case s.Turns > 0:
		return 1 << 13
	case s.Cols > 1<<17: // there is a merge anyway
		return 1 << 16
	}
	return 1 << 17
}

// tableLeaf makes enough leaves for many threads, unless their tables would cost as much as their points.
func tableLeaf(points, groups int) int {
	const leaves, shortest, longest = 64, 1 << 14, 1 << 18
	return max(min(max(above(points/leaves), above(16*groups), shortest), longest), above(8*groups))
}

// stripLeaf is tableLeaf for rows that are tallied side by side.
func stripLeaf(s fuse.Shape) int {
	const leaves, fewestPoints, longest = 32, 1 << 14, 1 << 14
	return max(min(above(max(s.Cols/leaves, fewestPoints/s.Rows, 32*s.Items)), longest), above(8*s.Items))
}

// above returns the next power of two.
func above(n int) int { return 1 << bits.Len(uint(n)) }

// Name names the instruction set.
func (b *Backend) Name() string { return "cpu (" + b.isa.Name + ")" }

// Limits is for the planner.
func (b *Backend) Limits() *backend.Limits { return &b.limits }

// Workers returns the most threads in one run.
func (b *Backend) Workers() int { return cmp.Or(b.workers, runtime.GOMAXPROCS(0)) }

// Lanes returns how many 32-bit elements one instruction works on.
func (b *Backend) Lanes() int { return b.isa.VectorWords }

// Stats returns the counters. Nothing is ever uploaded or downloaded.
func (b *Backend) Stats() backend.Stats {
	compiled := b.compiled.Load() // first, since a kernel is counted as run before it is compiled
	run := b.run.Load()
	return backend.Stats{
		KernelsCompiled: compiled, KernelsRun: run, CacheHits: run - compiled,
		BytesHeld: b.held.Load(), PeakBytesHeld: b.peak.Load(),
	}
}

// Begin starts a run.
func (b *Backend) Begin(ctx context.Context) (backend.Queue, error) {
	if b.err != nil {
		return nil, b.err
	}
	q := queues.Get().(*queue)
	q.job.backend, q.job.ctx = b, ctx
	return q, nil
}

func (b *Backend) compile(k *fuse.Kernel) *kernel {
	if compiled, ok := b.kernels.Get(k.Key); ok {
		return compiled
	}
	b.compiled.Add(1)
	compiled := newKernel(b.isa, k)
	b.kernels.Put(k.Key, compiled, 64+nodesOf(k))
	return compiled
}
