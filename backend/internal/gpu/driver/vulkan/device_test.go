package vulkan

import (
	"errors"
	"os"
	"slices"
	"testing"

	"github.com/millrace-go/millrace/backend/internal/gpu/driver"
	"github.com/millrace-go/millrace/backend/internal/gpu/driver/vulkan/vk"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// open skips the test where there is no adapter. In CI that is a failure.
func open(t *testing.T) *device {
	adapters, err := Adapters()
	if err != nil && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	must(t, err)
	opened, err := adapters[0].Open(adapters[0].Limits)
	must(t, err)
	t.Cleanup(opened.Release)
	return opened.(*device)
}

func newBuffer(t *testing.T, d *device, words int) driver.Range {
	b, err := d.NewBuffer(driver.Download, words)
	must(t, err)
	t.Cleanup(b.Release)
	return driver.Range{Buffer: b, Words: words}
}

func contents(r driver.Range) []uint32 { return r.Buffer.(*buffer).contents() }

// filling returns a dispatch that sets each word to an expression in the uniform u and the thread's number i.
func filling(t *testing.T, d *device, to driver.Range, expression string) driver.Command {
	l, err := d.LayoutOf(4, []bool{true})
	must(t, err)
	p, err := l.NewPipeline(`enable subgroups;
		@group(0) @binding(0) var<uniform> u: vec4u;
		@group(0) @binding(1) var<storage, read_write> words: array<u32>;
		@compute @workgroup_size(256) fn main(@builtin(local_invocation_index) i: u32) {
			words[i] = ` + expression + `;
		}`)
	must(t, err)
	t.Cleanup(p.Release)
	return driver.Command{
		Pipeline: p, Workgroups: [3]uint32{1, 1, 1}, Uniforms: make([]uint32, 4), Bindings: []driver.Range{to},
	}
}

func run(t *testing.T, d *device, commands ...driver.Command) {
	must(t, d.Submit(commands))
	for d.Finished() < d.Submitted() {
		d.Block(d.Submitted())
		must(t, d.Poll())
	}
}

func TestCommandsAreRecordedOnceForAnyUniforms(t *testing.T) {
	d := open(t)
	words, recorded := newBuffer(t, d, 256), 0
	fill := filling(t, d, words, "u.y + i")
	d.monitor.Inject(func(call string) error {
		if call == "record" {
			recorded++
		}
		return nil
	})
	for k := range uint32(10) {
		fill.Uniforms[1] = 100 * k
		if run(t, d, fill); contents(words)[5] != 100*k+5 {
			t.Errorf("run %d gives %d", k, contents(words)[5])
		}
	}
	if recorded != 1 {
		t.Errorf("ten runs were recorded %d times", recorded)
	}
}

func TestRepeatedWorkEndsWithoutASignal(t *testing.T) {
	d := open(t)
	objects := d.monitor.Objects.Load()
	t.Run("while its buffer lives", func(t *testing.T) {
		words := newBuffer(t, d, 256)
		fill := filling(t, d, words, "u.y + i")
		for k := range uint32(10) {
			fill.Uniforms[1] = 100 * k
			must(t, d.Submit([]driver.Command{fill}))
			for d.Finished() < d.Submitted() {
				must(t, d.Poll())
			}
			if got := contents(words)[5]; got != 100*k+5 {
				t.Errorf("run %d gives %d", k, got)
			}
		}
		if signalled := d.queue.signalled.Load(); signalled != 1 {
			t.Errorf("run %d has signalled", signalled-1)
		}
	})
	const ofRecording = 2 // itself and its uniforms
	if left := d.monitor.Objects.Load() - objects; left != ofRecording {
		t.Errorf("%d objects are left", left)
	}
}

func TestOnlyDependentCommandsWait(t *testing.T) {
	d := open(t)
	a, b, c := newBuffer(t, d, 4), newBuffer(t, d, 4), newBuffer(t, d, 4)
	for name, test := range map[string]struct {
		second   driver.Command
		barriers phase
	}{
		"two reads":            {driver.Command{From: a, To: c}, 0},
		"a read of a write":    {driver.Command{From: b, To: c}, 1},
		"a write after a read": {driver.Command{From: c, To: a}, 1},
		"two writes":           {driver.Command{To: b}, 1},
	} {
		first := d.phase + 1
		if run(t, d, driver.Command{From: a, To: b}, test.second); d.phase-first != test.barriers {
			t.Errorf("%s: %d barriers", name, d.phase-first)
		}
	}
}

func TestSubgroupsHaveThePromisedSize(t *testing.T) {
	d := open(t)
	size := uint32(d.limits.Shaders.SubgroupSize)
	if size == 0 {
		t.Skip("the device promises no subgroups")
	}
	words := newBuffer(t, d, 256)
	run(t, d, filling(t, d, words, "subgroupAdd(1u)"))
	if !slices.Equal(contents(words), slices.Repeat([]uint32{size}, 256)) {
		t.Errorf("subgroups of %d have the sizes %v", size, contents(words))
	}
}

func TestSmallBuffersShareAllocations(t *testing.T) {
	d := open(t)
	before := len(d.blocks)
	t.Run("while they live", func(t *testing.T) {
		for range 5000 {
			newBuffer(t, d, 1024)
		}
		if len(d.blocks) > 12 {
			t.Errorf("20 MB take %d allocations", len(d.blocks))
		}
	})
	if len(d.blocks) > before {
		t.Errorf("%d allocations outlive them", len(d.blocks)-before)
	}
}

func TestTheDriversBudgetHolds(t *testing.T) {
	d := open(t)
	const room = 3 << 20
	tight, api := *d.adapter, *d.adapter.api
	tight.api, tight.extensions = &api, []string{vk.EXTMemoryBudgetExtensionName}
	api.GetPhysicalDeviceMemoryProperties2 = func(_ vk.PhysicalDevice, p *vk.PhysicalDeviceMemoryProperties2) {
		p.MemoryProperties = tight.memory
		budget := (*vk.PhysicalDeviceMemoryBudgetPropertiesEXT)(p.PNext)
		for k := range budget.HeapBudget {
			budget.HeapBudget[k], budget.HeapUsage[k] = 1<<30+room, 1<<30
		}
	}
	d.adapter = &tight
	if _, err := d.NewBuffer(driver.Storage, room); !errors.Is(err, driver.ErrMemory) {
		t.Errorf("four times the room gives %v", err)
	}
	newBuffer(t, d, room/8)
}

func TestALossEndsAllWork(t *testing.T) {
	d := open(t)
	words := newBuffer(t, d, 4)
	d.api.GetSemaphoreCounterValue = func(vk.Device, vk.Semaphore, *uint64) vk.Result { return vk.ErrorDeviceLost }
	must(t, d.Submit([]driver.Command{{To: words}}))
	for _, err := range []error{d.Poll(), d.Submit([]driver.Command{{To: words}})} {
		if !errors.Is(err, driver.ErrLost) {
			t.Error(err)
		}
	}
}

func TestRecordingsHoldNoMemoryOfFreedBuffers(t *testing.T) {
	d := open(t)
	t.Run("while they live", func(t *testing.T) {
		newBuffer(t, d, 16<<20) // after which new allocations are large
		run(t, d, filling(t, d, newBuffer(t, d, 256), "i"))
	})
	for _, b := range d.blocks {
		if b.size > smallestBlock {
			t.Errorf("an allocation of %d bytes outlives them", b.size)
		}
	}
}
