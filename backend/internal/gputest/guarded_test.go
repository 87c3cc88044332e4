package gputest

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/millrace-go/millrace/backend/internal/gpu/driver"
	"github.com/millrace-go/millrace/wgsl"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// rig runs what a [wgsl.Shader] prints on a driver, without the engine.
type rig struct {
	*testing.T
	device driver.Device
	frame  wgsl.Frame
}

func onEachRig(t *testing.T, test func(r rig)) {
	for _, name := range slices.Sorted(maps.Keys(drivers)) {
		t.Run(name, func(t *testing.T) {
			openerOf(t, drivers[name])(Options{})
			adapters, _ := drivers[name]()
			device, err := adapters[0].Open(adapters[0].Limits)
			must(t, err)
			defer device.Release()
			test(rig{t, device, wgsl.Frame{ForSPIRV: name == "vulkan", Software: adapters[0].Kind == driver.Software}})
		})
	}
}

// A view starts after margin words of fence, and as many follow it.
const margin, fence = 6, 0xfe11ce

// run gives each binding its words, changes them in place, and returns the faults.
// It launches each workgroup on its own.
func (r rig) run(source string, workgroups int, data ...[]uint32) ir.Fault {
	r.Helper()
	s, err := wgsl.CheckShader(source)
	must(r, err)
	frame, launch := r.frame, wgsl.Launch{Workgroups: [3]int{workgroups, 1, 1}}
	var buffers [][]uint32
	var writes []bool
	for k, b := range s.Bindings {
		frame.InUniforms = append(frame.InUniforms, b.IsUniform)
		count := 4 * len(data[k]) / b.Stride
		launch.Views = append(launch.Views, wgsl.View{Start: margin, Count: count, Words: data[k]})
		if fences := slices.Repeat([]uint32{fence}, margin); !b.IsUniform {
			buffers, writes = append(buffers, slices.Concat(fences, data[k], fences)), append(writes, b.IsWritten)
		}
	}
	buffers, writes = append(buffers, make([]uint32, 4)), append(writes, true)

	layout, err := r.device.LayoutOf(len(s.AppendUniforms(nil, frame, launch)), writes)
	must(r, err)
	pipeline, err := layout.NewPipeline(s.WGSL(frame))
	must(r, err)
	defer pipeline.Release()
	var dispatches []driver.Command
	for launch.First[0] = range workgroups {
		dispatches = append(dispatches, driver.Command{
			Pipeline: pipeline, Workgroups: [3]uint32{1, 1, 1}, Uniforms: s.AppendUniforms(nil, frame, launch),
		})
	}
	r.submit(dispatches, buffers)

	for k, b := range s.Bindings {
		if !b.IsUniform {
			copy(data[k], buffers[0][margin:])
			outside := slices.Delete(buffers[0], margin, margin+len(data[k]))
			if buffers = buffers[1:]; slices.ContainsFunc(outside, func(w uint32) bool { return w != fence }) {
				r.Errorf("the shader wrote outside %s", b.Name)
			}
		}
	}
	return ir.Fault(buffers[0][0])
}

// submit binds buffers to all the dispatches, and reads them back.
func (r rig) submit(dispatches []driver.Command, buffers [][]uint32) {
	var uploads, downloads []driver.Command
	var bound []driver.Range
	for _, words := range buffers {
		up, down := r.buffer(driver.Upload, words), r.buffer(driver.Download, words)
		on := r.buffer(driver.Storage, words)
		for _, made := range []driver.Range{up, on, down} {
			defer made.Buffer.Release()
		}
		contents, err := up.Buffer.Contents()
		must(r, err)
		copy(contents, words)
		must(r, up.Buffer.ToDevice())
		uploads = append(uploads, driver.Command{From: up, To: on})
		bound, downloads = append(bound, on), append(downloads, driver.Command{From: on, To: down})
	}
	for k := range dispatches {
		dispatches[k].Bindings = bound
	}
	must(r, r.device.Submit(slices.Concat(uploads, dispatches, downloads)))
	for k, c := range downloads {
		must(r, c.To.Buffer.ToHost(c.To.Words))
		for c.To.Buffer.IsBusy() {
			r.device.Block(r.device.Submitted())
			must(r, r.device.Poll())
		}
		contents, err := c.To.Buffer.Contents()
		must(r, err)
		copy(buffers[k], contents)
	}
}

func (r rig) buffer(use driver.Use, words []uint32) driver.Range {
	size := (len(words) + 3) / 4 * 4
	b, err := r.device.NewBuffer(use, size)
	must(r, err)
	return driver.Range{Buffer: b, Words: size}
}

func (r rig) expect(faults ir.Fault, got, want []uint32) {
	r.Helper()
	if faults != 0 || !slices.Equal(got, want) {
		r.Errorf("got the faults %d and\n%#x\nwant none and\n%#x", faults, got, want)
	}
}

func signed(numbers ...int32) (words []uint32) {
	for _, n := range numbers {
		words = append(words, uint32(n))
	}
	return words
}

func floatWords(numbers ...float32) (words []uint32) {
	for _, x := range numbers {
		words = append(words, math.Float32bits(x))
	}
	return words
}

func doubleWords(numbers ...float64) (words []uint32) {
	for _, x := range numbers {
		words = append(words, uint32(math.Float64bits(x)), uint32(math.Float64bits(x)>>32))
	}
	return words
}

// onArray returns a shader that has the array v, and whose invocations are numbered by k.
func onArray(element string, threads int, body string) string {
	return fmt.Sprintf(`@group(3) @binding(7) var<storage, read_write> v: array<%s>;
		@compute @workgroup_size(%d) fn begin(@builtin(global_invocation_id) id: vec3u) { let k = id.x; %s }`,
		element, threads, body)
}

func TestGuardedControlFlow(t *testing.T) {
	source := onArray("i32", 8, `
		var sum = 0;
		for (var a = 0; a < 5; a++) {
			switch a {
				case 1, 3: { continue; }
				case 4: { if k > 9u { break; } sum *= 2; }
				default: { sum += a + v[k]; }
			}
			var b: i32;
			loop { b++; if b == 2 { continue; } sum += 10; continuing { break if b > a; } }
		}
		if (k % 2u == 0u && counted(k > 4u)) || counted(k < 3u) { sum += 1000; }
		var pair = array(sum, collatz(k + 1u));
		swap(&pair[k % 2u], &sum);
		v[k] = sum + 10000 * calls + 100000 * pair[1] + array(3, 5, 7)[k % 3u];`) + `
		var<private> calls = 0;
		fn counted(b: bool) -> bool { calls++; return b; }
		fn swap(a: ptr<function, i32>, b: ptr<function, i32>) { let old = *a; *a = *b; *b = old; }
		fn collatz(start: u32) -> i32 {
			var n = start;
			for (var turns = 0; ; turns++) {
				if n == 1u { return turns; }
				n = select(n / 2u, 3u * n + 1u, n % 2u == 1u);
			}
		}`
	collatz := []int{0, 1, 7, 2, 5, 8, 16, 3, 19, 6, 14, 9, 9, 17, 17, 4} // A006577 in the OEIS
	var start, want []uint32
	for k := range 16 {
		sum, calls := (2*k+2+10+20)*(2-min(k/10, 1))+40, 0
		counted := func(b bool) bool { calls++; return b }
		if k%2 == 0 && counted(k > 4) || counted(k < 3) {
			sum += 1000
		}
		pair := [2]int{sum, collatz[k]}
		pair[k%2], sum = sum, pair[k%2]
		start, want = append(start, uint32(k)), append(want, uint32(sum+10000*calls+100000*pair[1]+3+2*(k%3)))
	}
	onEachRig(t, func(r rig) {
		got := slices.Clone(start)
		r.expect(r.run(source, 2, got), got, want)
	})
}

func TestGuardedIntegers(t *testing.T) {
	source := onArray("vec4i", 7, `let a = v[k].x; let b = v[k].y;
		v[k] = vec4(a / b, a % b, a << u32(b), a >> u32(b));`)
	var start, want []uint32
	for _, c := range [][2]int32{{7, 2}, {-7, 2}, {7, -2}, {-7, -33}, {-7, 0}, {math.MinInt32, -1}, {100, 35}} {
		a, b := c[0], c[1]
		quotient, remainder := a, int32(0)
		if b != 0 {
			quotient, remainder = a/b, a%b
		}
		start = append(start, signed(a, b, 0, 0)...)
		want = append(want, signed(quotient, remainder, a<<(b&31), a>>(b&31))...)
	}
	onEachRig(t, func(r rig) {
		got := slices.Clone(start)
		r.expect(r.run(source, 1, got), got, want)

		got = floatWords(-1e20, -1e20, -2.9, -2.9, 3e9, 3e9)
		faults := r.run(onArray("vec2f", 3, "v[k] = bitcast<vec2f>(vec2(u32(i32(v[k].x)), u32(v[k].y)));"), 1, got)
		r.expect(faults, got, []uint32{1 << 31, 0, 1<<32 - 2, 0, 1<<31 - 128, 3e9})
	})
}

func TestGuardedLayout(t *testing.T) {
	const source = `struct Item { at: vec3f, n: i32, @align(32) turn: mat2x2f, @size(8) last: f32 }
		struct Settings { gain: f32, shift: array<vec4f, 2> }
		struct Items { all: array<Item> }
		@group(0) @binding(0) var<storage, read_write> items: Items;
		@group(0) @binding(1) var<uniform> settings: Settings;
		@compute @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) count: vec3u) {
			var item = items.all[id.x];
			item.at = vec3(item.turn * item.at.xy, settings.shift[id.x][id.x + 1u]);
			item.n = i32(10u * arrayLength(&items.all) + count.x);
			item.last *= settings.gain;
			items.all[id.x] = item;
		}`
	item := func(x, y, z float32, n int32, last float32) []uint32 {
		return slices.Concat(floatWords(x, y, z), signed(n), floatWords(9, 9, 9, 9, 1, 2, 3, 4, last, 9, 9, 9))
	}
	onEachRig(t, func(r rig) {
		got := slices.Concat(item(1, 10, 0, 0, 2), item(2, 20, 0, 0, 3), item(3, 30, 0, 0, 4))
		want := slices.Concat(item(31, 42, 101, 32, 1), item(62, 84, 202, 32, 1.5), item(3, 30, 0, 0, 4))
		r.expect(r.run(source, 2, got, floatWords(0.5, 0, 0, 0, 100, 101, 102, 103, 200, 201, 202, 203)), got, want)
	})
}

func TestGuardedWorkgroupMemory(t *testing.T) {
	const source = `struct Bin { count: atomic<u32>, marks: array<array<u32, 3>, 5> }
		struct Totals { sum: atomic<u32>, least: atomic<i32>, most: atomic<i32>, plain: f32 }
		@group(0) @binding(0) var<storage, read_write> totals: Totals;
		var<workgroup> bins: array<Bin, 7>;
		var<workgroup> partial: array<u32, 32>;
		fn reduce(thread: u32) -> u32 {
			for (var gap = 16u; gap > 0u; gap /= 2u) {
				workgroupBarrier();
				if thread < gap { partial[thread] += partial[thread + gap]; }
			}
			return workgroupUniformLoad(&partial[0]);
		}
		@compute @workgroup_size(8, 4) fn main(@builtin(local_invocation_index) thread: u32) {
			atomicAdd(&bins[thread % 7u].count, 1u);
			bins[thread % 7u].marks[thread / 7u][thread % 3u] += thread;
			workgroupBarrier();
			partial[thread] += atomicLoad(&bins[thread % 7u].count) + bins[thread % 7u].marks[thread / 7u][thread % 3u];
			let sum = reduce(thread);
			if thread == 0u { atomicAdd(&totals.sum, sum); totals.plain += 1.0; }
			atomicMin(&totals.least, 5 - i32(thread));
			atomicMax(&totals.most, i32(thread) - 40);
		}`
	const perGroup = 4*5*5 + 3*4*4 + 31*32/2 // each thread adds the count of its bin, and its number
	onEachRig(t, func(r rig) {
		got := signed(0, 0, -100, 0)
		r.expect(r.run(source, 3, got), got, append(signed(3*perGroup, -26, -9), floatWords(3)...))
	})
}

func TestGuardedDoubles(t *testing.T) {
	onEachRig(t, func(r rig) {
		if !r.device.Limits().Float64 {
			r.Skip("the device has no f64")
		}
		got := doubleWords(0.1, -3e200)
		faults := r.run(onArray("f64", 2, "v[k] = rounded(v[k] * 0.5) - 1.0;"), 1, got)
		r.expect(faults, got, doubleWords(-0.95, -1.5e200))

		got = append(signed(3, 0), doubleWords(0.7)...)
		faults = r.run(onArray("Pair", 1, "v[k].x = ldexp(v[k].x, v[k].n);")+"struct Pair { n: i32, x: f64 }", 1, got)
		r.expect(faults, got, append(signed(3, 0), doubleWords(5.6)...))

		got = doubleWords(2.5)
		r.run(onArray("f64", 1, "v[k] = exp(v[k]) + log(v[k]);"), 1, got)
		want := math.Exp(2.5) + math.Log(2.5)
		if x := math.Float64frombits(uint64(got[1])<<32 | uint64(got[0])); !(math.Abs(x-want) < 1e-14) {
			r.Errorf("got %v, want %v", x, want)
		}
	})
}

func TestGuardedExtensions(t *testing.T) {
	onEachRig(t, func(r rig) {
		limits := r.device.Limits().Shaders
		if !limits.Float16 || !limits.Int64 || limits.SubgroupSize == 0 {
			r.Skip("the device lacks f16, i64 or subgroups")
		}
		got := []uint32{0x4000_3c00, 0xc400_4200} // 1, 2, 3, -4
		faults := r.run("enable f16;"+onArray("f16", 3, "v[k] = abs(v[k] - 2.5) * 4;"), 1, got)
		r.expect(faults, got, []uint32{0x4000_4600, 0xc400_4000})

		got = []uint32{5, 1<<32 - 7, 0, 0} // -7 * 2^32 + 5
		faults = r.run(onArray("vec2<i64>", 1, "v[k] = vec2(v[k].x / 3, i64(countOneBits(u64(v[k].x) >> 1)));"), 1, got)
		quotient := uint64(1<<64 + (5-7<<32)/3)
		r.expect(faults, got, []uint32{uint32(quotient), uint32(quotient >> 32), 31, 0})

		got = make([]uint32, 128)
		faults = r.run(`enable subgroups; @group(0) @binding(0) var<storage, read_write> v: array<u32>;
			@compute @workgroup_size(128) fn main(@builtin(local_invocation_index) k: u32,
				@builtin(subgroup_size) size: u32, @builtin(subgroup_invocation_id) lane: u32) {
				let votes = countOneBits(subgroupBallot(lane % 2u == 0u));
				let holds = array(subgroupAdd(lane) == size * (size - 1u) / 2u, subgroupExclusiveAdd(2u) == 2u * lane,
					subgroupInclusiveAdd(1.0) == f32(lane + 1u), subgroupMin(3 - i32(lane)) == 4 - i32(size),
					subgroupShuffleXor(lane, 1u) == (lane ^ 1u), subgroupBroadcast(lane, 2) == 2u,
					subgroupShuffleUp(lane, 1u) + 1u == lane || lane == 0u, subgroupElect() == (lane == 0u),
					dot(votes, vec4(2u)) == size, subgroupAny(lane == 1u) & !subgroupAll(lane == 1u));
				for (var n = 0u; n < 10u; n++) { v[k] |= u32(holds[n]) << n; }
			}`, 1, got)
		r.expect(faults, got, slices.Repeat([]uint32{1<<10 - 1}, 128))
	})
}

func TestGuardsRaiseFaults(t *testing.T) {
	const declarations = `var<workgroup> tile: array<u32, 4>;
		var<workgroup> counts: array<atomic<u32>, 4>;
		fn keep(n: u32) { tile[0] = n; }
		fn spin() -> u32 { loop { if v[0] > 9u { return 1u; } } }`
	onEachRig(t, func(r rig) {
		for want, bodies := range map[ir.Fault][]string{
			0: {
				"if k < arrayLength(&v) && v[k] == 0u { v[k] = 1u; }",
				"v[0] = select(0u, clamp(v[k] + tile[v[k + 9u] / 9u], 1u, 2u), k > 99u);",
				"for (var n = 0u; n < 1000u + arrayLength(&v); n++) { workgroupBarrier(); }",
			},
			ir.FaultIndex: {
				"v[k] = 1u;", "v[i32(k % 4u) - 1] = 1u;", "v[100] = 1u;", "v[0] = tile[k];", "v[0] = vec3(1u)[k];",
				"v[0] = select(0u, clamp(v[k], 1u, 2u), k < 5u);", "if v[k] > 99u { return; }", "keep(v[k]);",
				"atomicAdd(&counts[k], 1u);",
			},
			ir.FaultLoop: {
				"while v[0] < 9u { }",
				"v[1] = spin();",
				"loop { if k == 1u { v[1] = spin(); } workgroupBarrier(); if false { break; } }",
				"for (var a = 0; a < 60000; a++) { for (var b = 0; b < 60000; b++) { tile[k % 4u] ^= u32(b); } }",
			},
		} {
			for _, body := range bodies {
				if got := r.run(onArray("u32", 8, body)+declarations, 2, make([]uint32, 4)); got != want {
					r.Errorf("%s: got the faults %d, want %d", body, got, want)
				}
			}
		}
	})
}
