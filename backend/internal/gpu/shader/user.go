package shader

import (
	"encoding/binary"
	"errors"
	"fmt"
	"iter"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/wgsl"
)

// userProgram is a shader that a user has written.
type userProgram struct {
	shader *wgsl.Shader
	frame  wgsl.Frame
}

func (u *userProgram) appendKey(key []byte) []byte {
	key = binary.AppendUvarint(key, u.shader.ID())
	for _, isInline := range u.frame.InUniforms {
		key = append(key, byte(bit(isInline)))
	}
	return key
}

const (
	// mostGroups along each axis of a dispatch, and mostLayers of threads along z, are what every device has.
	mostGroups, mostLayers = 65535, 64
	// leastOperations is what even a short invocation is taken to cost, since it may wait for memory or an atomic.
	leastOperations = 1000
	// It takes so many invocations to fill a large GPU, or the cores of a software one. A piece of fewer is no quicker.
	fillsHardware, fillsSoftware = 1 << 18, 1 << 10
)

// Refusal returns why the device cannot run a launch, or nil.
func (d Device) Refusal(l *backend.Launch, hasFloat64 bool) error {
	s, buffers := l.Shader, 0
	for _, b := range l.Bindings {
		buffers += bit(b.Words == nil)
	}
	var cause string
	switch size := s.WorkgroupSize; {
	case s.Needs.F64 && !hasFloat64:
		cause = "uses f64, which this GPU lacks"
	case s.Needs.F16 && !d.Float16:
		cause = "uses f16, which takes backend/vulkan and a GPU that has it"
	case s.Needs.I64 && !d.Int64:
		cause = "uses i64 or u64, which takes backend/vulkan and a GPU that has them"
	case s.Needs.Subgroups && d.SubgroupSize == 0:
		cause = "uses subgroups, which takes backend/vulkan and a GPU that has them"
	case size[0]*size[1]*size[2] > d.Threads || size[2] > mostLayers:
		cause = fmt.Sprintf("has workgroups of %v, and the most is %d threads, with %d along z",
			size, d.Threads, mostLayers)
	case s.WorkgroupBytes > d.WorkgroupBytes:
		cause = fmt.Sprintf("has %d bytes of workgroup memory, and the most is %d", s.WorkgroupBytes, d.WorkgroupBytes)
	case buffers >= d.StorageBuffers: // one is for the faults
		cause = fmt.Sprintf("binds %d buffers, and the most is %d", buffers, d.StorageBuffers-1)
	default:
		return nil
	}
	return fmt.Errorf("%w: the shader %s", errors.ErrUnsupported, cause)
}

// PlanLaunch sets job to one piece of a launch after another, and calls run for each, up to the first error.
// A piece has about so much work.
func (d Device) PlanLaunch(job *Job, l *backend.Launch, work float64, run func() error) error {
	needs := l.Shader.Needs
	user := &userProgram{l.Shader, wgsl.Frame{
		ForSPIRV: d.DoubleBits || needs.F16 || needs.I64 || needs.Subgroups, Software: d.Software,
	}}
	whole := wgsl.Launch{Workgroups: l.Workgroups}
	var bindings []Binding
	for k, b := range l.Bindings {
		view := wgsl.View{Count: b.Count, Words: b.Words}
		if b.Words == nil {
			var bound Binding
			bound, view.Start = d.bind(b.View)
			bound.Writes = l.Shader.Bindings[k].IsWritten
			bindings = append(bindings, bound)
		}
		whole.Views, user.frame.InUniforms = append(whole.Views, view), append(user.frame.InUniforms, b.Words != nil)
	}
	bindings = append(bindings, Binding{Kind: FaultWord, Writes: true, Words: FaultWords})

	size := l.Shader.WorkgroupSize
	threads, fills := size[0]*size[1]*size[2], fillsHardware
	if d.Software {
		fills = fillsSoftware
	}
	perGroup := float64(threads) * max(l.Shader.Operations(whole.Views), leastOperations)
	most := max(int(min(work/perGroup, 1<<30)), fills/threads)
	for first, groups := range pieces(l.Workgroups, most) {
		job.reset()
		job.HasFaults = true
		piece := job.addDispatch()
		piece.Program, piece.IsGuess, piece.Work = Program{device: d, user: user}, true, perGroup
		for axis, count := range groups {
			piece.Groups[axis], piece.Work = uint32(count), piece.Work*float64(count)
		}
		whole.First = first
		piece.Uniforms = l.Shader.AppendUniforms(piece.Uniforms, user.frame, whole)
		piece.Bindings = append(piece.Bindings, bindings...)
		if err := run(); err != nil {
			return err
		}
	}
	return nil
}

// pieces cuts a grid of workgroups into boxes of at most so many. It yields the first of each, and its size.
func pieces(grid [3]int, most int) iter.Seq2[[3]int, [3]int] {
	var step [3]int
	for axis, count := range grid {
		step[axis] = max(min(count, mostGroups, most), 1)
		most /= step[axis]
	}
	return func(yield func(first, size [3]int) bool) {
		if min(grid[0], grid[1], grid[2]) == 0 {
			return
		}
		for z := 0; z < grid[2]; z += step[2] {
			for y := 0; y < grid[1]; y += step[1] {
				for x := 0; x < grid[0]; x += step[0] {
					size := [3]int{min(step[0], grid[0]-x), min(step[1], grid[1]-y), min(step[2], grid[2]-z)}
					if !yield([3]int{x, y, z}, size) {
						return
					}
				}
			}
		}
	}
}
