package gputest

import (
	"errors"
	"os"
	"testing"

	"github.com/millrace-go/millrace/backend/internal/gpu"
)

// Open returns a backend that lasts as long as the test. It skips the test where there is no adapter,
// which in CI is a failure.
func Open[O any](t testing.TB, open func(O) (*gpu.Backend, error), options O) *gpu.Backend {
	t.Helper()
	b, err := open(options)
	if errors.Is(err, gpu.ErrNoAdapter) && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = b.Close() })
	return b
}
