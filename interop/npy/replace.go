package npy

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// replaceFile fills a new file beside the one at path, and then puts it in that one's place, with its permissions.
func replaceFile(path string, fill func(*os.File) error) (err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("npy: writing %s: %w", path, err)
		}
	}()
	target := path
	if linked, err := filepath.EvalSymlinks(path); err == nil {
		target = linked
	}
	old, err := os.Stat(target)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return err
	case !old.Mode().IsRegular():
		return errors.New("it is no regular file")
	}

	draft := filepath.Join(filepath.Dir(target), ".npy-"+rand.Text())
	file, err := os.OpenFile(draft, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer os.Remove(draft) //nolint:errcheck // it is gone if all went well
	if old != nil {
		err = file.Chmod(old.Mode().Perm())
	}
	if err == nil {
		err = fill(file)
	}
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(draft, target)
}
