package npy

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"

	"github.com/millrace-go/millrace/flow"
	"github.com/millrace-go/millrace/interop/internal/bridge"
)

// Write computes a flow into a .npy file, a chunk at a time. The file is replaced only once all is written,
// so it can be one that the flow reads, and after an error it is as it was.
func Write[T any](ctx context.Context, path string, f flow.Flow[T]) error {
	return replaceFile(path, func(file *os.File) error { return Named("", f).write(ctx, file) })
}

// WriteRows is [Write] for a matrix.
func WriteRows[T any](ctx context.Context, path string, r flow.Rows[T]) error {
	return replaceFile(path, func(file *os.File) error { return NamedRows("", r).write(ctx, file) })
}

// WriteArchive is [Write] for several arrays, into a .npz file as numpy.savez writes it.
func WriteArchive(ctx context.Context, path string, members ...Member) error {
	return replaceFile(path, func(file *os.File) error {
		archive, isTaken := zip.NewWriter(file), map[string]bool{}
		for _, m := range members {
			if m.name == "" || isTaken[m.name] {
				return fmt.Errorf("each array needs a name of its own, and one has %q", m.name)
			}
			isTaken[m.name] = true
			if err := m.addTo(ctx, archive, filepath.Dir(file.Name())); err != nil {
				return fmt.Errorf("%s: %w", m.name, err)
			}
		}
		return archive.Close()
	})
}

// Member is an array with its name, for [WriteArchive].
type Member struct {
	name string
	// write fills an empty file.
	write func(ctx context.Context, file *os.File) error
}

// Named returns a member with one axis.
func Named[T any](name string, f flow.Flow[T]) Member {
	return member(name, f, func(count int64) (string, error) { return fmt.Sprintf("(%d,)", count), nil })
}

// NamedRows returns a member with two axes.
func NamedRows[T any](name string, r flow.Rows[T]) Member {
	return member(name, r.Flat(), func(count int64) (string, error) {
		if err := bridge.CheckShape(r); err != nil {
			return "", err
		}
		rows, cols := bridge.Shape(r, count)
		return fmt.Sprintf("(%d, %d)", rows, cols), nil
	})
}

// headerBytes holds any header with two axes, and aligns the elements as NumPy does.
const headerBytes = 128

// member writes the header last, since only running may tell the shape.
func member[T any](name string, f flow.Flow[T], shapeOf func(count int64) (string, error)) Member {
	return Member{name, func(ctx context.Context, file *os.File) error {
		d, ok := dtypeOf[T]()
		if !ok {
			return fmt.Errorf("NumPy has no dtype for %v; convert it with flow.As or flow.MapTo", reflect.TypeFor[T]())
		}
		elements, count := io.NewOffsetWriter(file, headerBytes), int64(0)
		for chunk, err := range f.Chunks(ctx) {
			if err == nil {
				_, err = elements.Write(bridge.Recast[byte](chunk))
			}
			if err != nil {
				return err
			}
			count += int64(len(chunk))
		}
		shape, err := shapeOf(count)
		if err == nil {
			text := fmt.Sprintf("{'descr': %s, 'fortran_order': False, 'shape': %s, }", d.describe(), shape)
			_, err = file.WriteAt(framed(text, headerBytes), 0)
		}
		return err
	}}
}

// addTo goes through a file in a folder, since an archive is written in order.
func (m Member) addTo(ctx context.Context, archive *zip.Writer, folder string) (err error) {
	spool, err := os.CreateTemp(folder, ".npy-*")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, spool.Close(), os.Remove(spool.Name())) }()
	if err := m.write(ctx, spool); err != nil {
		return err
	}
	w, err := archive.CreateHeader(&zip.FileHeader{Name: m.name + ".npy", Method: zip.Store})
	if err == nil {
		_, err = io.Copy(w, spool)
	}
	return err
}
