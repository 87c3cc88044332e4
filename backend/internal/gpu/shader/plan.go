package shader

import (
	"fmt"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// planner turns one window into dispatches.
type planner struct {
	Device
	*fuse.Kernel
	w      *backend.Window
	job    *Job
	leaves int // in a row
	// A thread takes a run of so many columns at a time, in a band of so many rows.
	run, band int
	// sums, if not nil, holds those of the Term.
	sums *Binding
	// isFrugal says that memory is short.
	isFrugal bool
}

// Plan sets job to the dispatches that run k on w, and reuses its memory. The error
// is ErrMemory, for a kernel that is too wide or a temporary that no binding can hold.
func (d Device) Plan(job *Job, k *fuse.Kernel, w *backend.Window) error {
	return job.start(planner{Device: d, Kernel: k, w: w}).plan()
}

// PlanFrugally is Plan for when memory is short. It gives the same bits, perhaps more slowly.
func (d Device) PlanFrugally(job *Job, k *fuse.Kernel, w *backend.Window) error {
	return job.start(planner{Device: d, Kernel: k, w: w, isFrugal: true}).plan()
}

func (p *planner) plan() error {
	k := p.Kernel
	p.job.HasFaults, p.job.FlagsFaults = raisesFaults(p.Device, k), !watchesFaults(k)
	p.leaves, p.run, p.band = ceilDiv(p.w.Cols, p.w.Leaf), shortestRun(k), 1
	if err := checkWidth(k); err != nil {
		return err
	}
	p.choose()
	for _, words := range p.job.Scratch {
		if 4*words > p.BindingBytes {
			return fmt.Errorf("%w: a step needs %d bytes at once, and the largest binding has %d",
				backend.ErrMemory, 4*words, p.BindingBytes)
		}
	}
	return nil
}

func checkWidth(k *fuse.Kernel) error {
	if len(k.Inputs) > maxInputs {
		return fmt.Errorf("%w: a step reads %d numbers at each point, and the most on a GPU is %d",
			backend.ErrMemory, len(k.Inputs), maxInputs)
	}
	if words := widestState(k).bytes() / 4; words > maxStateWords {
		return fmt.Errorf("%w: a reduction or scan has a state of %d words, and the most on a GPU is %d",
			backend.ErrMemory, words, maxStateWords)
	}
	return nil
}

// Stamp returns a dispatch that adds value to the first word of its one binding.
func (d Device) Stamp(value uint32) *Dispatch {
	p := &planner{Device: d, w: new(backend.Window), job: new(Job)}
	stamps := writing(p.scratch(1))
	return p.launchFixed(launch{schedule: stamping, groups: 1, args: args{count: int(value)}, own: []Binding{stamps}})
}

func (p *planner) isLarge() bool   { return p.w.AllRows*p.w.RowCols > smallDomain }
func (p *planner) points() float64 { return float64(p.w.Rows) * float64(p.w.Cols) }

func (p *planner) work() float64 { return p.points() * (p.Cost + p.TermCost*float64(p.w.Depth)) }

func (p *planner) scratch(words int) Binding {
	words = ceilDiv(words, Granule) * Granule
	p.job.Scratch = append(p.job.Scratch, words)
	return Binding{Kind: ScratchBuffer, Scratch: len(p.job.Scratch) - 1, Words: words}
}

// clear fills a temporary with zeros.
func (p *planner) clear(temporary Binding) {
	own, vectors := []Binding{writing(temporary)}, temporary.Words/Granule
	p.launchFixed(launch{schedule: clearing, groups: ceilDiv(vectors, threads), args: args{count: vectors}, own: own})
}

func writing(b Binding) Binding {
	b.Writes = true
	return b
}

// bind returns the binding around a view, and where in it the view starts.
func (d Device) bind(v backend.View) (b Binding, start int) {
	start = v.Offset % (d.AlignBytes / 4)
	return Binding{Buffer: v.Buffer, Offset: v.Offset - start, Words: ceilDiv(start+v.Len, Granule) * Granule}, start
}

// launch is a dispatch under construction.
type launch struct {
	schedule schedule
	variant  variant
	groups   int
	args     args
	// own are the schedule's own bindings.
	own []Binding
}

// dispatch adds a dispatch, with the uniforms that every program has.
func (p *planner) dispatch(l launch) *Dispatch {
	d := p.job.addDispatch()
	d.Program = Program{device: p.Device, schedule: l.schedule, variant: l.variant}
	layers := max(ceilDiv(l.groups, mostGroups), 1) // all alike, since even a workgroup without work takes time
	d.Groups = [3]uint32{uint32(ceilDiv(l.groups, layers)), uint32(layers), 1}
	l.args.groupsPerLayer = int(d.Groups[0])
	d.addCommon(l.groups, p.leaves, p.w, &l.args)
	return d
}

// launchFixed adds a program that serves all kernels.
func (p *planner) launchFixed(l launch) *Dispatch {
	d := p.dispatch(l)
	d.Bindings = append(d.Bindings, l.own...)
	return d
}

// launchKernel adds a program that evaluates the body. The bindings are the kernel's buffers, the faults
// if it has any, the given outputs, the sums if those are stored, and the schedule's own.
func (p *planner) launchKernel(l launch, outputs ...backend.Output) *Dispatch {
	d := p.dispatch(l)
	d.Program.kernel, d.Program.run, d.Program.band = p.Kernel, p.run, p.band
	d.Work = p.work()
	d.IsGuess = p.Turns >= ir.MaxTurns
	for b, view := range p.w.Views {
		binding, start := p.bind(view)
		unit := p.Units[b]
		d.Bindings = append(d.Bindings, binding)
		d.addVector(4*start/unit, 4*view.Len/unit-1, binding.Words/cellOfUnit(unit).Words()-1, 0)
	}
	for k, in := range p.Inputs {
		a := p.w.Accesses[k]
		offset, unit := int(a.Offset), 4
		if in.Kind == fuse.Load {
			_, start := p.bind(p.w.Views[in.From])
			unit = p.Units[in.From]
			offset += 4 * start / unit
		}
		isAligned := p.fillsVectors(unit, offset*unit, int(a.Row)*unit) && l.variant.keepsVectors(k, a, unit)
		hasRuns := in.Kind == fuse.Load || in.Kind == fuse.Index && p.Buffers == 0
		if hasRuns && in.Col == fuse.Unit && isAligned && isLight(p.Kernel) {
			d.Program.vectorLoads |= 1 << k
		}
		d.addVector(offset, int(a.Row), int(a.Col), int(a.Depth))
	}
	if p.job.HasFaults {
		d.Bindings = append(d.Bindings, Binding{Kind: FaultWord, Writes: true, Words: FaultWords})
	}
	for n, out := range outputs {
		d.Bindings = append(d.Bindings, p.bindOutput(d, n, out))
	}
	if p.sums != nil {
		d.Program.readsSums, d.Work = true, p.points()*p.Cost
		d.Bindings = append(d.Bindings, *p.sums)
	}
	d.Bindings = append(d.Bindings, l.own...)
	return d
}

func (p *planner) bindOutput(d *Dispatch, n int, out backend.Output) Binding {
	binding, start := p.bind(out.View)
	sink := &p.Sinks[n]
	writesColumns := sink.Kind == fuse.Store || sink.Kind == fuse.Scan ||
		sink.Kind == fuse.Sort || sink.Kind == fuse.Roll
	arePartsAligned := p.w.Depth <= p.w.DepthLeaf || out.Depth%Granule == 0
	if writesColumns && arePartsAligned && p.fillsVectors(itemBytes(sink), 4*start, 4*out.Row) {
		d.Program.vectorStores |= 1 << n
	}
	words := outputCell(p.Kernel, n).Words()
	d.addVector(start/words, out.Row/words, out.Depth/words, 0)
	return writing(binding)
}

// fillsVectors reports whether each run of some adjacent things is whole, aligned vectors. All is in bytes.
func (p *planner) fillsVectors(size, offset, rowStride int) bool {
	return p.run*size%vectorBytes == 0 && offset%vectorBytes == 0 && (p.w.Rows == 1 || rowStride%vectorBytes == 0)
}

// watchesFaults says that a kernel stops early after a fault, since one loop that does not end is enough.
func watchesFaults(k *fuse.Kernel) bool { return k.Faults && k.Turns >= ir.MaxTurns }

func raisesFaults(d Device, k *fuse.Kernel) bool {
	return k.MayFail() || d.Software && (k.Turns > 0 || k.Term != nil)
}
