// Package golden compares what a test prints with files that are checked in. This rewrites them all:
//
//	go test ./internal/lower ./backend/internal/gpu/shader -run Golden -update
package golden

import (
	"errors"
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// Check fails the test unless a folder holds just the given texts, by name.
func Check(t *testing.T, folder string, files map[string]string) {
	t.Helper()
	if *update {
		if err := write(folder, files); err != nil {
			t.Fatal(err)
		}
	}
	want, err := read(os.DirFS(folder))
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, files); diff != "" {
		t.Errorf("%s differs; if that is meant, run the test with -update (-files +now):\n%.4000s", folder, diff)
	}
}

func write(folder string, files map[string]string) error {
	err := errors.Join(os.RemoveAll(folder), os.MkdirAll(folder, 0o777))
	for name, text := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o666))
	}
	return err
}

func read(folder fs.FS) (map[string]string, error) {
	names, err := fs.Glob(folder, "*")
	files := map[string]string{}
	for _, name := range names {
		text, readErr := fs.ReadFile(folder, name)
		files[name], err = string(text), errors.Join(err, readErr)
	}
	return files, err
}
