package fuse

import (
	"fmt"
	"strings"

	"github.com/millrace-go/millrace/wgsl/emit"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// Work is an estimate of what a pass does.
type Work struct {
	Operations, TermOperations float64
	SortedWords                float64
	ReadBytes, WrittenBytes    float64
}

// Work estimates the pass. A word counts as read once, however many points read it.
func (p *Pass) Work() Work {
	points := float64(p.Rows) * float64(p.Cols)
	w := Work{Operations: points * p.Kernel.Cost, TermOperations: points * float64(p.Depth) * p.Kernel.TermCost}
	along := func(step, size int) float64 { return float64(max(min(step, 1)*size, 1)) }
	for k, in := range p.Kernel.Inputs {
		if a := p.Inputs[k]; in.Kind == Load {
			span := float64(a.Row*(p.Rows-1) + a.Col*(p.Cols-1) + a.Depth*max(p.Depth-1, 0) + 1)
			w.ReadBytes += 4 * min(span, along(a.Row, p.Rows)*along(a.Col, p.Cols)*along(a.Depth, p.Depth))
		}
	}
	for _, r := range p.Reads {
		w.ReadBytes += 4 * min(float64(r.Words), points)
	}
	for k := range p.Kernel.Sinks {
		s := &p.Kernel.Sinks[k]
		w.WrittenBytes += 4 * float64(p.Rows) * float64(p.ItemsFor(s, p.Cols)*s.Words*p.DepthLeaves())
		if s.Kind == Sort {
			w.SortedWords += points
		}
	}
	return w
}

// DepthLeaves is the number of sums at each point.
func (p *Pass) DepthLeaves() int {
	if p.Depth == 0 {
		return 1
	}
	return ceilDiv(p.Depth, p.DepthLeaf)
}

// String describes the pass in one line.
func (p *Pass) String() string {
	var sinks []string
	for _, s := range p.Kernel.Sinks {
		sinks = append(sinks, s.Kind.String())
	}
	domain := fmt.Sprint(p.Cols)
	if p.Rows > 1 || p.Depth > 0 {
		domain = fmt.Sprintf("%d × %d", p.Rows, p.Cols)
	}
	if p.Depth > 0 {
		domain += fmt.Sprintf(" × %d", p.Depth)
	}
	w := p.Work()
	text := fmt.Sprintf("%s over %s; reads %.0f bytes from %d buffer(s), writes %.0f",
		strings.Join(sinks, " + "), domain, w.ReadBytes, len(p.Reads), w.WrittenBytes)
	if p.Why != "" {
		text += "; split here because " + p.Why
	}
	return text
}

// WGSL returns the kernel's functions, as a GPU runs them at each point.
func (k *Kernel) WGSL() string {
	var text strings.Builder
	add := func(name string, f *ir.Func) {
		text.WriteString(emit.Function(f, emit.Frame{
			Name: name, Signature: "at: Point",
			Param:  func(k int) string { return fmt.Sprintf("at.param%d", k) },
			Input:  func(k int) string { return fmt.Sprintf("at.input%d", k) },
			Gather: func(table int, index string) string { return fmt.Sprintf("table%d(%s)", table, index) },
		}))
	}
	if k.Term != nil {
		add("term", k.Term)
	}
	add("body", k.Body)
	for n, s := range k.Sinks {
		if s.Acc != nil {
			add(fmt.Sprint("step", n), s.Acc.Step)
		}
	}
	return text.String()
}
