package gpu

import (
	"runtime"
	"sync"

	"github.com/millrace-go/millrace/backend/internal/gpu/driver"
	"github.com/millrace-go/millrace/backend/internal/gpu/shader"
	"github.com/millrace-go/millrace/internal/cache"
)

// pipeline is a program that has been compiled, or soon will be.
type pipeline struct {
	layout driver.Layout
	// done is closed once compiled or err is set.
	done     chan struct{}
	compiled driver.Pipeline
	err      error
	// users counts the recorded commands that name it, and the cache.
	users int
}

func (p *pipeline) isDone() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

// drop ends one use. The lock is held.
func (p *pipeline) drop() {
	if p.users--; p.users == 0 && p.compiled != nil {
		p.compiled.Release()
	}
}

// pipelines holds those of a device, by the keys of their programs.
type pipelines struct {
	ready     *cache.Cache[*pipeline]
	compiling map[string]*pipeline
	// compiles counts the goroutines that compile, and those at work hold one of slots.
	compiles sync.WaitGroup
	slots    chan struct{}
	inspect  func(source string) // see Probe.Inspect
}

const maxPipelines = 512

func newPipelines() pipelines {
	const mostSlots = 8 // each costs the driver's compiler a heap
	return pipelines{
		ready:     cache.New[*pipeline](maxPipelines),
		compiling: map[string]*pipeline{},
		slots:     make(chan struct{}, min(runtime.GOMAXPROCS(0), mostSlots)),
	}
}

// usePipeline returns the pipeline for a dispatch, which the caller must drop. It does not wait
// for a new one to compile. The lock is held.
func (d *device) usePipeline(dispatch *shader.Dispatch) (*pipeline, error) {
	d.key = dispatch.Program.AppendKey(d.key[:0])
	p, isKnown := d.pipelines.ready.GetBytes(d.key)
	if !isKnown {
		p, isKnown = d.pipelines.compiling[string(d.key)]
	}
	if !isKnown {
		return d.startCompile(string(d.key), dispatch)
	}
	d.stats.CacheHits++
	p.users++
	return p, nil
}

func (d *device) startCompile(key string, dispatch *shader.Dispatch) (*pipeline, error) {
	writes := make([]bool, len(dispatch.Bindings))
	for k, binding := range dispatch.Bindings {
		writes[k] = binding.Writes
	}
	layout, err := d.driver.LayoutOf(len(dispatch.Uniforms), writes)
	if err != nil {
		return nil, err
	}
	p, program := &pipeline{layout: layout, done: make(chan struct{}), users: 1}, dispatch.Program
	d.pipelines.compiling[key] = p
	d.pipelines.compiles.Go(func() { d.compile(key, p, &program) })
	return p, nil
}

// compile goes on after a cancel, if it has begun, and the next run finds the result.
func (d *device) compile(key string, p *pipeline, program *shader.Program) {
	d.pipelines.slots <- struct{}{}
	defer func() { <-d.pipelines.slots }()
	if d.forgetIfUnused(key, p) {
		return
	}
	source := program.Source()
	if d.pipelines.inspect != nil {
		d.pipelines.inspect(source)
	}
	compiled, err := p.layout.NewPipeline(source)
	d.finishCompile(key, p, compiled, err)
}

func (d *device) forgetIfUnused(key string, p *pipeline) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	if p.users == 0 {
		delete(d.pipelines.compiling, key)
	}
	return p.users == 0
}

// finishCompile does not keep a failure.
func (d *device) finishCompile(key string, p *pipeline, compiled driver.Pipeline, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	delete(d.pipelines.compiling, key)
	p.compiled, p.err = compiled, err
	close(p.done)
	if err == nil {
		d.stats.KernelsCompiled++
		p.users++
		for _, old := range d.pipelines.ready.Put(key, p, 1) {
			old.drop()
		}
	}
}
