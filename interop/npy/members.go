package npy

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/millrace-go/millrace/flow"
)

// Member is an array with its name, for [WriteArchive].
type Member struct {
	name       string
	result     result
	isStreamed bool
}

// Named returns a member with one axis.
func Named[T any](name string, f flow.Flow[T]) Member { return Member{name: name, result: vectorOf(f)} }

// NamedRows returns a member with two axes.
func NamedRows[T any](name string, r flow.Rows[T]) Member {
	return Member{name: name, result: matrixOf(r)}
}

// Streamed returns a member that is written in bounded memory, by a run of its own. That run reads its sources anew,
// so no other member may depend on one that can be read only once, such as a [flow.Stream] of a channel.
func (m Member) Streamed() Member {
	m.isStreamed = true
	return m
}

// WriteArchive is [Write] for several arrays, into a .npz file as numpy.savez writes it.
//
// One [flow.Run] computes the members into memory, so that they can be results of one stream.
// For a member that is too large for that, or is on another backend than the rest, see [Member.Streamed].
func WriteArchive(ctx context.Context, path string, members ...Member) error {
	return replaceFile(path, func(file *os.File) error {
		if err := checkMembers(members); err != nil {
			return err
		}
		writers, err := runMembers(ctx, members, filepath.Dir(file.Name()))
		if err != nil {
			return err
		}
		archive := zip.NewWriter(file)
		for k, m := range members {
			w, err := archive.CreateHeader(&zip.FileHeader{Name: m.name + ".npy", Method: zip.Store})
			if err == nil {
				err = writers[k](w)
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
		if err := m.result.check(); err != nil {
			return fmt.Errorf("%s: %w", m.name, err)
		}
	}
	return nil
}

// runMembers computes those that are not streamed, and returns what writes each member.
func runMembers(ctx context.Context, members []Member, folder string) ([]func(io.Writer) error, error) {
	var outputs []flow.Output
	var writers []func(io.Writer) error
	for _, m := range members {
		if m.isStreamed {
			writers = append(writers, func(w io.Writer) error { return spooled(ctx, m.result, w, folder) })
			continue
		}
		output, write := m.result.hold()
		outputs, writers = append(outputs, output), append(writers, write)
	}
	return writers, flow.Run(ctx, outputs...)
}

// spooled goes through a file in a folder, since an archive is written in order.
func spooled(ctx context.Context, r result, w io.Writer, folder string) (err error) {
	spool, err := os.CreateTemp(folder, ".npy-*")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, spool.Close(), os.Remove(spool.Name())) }()
	if err := r.stream(ctx, spool); err != nil {
		return err
	}
	_, err = io.Copy(w, spool)
	return err
}
