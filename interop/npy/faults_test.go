package npy_test

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/millrace-go/millrace/flow"
	"github.com/millrace-go/millrace/interop/npy"
)

func file(header string, dataBytes int) string {
	return fmt.Sprintf("\x93NUMPY\x01\x00%c\x00%s\n%s", len(header)+1, header, make([]byte, dataBytes))
}

func header(dtype, shape string) string {
	return fmt.Sprintf("{'descr': %s, 'fortran_order': False, 'shape': %s, }", dtype, shape)
}

func saved(t testing.TB, contents string) string {
	path := filepath.Join(t.TempDir(), "x.npy")
	if err := os.WriteFile(path, []byte(contents), 0o640); err != nil {
		t.Fatal(err)
	}
	return path
}

func says(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want one with %q", err, want)
	}
}

var badFiles = map[string]string{
	"":                                    "cut short in its header",
	"1.5,2.5,3.5\n":                       "no .npy file",
	"PK\x03\x04\x14\x00\x00\x00":          "OpenArchive",
	"\x93NUMPY\x09\x00":                   "unknown version 9",
	"\x93NUMPY\x02\x00\xff\xff\xff\xff":   "claims 4294967295 bytes",
	file(header("'<f4'", "(3,)"), 0)[:30]: "cut short in its header",

	file(header("'<f4'", "(3,)"), 11):                          "takes 12 bytes, and it has 11",
	file(header("'<f4'", "(3,)"), 16):                          "does not match its size",
	file(header("'<f4'", "(1000000, 1000000)"), 8):             "cut short",
	file(header("'<f4'", "(2000000000, 2000000000, 4, 0)"), 0): "no file can hold",
	file(header("'<f4'", "(-1,)"), 8):                          "no file can hold",
	file(header("'<f4'", "(x,)"), 8):                           "malformed",
	file(header("'<U3'", "(1,)"), 12):                          "dtype '<U3'",
	file(header("'|O'", "(1,)"), 8):                            "dtype '|O'",
	file(header("'<f16'", "(1,)"), 16):                         "dtype '<f16'",
	file(header("[('a', '<f4')]", "(1,)"), 4):                  "dtype [('a', '<f4')]",
	file(header("'<c8'", "(1,)"), 8):                           "complex64 cannot be read as float32",
	file("{'descr': '<f4', 'fortran_order': True}", 4):         "malformed",
	file(header("'<f4'", "123"), 8):                            "malformed",
	file(header("'}'", "(1,)"), 4):                             "malformed",
}

func TestBadFilesNameTheCause(t *testing.T) {
	for contents, want := range badFiles {
		says(t, npy.Read[float32](saved(t, contents)).Err(), want)
	}
	says(t, npy.Read[float32](t.TempDir()).Err(), "no regular file")
	says(t, npy.Read[complex64](saved(t, file(header("'<c8'", "(1,)"), 8))).Err(), "read it as [2]float32")
	says(t, npy.Flow[float32](nil).Err(), "Open")
	says(t, npy.ReadRows[float32](saved(t, file(header("'<f4'", "(3, 0)"), 0))).Err(), "no elements")
	if err := npy.ReadRows[float32](filepath.Join(t.TempDir(), "none")).Err(); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("a missing file gives %v", err)
	}
}

func FuzzRead(f *testing.F) {
	for contents := range badFiles {
		f.Add(contents)
	}
	f.Fuzz(func(t *testing.T, contents string) {
		if got, _ := npy.Read[float32](saved(t, contents)).Collect(t.Context()); len(got) > len(contents) {
			t.Errorf("%d bytes give %d elements", len(contents), len(got))
		}
	})
}

func TestHeadersOfOtherWriters(t *testing.T) {
	for _, text := range []string{
		"{'descr': '<f4', 'fortran_order': False, 'shape': (2, 3)}  ",
		"{'descr': '<f4', 'fortran_order': False, 'shape': (2L, 3L), }",
		"{'descr':'<f4','fortran_order':False,'shape':(2,3,)}",
		`{"shape" : (2, 3), "fortran_order" : False, "descr" : "<f4"}`,
	} {
		gives(t, text, npy.ReadRows[float32](saved(t, file(text, 24))).Sum(), []float32{0, 0})
	}
}

func TestAnyByteButZeroIsTrue(t *testing.T) {
	path := saved(t, file(header("'|b1'", "(4,)"), 0)+"\x00\x01\x02\xff")
	gives(t, "as numbers", npy.Read[int32](path), []int32{0, 1, 1, 1})
	gives(t, "as bools", npy.Read[bool](path), []bool{false, true, true, true})
}

func TestARelativePathDoesNotLeadToAnotherFile(t *testing.T) {
	contents := file(header("'<f4'", "(2,)"), 8)
	t.Chdir(filepath.Dir(saved(t, contents)))
	x := npy.Read[float32]("x.npy")
	t.Chdir(filepath.Dir(saved(t, contents)))
	_, err := x.Sum().Get(t.Context())
	says(t, err, "changed")
}

func TestAFileThatChanges(t *testing.T) {
	ctx := t.Context()
	replace := func(path string) error { return npy.Write(ctx, path, flow.From([]float32{1, 2})) }
	for name, change := range map[string]func(path string) error{
		"replaced":       replace,
		"replaced twice": func(path string) error { return errors.Join(replace(path), replace(path)) },
		"written in place": func(path string) error {
			return os.WriteFile(path, []byte(file(header("'<f4'", "(2,)"), 0)+"12345678"), 0o640)
		},
	} {
		t.Run(name, func(t *testing.T) {
			path := aged(t, saved(t, file(header("'<f4'", "(2,)"), 8)))
			x := npy.Read[float32](path)
			gives(t, "the first pass", x, []float32{0, 0})
			if err := change(path); err != nil {
				t.Fatal(err)
			}
			_, err := x.Sum().Get(ctx)
			says(t, err, "changed")
		})
	}
}

// aged dates a file back, since the system's clock for files may not tick during a test.
func aged(t *testing.T, path string) string {
	if err := os.Chtimes(path, time.Time{}, time.Now().Add(-time.Minute)); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAFileThatChangesDuringAPass(t *testing.T) {
	contents := file(header("'<f4'", "(16000000,)"), 64_000_000)
	path, isWritten := aged(t, saved(t, contents)), false
	err := npy.Read[float32](path).ForEach(t.Context(), func(float32) error {
		if isWritten {
			return nil
		}
		isWritten = true
		return os.Chtimes(path, time.Time{}, time.Now())
	})
	says(t, err, "changed")
}

func TestAnArchiveThatChanges(t *testing.T) {
	path := saved(t, "")
	write := func() error { return npy.WriteArchive(t.Context(), path, npy.Named("x", flow.Range(2))) }
	if err := write(); err != nil {
		t.Fatal(err)
	}
	archive, err := npy.OpenArchive(path)
	if err := errors.Join(err, write()); err != nil {
		t.Fatal(err)
	}
	_, err = archive.Open("x")
	says(t, err, "changed")
}

func TestDamagedArchives(t *testing.T) {
	read := func(contents string, claimed uint64) error {
		var whole bytes.Buffer
		archive := zip.NewWriter(&whole)
		size := uint64(len(contents))
		member := &zip.FileHeader{Name: "x.npy", CRC32: 1, CompressedSize64: size, UncompressedSize64: size + claimed}
		w, err := archive.CreateRaw(member)
		if err == nil {
			_, err = w.Write([]byte(contents))
		}
		if err := errors.Join(err, archive.Close()); err != nil {
			t.Fatal(err)
		}
		opened, err := npy.OpenArchive(saved(t, whole.String()))
		if err != nil {
			return err
		}
		_, err = opened.Open("y")
		says(t, err, `no array "y", but ["x"]`)
		a, err := opened.Open("x")
		if err == nil {
			_, err = npy.Flow[float32](a).Sum().Get(t.Context())
		}
		return err
	}
	says(t, read(file(header("'<f4'", "(2,)"), 8), 0), "checksum")
	huge := strings.Replace(header("'<f4'", "(1000, 1000000000)"), "False", "True", 1)
	says(t, read(file(huge, 0), 4e12), "cut short")
	_, err := npy.OpenArchive(saved(t, "PK\x03\x04"))
	says(t, err, "no whole .npz file")
}

func TestAFailedWriteLeavesTheFile(t *testing.T) {
	path, ctx := saved(t, "before"), t.Context()
	failing := flow.MapTo[float32](flow.Range(3_000_000), "y[x]", flow.Vars{"y": make([]float32, 2_500_000)})
	if err := npy.Write(ctx, path, failing); !errors.Is(err, flow.ErrIndex) {
		t.Errorf("a failing flow gives %v", err)
	}
	one := npy.Named("x", flow.Range(1))
	says(t, npy.WriteArchive(ctx, path, one, npy.NamedFile("y", path)), "y: ")
	says(t, npy.WriteArchive(ctx, path, one, npy.Named("y", flow.Range(1).Map("nothing"))), "y: ")
	if err := npy.WriteArchive(ctx, path, one, npy.Named("y", failing)); !errors.Is(err, flow.ErrIndex) {
		t.Errorf("a failing member gives %v", err)
	}
	says(t, npy.WriteArchive(ctx, path, one, one), "a name of its own")
	says(t, npy.Write(ctx, path, flow.From([]flow.BFloat16{0})), "no dtype")
	contents, _ := os.ReadFile(path)
	if entries, _ := os.ReadDir(filepath.Dir(path)); string(contents) != "before" || len(entries) != 1 {
		t.Errorf("the file holds %.20q, in a folder with %v", contents, entries)
	}
}

func TestAFileAsAMember(t *testing.T) {
	first := file(header("'|u1'", "(2,)"), 0) + "\x07\x09"
	path, archive := saved(t, first+first), filepath.Join(t.TempDir(), "x.npz") // as after numpy.save twice
	member := npy.NamedFile("x", path)
	if err := npy.WriteArchive(t.Context(), archive, member); err != nil {
		t.Fatal(err)
	}
	gives(t, "the copy", npy.Flow[uint8](memberOf(t, archive, "x")), []uint8{7, 9})

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	says(t, npy.WriteArchive(cancelled, archive, member), context.Canceled.Error())
	if err := os.Truncate(path, int64(len(first))); err != nil {
		t.Fatal(err)
	}
	says(t, npy.WriteArchive(t.Context(), archive, member), "has changed")
}

func TestWritingOverTheInputThroughALink(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("links need privileges")
	}
	path := saved(t, file(header("'<f4'", "(2,)"), 8))
	link := path + ".link"
	if err := os.Symlink(path, link); err != nil {
		t.Fatal(err)
	}
	if err := npy.Write(t.Context(), link, npy.Read[float32](path).Map("x + 1.0")); err != nil {
		t.Fatal(err)
	}
	gives(t, "the file", npy.Read[float32](path), []float32{1, 1})
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o640 {
		t.Errorf("the file is now %v, with the error %v", info, err)
	}
}
