package conformance

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"testing"

	"github.com/millrace-go/millrace/conformance/internal/program"
	"github.com/millrace-go/millrace/flow"
)

// setting returns the number in an environment variable, or else usual.
func (s *suite) setting(name string, usual uint64) uint64 {
	text := os.Getenv(name)
	if text == "" {
		return usual
	}
	n, err := strconv.ParseUint(text, 10, 64)
	if err != nil {
		s.Fatalf("%s: %v", name, err)
	}
	return n
}

// randomPrograms runs MILLRACE_PROGRAMS programs, whose seeds count up from MILLRACE_PROGRAM_SEED.
func randomPrograms(s *suite) {
	usual := uint64(100)
	if testing.Short() {
		usual = 20
	}
	first := s.setting("MILLRACE_PROGRAM_SEED", 0)
	for n := range s.setting("MILLRACE_PROGRAMS", usual) {
		s.checkProgram(first + n)
	}
	s.checkProgram(2307) // a large loop that diverges, for which lavapipe 22 likes to inline uniforms
	s.checkProgram(7349) // a result of an inner loop that it would keep in the register of that loop's variable
}

// randomShaders runs some programs as whole shaders. Its seeds are fixed, since in a shader select guards less:
// it evaluates both arms, loops and all. Odd ones keep to standard WGSL.
func randomShaders(s *suite) {
	const entryPoint = `@group(0) @binding(0) var<storage, read_write> out: array<u32>;
		@compute @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3u) { out[id.x] = f(out[id.x]); }`
	for seed := uint64(1); seed < 40; seed += 2 {
		p := program.Generate(seed)
		var xs, want []uint32
		for k := range uint32(32) {
			x := argument(k)
			if result, verdict := p.Run(x); verdict == program.Succeeds {
				xs, want = append(xs, x), append(want, result)
			}
		}
		shader := s.shader(p.String() + entryPoint)
		results := flow.Dispatch[uint32](shader, [3]int{len(xs), 1, 1}, len(xs), flow.Vars{"out": xs})
		if got, err := results.On(s.backend).Collect(s.Context()); err != nil || !slices.Equal(got, want) {
			s.Fatalf("seed %d: f of %v is %v, want %v; the error is %v\n%s", seed, xs, got, want, err, p)
		}
	}
}

func (s *suite) checkProgram(seed uint64) {
	p := program.Generate(seed)
	if p.HasFloat64 && !s.backend.Limits().Float64 {
		return
	}
	if err := s.compareWithInterpreter(p); err != nil {
		s.Fatalf("MILLRACE_PROGRAM_SEED=%d: %v\n%s with %v", seed, err, p, p.Vars)
	}
}

// compareWithInterpreter runs all arguments that must succeed at once. Then it adds a few others, one at a time.
func (s *suite) compareWithInterpreter(p *program.Program) error {
	const arguments, faultsTried = 96, 3
	lib, err := flow.Define(p.String())
	if err != nil {
		return err
	}
	byVerdict, want := map[program.Verdict][]uint32{}, map[uint32]uint32{}
	for k := range uint32(arguments) {
		x := argument(k)
		result, verdict := p.Run(x)
		byVerdict[verdict], want[x] = append(byVerdict[verdict], x), result
	}
	compare := func(verdict program.Verdict, more ...uint32) error {
		xs := slices.Concat(more, byVerdict[program.Succeeds])
		got, err := of(s, xs...).Map(p.Call, lib, flow.Vars(p.Vars)).Collect(s.Context())
		isFault := errors.Is(err, flow.ErrIndex) || p.MaySpin && errors.Is(err, flow.ErrLoop)
		switch {
		case isFault && verdict != program.Succeeds:
			return nil
		case err != nil:
			return fmt.Errorf("f of %v: %w", xs, err)
		case verdict == program.Fails:
			return fmt.Errorf("f(%d) is %d, want an error", xs[0], got[0])
		}
		for k, x := range xs {
			if got[k] != want[x] {
				return fmt.Errorf("f(%d) is %d, want %d", x, got[k], want[x])
			}
		}
		return nil
	}
	err = compare(program.Succeeds)
	for _, verdict := range []program.Verdict{program.MayFail, program.Fails} {
		for _, x := range byVerdict[verdict][:min(len(byVerdict[verdict]), faultsTried)] {
			err = errors.Join(err, compare(verdict, x))
		}
	}
	return err
}

// argument returns small numbers, and now and then a large one.
func argument(k uint32) uint32 {
	if k%4 == 3 {
		return k * 0x9e3779b9
	}
	return k
}
