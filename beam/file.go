package flowbeam

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// File is a file as it was when the pipeline was built. It is an error if a worker finds it changed.
type File struct {
	// Path is absolute.
	Path string
	// Size is in bytes, and Modified in nanoseconds since 1970.
	Size, Modified int64
}

func fileOf(path string, info os.FileInfo) File {
	return File{Path: path, Size: info.Size(), Modified: info.ModTime().UnixNano()}
}

// findFiles returns those that match a pattern, in the order of their names.
func findFiles(pattern string) (files []File, err error) {
	if strings.Contains(pattern, "://") {
		return nil, fmt.Errorf("%s is a URL; mount it at the same path here and on each worker", pattern)
	}
	paths, err := filepath.Glob(pattern)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", pattern, err)
	}
	if len(paths) == 0 {
		return nil, fmt.Errorf("no file matches %q", pattern)
	}
	for _, path := range paths {
		path, err := filepath.Abs(path) // only now, since the working folder's name is no pattern
		if err != nil {
			return nil, err
		}
		info, err := os.Stat(path)
		if err != nil {
			return nil, err
		}
		if !info.Mode().IsRegular() {
			return nil, fmt.Errorf("%s is no regular file", path)
		}
		files = append(files, fileOf(path, info))
	}
	return files, nil
}

// openAt returns the contents from an offset on.
func (f File) openAt(offset int64) (io.ReadCloser, error) {
	info, err := os.Stat(f.Path) // first, since opening a pipe would wait for a writer
	if err != nil {
		return nil, err
	}
	if fileOf(f.Path, info) != f {
		return nil, errors.New("the file has changed since the pipeline was built")
	}
	file, err := os.Open(f.Path)
	if err != nil {
		return nil, err
	}
	if _, err := file.Seek(offset, io.SeekStart); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}
