//go:build cgo

package gputest

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/millrace-go/millrace/backend/internal/gpu/driver"
	"github.com/millrace-go/millrace/backend/internal/gpu/driver/webgpu"
	"github.com/millrace-go/millrace/flow"
)

func init() { drivers["webgpu"] = webgpu.Adapters }

// openAsMetal treats the machine's adapter as it would Apple's, with a largest buffer of 64 MiB.
func openAsMetal(t *testing.T) *Backend {
	return openerOf(t, func() ([]driver.Adapter, error) {
		adapters, err := webgpu.Adapters()
		adapters = slices.Clone(adapters)
		for k := range adapters {
			adapters[k].Limits = webgpu.OnMetal(adapters[k].Limits)
			adapters[k].Limits.BufferBytes = 64 << 20
		}
		return adapters, err
	})(Options{})
}

func TestMetalsLimits(t *testing.T) {
	b := openAsMetal(t)
	b.Inspect(func(source string) {
		if !strings.Contains(source, "@workgroup_size(256)") || strings.Count(source, "@binding") > 30 {
			t.Errorf("Metal may skip this shader:\n%s", source)
		}
	})
	vars, terms := flow.Vars{}, []string{"t[x]"}
	for k := range uint32(40) {
		vars[fmt.Sprint("v", k)] = []uint32{k, 2 * k}
		terms = append(terms, fmt.Sprint("v", k))
	}
	vars["t"] = []uint32{1000, 2000}
	got, err := flow.Range(2).On(b).Map(strings.Join(terms, " + "), vars).Collect(t.Context())
	if err != nil || !slices.Equal(got, []uint32{1780, 3560}) {
		t.Errorf("41 inputs give %v and the error %v", got, err)
	}
	counts, err := flow.Bincount(flow.Range(1<<16).On(b).Map("x & 1u"), 2).Collect(t.Context())
	if err != nil || counts[0] != 1<<15 || counts[1] != 1<<15 {
		t.Errorf("the counts are %v, and the error is %v", counts, err)
	}

	for kept := 0; kept <= 64; kept += 16 { // MiB
		part, err := flow.Range(4 << 20).On(b).Keep(t.Context())
		if errors.Is(err, flow.ErrMemory) && kept >= 48 {
			return
		}
		must(t, err)
		t.Cleanup(func() { _ = part.Close() })
	}
	t.Error("more is kept than the largest buffer holds")
}

func TestADroppedPassIsAnError(t *testing.T) {
	b := openAsMetal(t)
	b.setWork(1000) // so that a sort has several passes
	xs := uniform(300)
	for dropped := 1; ; dropped++ {
		passes := 0
		b.inject(func(call string) error {
			if call != "encode pass" {
				return nil
			}
			if passes++; passes == dropped {
				return driver.ErrSkip
			}
			return nil
		})
		got, err := flow.From(xs).On(b).Sort().Collect(t.Context())
		if passes < dropped {
			if err != nil || !slices.Equal(got, slices.Sorted(slices.Values(xs))) || passes < 4 || b.InUse() != 0 {
				t.Errorf("%d passes give the error %v, and leave %d words in use", passes, err, b.InUse())
			}
			return
		}
		if err == nil || !strings.Contains(err.Error(), "has dropped work") {
			t.Errorf("without pass %d, the error is %v", dropped, err)
		}
	}
}
