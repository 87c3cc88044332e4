package lower_test

import (
	"testing"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/flow"
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/internal/fake"
)

func TestWhichOpsCommute(t *testing.T) {
	for op, want := range map[string]bool{
		"max(abs(a), abs(b))": true, "sqrt(a * a + b * b)": true, "a + b + 1.0": true,
		"a": false, "b": false, "select(a, b, abs(b) > abs(a))": false, "max(a, abs(b))": false,
	} {
		var got bool
		device := fake.New(t, fake.Options{OnLaunch: func(k *fuse.Kernel, _ *backend.Window) {
			if acc := k.Sinks[0].Acc; acc != nil {
				got = acc.Commutes
			}
		}})
		if _, err := flow.From([]float32{1, 2, 3}).On(device).Reduce(op).Get(t.Context()); err != nil || got != want {
			t.Errorf("%s commutes: got %v and %v, want %v", op, got, err, want)
		}
	}
}
