package cpu

import (
	"github.com/millrace-go/millrace/backend/cpu/internal/tile"
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// largeKernel is the number of nodes from which compiling takes several milliseconds.
const largeKernel = 1 << 12

// program returns one of the kernel's programs. A cancel does not wait for a large one: that
// is finished aside, for later runs, and the thread leaves its task by way of [catchAbandoned].
func (j *job) program(r role, a axis) *tile.Program {
	compile := j.programs[r][a]
	if !j.isLarge {
		return compile()
	}
	compiled := make(chan *tile.Program, 1)
	go func() { compiled <- compile() }()
	select {
	case program := <-compiled:
		return program
	case <-j.ctx.Done():
		panic(abandoned{})
	}
}

type abandoned struct{}

// catchAbandoned is deferred by each thread of a job. The queue then reports the context's error.
func catchAbandoned() {
	if r := recover(); r != nil && r != (abandoned{}) {
		panic(r)
	}
}

func nodesOf(k *fuse.Kernel) (nodes int) {
	for _, f := range funcsOf(k) {
		nodes += len(f.Nodes)
	}
	return nodes
}

func funcsOf(k *fuse.Kernel) []*ir.Func {
	funcs := []*ir.Func{k.Body}
	if k.Term != nil {
		funcs = append(funcs, k.Term)
	}
	for _, sink := range k.Sinks {
		if sink.Acc != nil {
			funcs = append(funcs, sink.Acc.Step, sink.Acc.Merge)
			if sink.Kind == fuse.Roll && sink.Acc.Finish != nil {
				funcs = append(funcs, sink.Acc.Finish)
			}
		}
	}
	return funcs
}
