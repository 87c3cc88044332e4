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

// Work estimates the pass. A value counts as read once, however many points read it.
func (b *Bound) Work() Work {
	points := float64(b.Rows) * float64(b.Cols)
	w := Work{Operations: points * b.Kernel.Cost, TermOperations: points * float64(b.Depth) * b.Kernel.TermCost}
	along := func(step, size int) float64 { return float64(max(min(step, 1)*size, 1)) }
	for k, in := range b.Kernel.Inputs {
		if a := b.Inputs[k]; in.Kind == Load {
			span := float64(a.Row*(b.Rows-1) + a.Col*(b.Cols-1) + a.Depth*max(b.Depth-1, 0) + 1)
			values := min(span, along(a.Row, b.Rows)*along(a.Col, b.Cols)*along(a.Depth, b.Depth))
			w.ReadBytes += values * float64(b.Kernel.Units[in.From])
		}
	}
	for _, r := range b.Reads {
		w.ReadBytes += 4 * min(float64(r.Words), points)
	}
	for k := range b.Kernel.Sinks {
		s := &b.Kernel.Sinks[k]
		rows, cols := s.Span.Extent(b.Rows, b.Cols)
		w.WrittenBytes += 4 * float64(rows) * float64(b.WordsFor(s, cols)*b.DepthLeaves())
		if s.Kind == Sort {
			w.SortedWords += points
		}
	}
	return w
}

// String describes the pass in one line.
func (b *Bound) String() string {
	domain := fmt.Sprint(b.Cols)
	if b.Rows > 1 || b.Depth > 0 {
		domain = fmt.Sprintf("%d × %d", b.Rows, b.Cols)
	}
	if b.Depth > 0 {
		domain += fmt.Sprintf(" × %d", b.Depth)
	}
	if c := b.Kernel.Contraction; c != nil {
		domain += ", a " + c.Kind.String()
		if c.Direction != nil {
			domain += " that selects"
		}
	}
	w := b.Work()
	text := fmt.Sprintf("%s over %s; reads %.0f bytes from %d buffer(s), writes %.0f",
		b.Kernel.summary(), domain, w.ReadBytes, len(b.Reads), w.WrittenBytes)
	if b.Why != "" {
		text += "; split here because " + b.Why
	}
	return text
}

// summary names the sinks, stage by stage.
func (k *Kernel) summary() string {
	sinks := k.AllSinks()
	var names, stages []string
	for _, s := range sinks {
		names = append(names, s.Kind.String())
	}
	if k.Stages == nil {
		return strings.Join(names, " + ")
	}
	spans := [...]string{AlongRows: "", OncePerRow: " for each row", AcrossRows: " across rows"}
	for _, stage := range k.Stages {
		var own []string
		for _, n := range stage.Sinks {
			own = append(own, names[n])
		}
		stages = append(stages, strings.Join(own, " + ")+spans[stage.Span])
	}
	return strings.Join(stages, ", then ")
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
	for n, s := range k.AllSinks() {
		if s.Acc != nil {
			add(fmt.Sprint("step", n), s.Acc.Step)
			if s.Acc.Finish != nil {
				add(fmt.Sprint("finish", n), s.Acc.Finish)
			}
		}
	}
	return text.String()
}
