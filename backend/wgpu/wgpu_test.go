package wgpu

import (
	"errors"
	"os"
	"testing"

	"github.com/millrace-go/millrace/backend/backendtest"
)

// open skips the test where there is no adapter. In CI that is a failure.
func open(t testing.TB, o Options) *Backend {
	t.Helper()
	o.AllowSoftware = true
	b, err := Open(o)
	if errors.Is(err, ErrNoAdapter) && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = b.Close() })
	return b
}

func TestSuite(t *testing.T) {
	b := open(t, Options{})
	t.Log(b.Name())
	backendtest.Run(t, b)
}
