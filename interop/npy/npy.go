// Package npy reads and writes NumPy's .npy and .npz files as flows, in bounded memory.
//
//	mean, err := npy.Read[float32]("samples.npy").Mean().Get(ctx)
//
// An element is a number, a bool, or for complex numbers [2]float32 or [2]float64.
package npy

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/millrace-go/millrace/flow"
)

// Array is an array in a file, whose header has been checked. It holds nothing open, and is safe for concurrent use.
type Array struct {
	header
	// name is for errors.
	name string
	open func() (*contents, error)
	// version tells it from what a later pass may find by the same path.
	version os.FileInfo
	// isMember says that it lies in an archive.
	isMember bool
}

var errNoArray = errors.New("npy: an Array is nil or zero; make it with Open")

// contents is the bytes of a .npy file, from the first on.
type contents struct {
	io.Reader
	file *os.File
	// version is what the file was when it was opened.
	version os.FileInfo
	size    int64
	// random is nil where they can only be read in order.
	random io.ReaderAt
}

func (c *contents) Close() error { return c.file.Close() }

// checkUnchanged notices that the file has been written in place during a pass.
func (c *contents) checkUnchanged() error {
	now, err := c.file.Stat()
	if err == nil && !isSameVersion(now, c.version) {
		return errChanged
	}
	return err
}

// isSameVersion needs more than SameFile: numpy.save writes in place, and a new file can get a deleted one's number.
func isSameVersion(a, b os.FileInfo) bool {
	return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}

// DType returns NumPy's name for the type of the elements, such as float32.
func (a *Array) DType() string { return a.dtype.String() }

// Shape returns the length of each axis. A single number has none.
func (a *Array) Shape() []int { return slices.Clone(a.shape) }

// Open reads the header of a .npy file.
func Open(path string) (*Array, error) {
	open := func() (*contents, error) {
		file, info, err := openFile(path)
		if err != nil {
			return nil, err
		}
		return &contents{Reader: file, file: file, version: info, size: info.Size(), random: file}, nil
	}
	return withHeader(&Array{name: path, open: open})
}

// OpenArchive lists the arrays in a .npz file, compressed or not.
func OpenArchive(path string) (*Archive, error) {
	c, members, err := openZip(path)
	if err != nil {
		return nil, err
	}
	archive := &Archive{path: path, version: c.version}
	for _, member := range members.File {
		if name, isArray := strings.CutSuffix(member.Name, ".npy"); isArray {
			archive.names = append(archive.names, name)
		}
	}
	return archive, c.Close()
}

// Archive is a .npz file. It holds nothing open, and is safe for concurrent use.
type Archive struct {
	path    string
	names   []string
	version os.FileInfo
}

// Names returns those of the arrays, as numpy.load shows them.
func (a *Archive) Names() []string { return slices.Clone(a.names) }

// Open reads the header of an array.
func (a *Archive) Open(name string) (*Array, error) {
	if !slices.Contains(a.names, name) {
		return nil, fmt.Errorf("npy: %s has no array %q, but %q", a.path, name, a.names)
	}
	open := func() (*contents, error) { return a.openMember(name + ".npy") }
	return withHeader(&Array{name: name + " in " + a.path, open: open, isMember: true})
}

func withHeader(a *Array) (*Array, error) {
	c, h, err := a.start()
	if err != nil {
		return nil, a.explain(err)
	}
	a.header, a.version = h, c.version
	return a, c.Close()
}

// start opens the contents, and reads as far as the first element.
func (a *Array) start() (*contents, header, error) {
	c, err := a.open()
	if err != nil {
		return nil, header{}, err
	}
	h, err := readHeader(c)
	if err != nil {
		return nil, header{}, errors.Join(err, c.Close())
	}
	return c, h, nil
}

// restart is start for a pass, which must find the array that was opened.
func (a *Array) restart() (*contents, header, error) {
	c, h, err := a.start()
	if err == nil && (!isSameVersion(c.version, a.version) || !h.equals(&a.header)) {
		return nil, header{}, errors.Join(errChanged, c.Close())
	}
	return c, h, err
}

func (a *Array) explain(err error) error { return fmt.Errorf("npy: %s: %w", a.name, err) }

func openFile(path string) (*os.File, os.FileInfo, error) {
	info, err := os.Stat(path) // first, since opening a pipe would wait for a writer
	if err != nil {
		return nil, nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, nil, errors.New("it is no regular file")
	}
	file, err := os.Open(path)
	return file, info, err
}

// openZip gives contents of which only the file and its version are set.
func openZip(path string) (*contents, *zip.Reader, error) {
	file, info, err := openFile(path)
	if err != nil {
		return nil, nil, fmt.Errorf("npy: %s: %w", path, err)
	}
	members, err := zip.NewReader(file, info.Size())
	if err != nil {
		return nil, nil, errors.Join(fmt.Errorf("npy: %s is no whole .npz file: %w", path, err), file.Close())
	}
	return &contents{file: file, version: info}, members, nil
}

func (a *Archive) openMember(name string) (*contents, error) {
	c, members, err := openZip(a.path)
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(members.File, func(f *zip.File) bool { return f.Name == name })
	if at < 0 || !isSameVersion(c.version, a.version) {
		return nil, errors.Join(errChanged, c.Close())
	}
	inflated, err := members.File[at].Open()
	if err != nil {
		return nil, errors.Join(err, c.Close())
	}
	c.Reader, c.size = inflated, int64(members.File[at].UncompressedSize64)
	return c, nil
}

// Read is [Open] and then [Flow].
func Read[T any](path string) flow.Flow[T] {
	a, err := Open(path)
	if err != nil {
		return flow.Fail[T](err)
	}
	return Flow[T](a)
}

// ReadRows is [Open] and then [Rows].
func ReadRows[T any](path string) flow.Rows[T] {
	a, err := Open(path)
	if err != nil {
		return flow.Fail[T](err).Rows(1)
	}
	return Rows[T](a)
}

// Rows is [Flow] with a row for each index of the first axis. The other axes are flattened.
func Rows[T any](a *Array) flow.Rows[T] {
	elements := Flow[T](a)
	if elements.Err() != nil {
		return elements.Rows(1)
	}
	if _, cols := a.dims(); cols > 0 {
		return elements.Rows(cols)
	}
	err := fmt.Errorf("%w: rows of the shape %v have no elements", flow.ErrShape, a.shape)
	return flow.Fail[T](a.explain(err)).Rows(1)
}
