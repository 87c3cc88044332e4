package npy

import (
	"archive/zip"
	"context"
	"fmt"
	"io"
	"os"

	"github.com/millrace-go/millrace/flow"
)

// Member is an array with its name, for [WriteArchive].
type Member struct {
	name string
	// err is what is known to be wrong before a run.
	err error
	// prepare returns what a run must compute, and what writes the array after that run.
	prepare func() ([]flow.Output, writer)
}

type writer func(context.Context, io.Writer) error

// Named returns a member with one axis.
func Named[T any](name string, f flow.Flow[T]) Member { return computed(name, vectorOf(f)) }

// NamedRows returns a member with two axes.
func NamedRows[T any](name string, r flow.Rows[T]) Member { return computed(name, matrixOf(r)) }

func computed[T any](name string, r result[T]) Member {
	return Member{name: name, err: r.check(), prepare: r.hold}
}

// NamedFile returns a member that is a copy of a .npy file, which is made in bounded memory.
func NamedFile(name, path string) Member {
	a, err := Open(path)
	return Member{name: name, err: err, prepare: func() ([]flow.Output, writer) { return nil, a.copyTo }}
}

// WriteArchive is [Write] for several arrays, into a .npz file as numpy.savez writes it.
//
// One [flow.Run] computes the members into memory, so that they can be results of one stream. An array that is too
// large for that, or is on another backend than the rest, goes through [Write] and then [NamedFile].
func WriteArchive(ctx context.Context, path string, members ...Member) error {
	return replaceFile(path, func(file *os.File) error {
		if err := checkMembers(members); err != nil {
			return err
		}
		writers, err := runMembers(ctx, members)
		if err != nil {
			return err
		}
		archive := zip.NewWriter(file)
		for k, m := range members {
			w, err := archive.CreateHeader(&zip.FileHeader{Name: m.name + ".npy", Method: zip.Store})
			if err == nil {
				err = writers[k](ctx, w)
			}
			if err != nil {
				return fmt.Errorf("%s: %w", m.name, err)
			}
		}
		return archive.Close()
	})
}

func checkMembers(members []Member) error {
	isTaken := map[string]bool{}
	for _, m := range members {
		if m.name == "" || isTaken[m.name] {
			return fmt.Errorf("each array needs a name of its own, and one has %q", m.name)
		}
		isTaken[m.name] = true
		if m.err != nil {
			return fmt.Errorf("%s: %w", m.name, m.err)
		}
	}
	return nil
}

// runMembers returns what writes each member. It takes one run, since a second would find a channel drained.
func runMembers(ctx context.Context, members []Member) ([]writer, error) {
	var outputs []flow.Output
	var writers []writer
	for _, m := range members {
		own, write := m.prepare()
		outputs, writers = append(outputs, own...), append(writers, write)
	}
	return writers, flow.Run(ctx, outputs...)
}

// copyTo writes the header and the elements as they are.
func (a *Array) copyTo(ctx context.Context, w io.Writer) error {
	c, h, err := a.restart()
	if err != nil {
		return a.explain(err)
	}
	defer c.Close() //nolint:errcheck // it was only read
	size := h.offset + h.count*int64(h.dtype.bytes)
	whole := io.NewSectionReader(c.random, 0, size)
	for left := size; left > 0; left -= chunkBytes {
		if err := ctx.Err(); err != nil {
			return err
		}
		if _, err := io.CopyN(w, whole, min(left, chunkBytes)); err != nil {
			return a.explain(cutShort(err))
		}
	}
	if err := c.checkUnchanged(); err != nil {
		return a.explain(err)
	}
	return nil
}
