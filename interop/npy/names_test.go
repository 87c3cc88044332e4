package npy_test

import (
	"archive/zip"
	"bytes"
	"io"
	"slices"
	"testing"

	"github.com/millrace-go/millrace/interop/npy"
)

func TestArchiveNames(t *testing.T) {
	var zipped bytes.Buffer
	members := zip.NewWriter(&zipped)
	for _, name := range []string{"weights.npy", "notes.txt", "layer/bias.npy", "a.npy.npy"} {
		member, err := members.Create(name)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := io.WriteString(member, file(header("'|u1'", "(6,)"), 6)); err != nil {
			t.Fatal(err)
		}
	}
	if err := members.Close(); err != nil {
		t.Fatal(err)
	}
	archive, err := npy.OpenArchive(saved(t, zipped.String()))
	if err != nil {
		t.Fatal(err)
	}

	want := []string{"weights", "layer/bias", "a.npy"} // only arrays, in the order of the file
	got := archive.Names()
	if !slices.Equal(got, want) {
		t.Fatalf("got %q, want %q", got, want)
	}
	clear(got)
	if again := archive.Names(); !slices.Equal(again, want) {
		t.Errorf("after a change to the first result got %q, want %q", again, want)
	}
}
