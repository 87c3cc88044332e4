package npy_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/millrace-go/millrace/flow"
	"github.com/millrace-go/millrace/interop/npy"
)

func offsetOf[T any](t *testing.T, contents string) (int64, error) {
	array, err := npy.Open(saved(t, contents))
	if err != nil {
		t.Fatal(err)
	}
	return npy.Offset[T](array)
}

func inFortranOrder(header string) string { return strings.Replace(header, "False", "True", 1) }

func TestOffset(t *testing.T) {
	oneColumn := inFortranOrder(header("'|u1'", "(6, 1)"))
	for _, h := range []string{header("'|u1'", "(2, 3)"), header("'>u1'", "(6,)"), oneColumn} {
		contents := file(h, 6)
		if offset, err := offsetOf[uint8](t, contents); err != nil || offset != int64(len(contents)-6) {
			t.Errorf("%s: got %d and %v, want %d", h, offset, err, len(contents)-6)
		}
	}
}

func TestArraysThatHaveNoOffset(t *testing.T) {
	for reason, contents := range map[string]string{
		"holds int32, not float32": file(header("'<i4'", "(6,)"), 24),
		"big-endian":               file(header("'>f4'", "(6,)"), 24),
		"Fortran order":            file(inFortranOrder(header("'<f4'", "(2, 1, 3)")), 24),
	} {
		_, err := offsetOf[float32](t, contents)
		says(t, err, reason)
	}
	_, err := offsetOf[bool](t, file(header("'|b1'", "(6,)"), 6))
	says(t, err, "any bytes")
	_, err = npy.Offset[float32](nil)
	says(t, err, "make it with Open")

	path := filepath.Join(t.TempDir(), "x.npz")
	if err := npy.WriteArchive(t.Context(), path, npy.Named("x", flow.Range(1))); err != nil {
		t.Fatal(err)
	}
	_, err = npy.Offset[uint32](memberOf(t, path, "x"))
	says(t, err, "in an archive")
}

func memberOf(t *testing.T, path, name string) *npy.Array {
	t.Helper()
	archive, err := npy.OpenArchive(path)
	if err != nil {
		t.Fatal(err)
	}
	array, err := archive.Open(name)
	if err != nil {
		t.Fatal(err)
	}
	return array
}
