package flow_test

import (
	"testing"

	"github.com/millrace-go/millrace/backend/cpu"
	"github.com/millrace-go/millrace/flow"
)

func TestWindowsKeepTheirBackend(t *testing.T) {
	b := cpu.New(cpu.Options{})
	windows, first := flow.Range(100).Windows(40).On(b), flow.Range(1)
	for name, f := range map[string]flow.Flow[uint32]{
		"a reduction": windows.Max(), "a pick": windows.Pick(first).Flat(),
		"a slice": windows.Skip(1).Max(), "a map": windows.Map("x + 1u").Max(),
	} {
		if f.Backend() != b {
			t.Errorf("%s runs on %v", name, f.Backend())
		}
	}
}
