package npy_test

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/millrace-go/millrace/flow"
	"github.com/millrace-go/millrace/interop/npy"
)

// numpy runs a script in a folder, with NumPy as np.
func numpy(t *testing.T, folder, script string) {
	t.Helper()
	python := cmp.Or(os.Getenv("MILLRACE_PYTHON"), "python3")
	if err := exec.CommandContext(t.Context(), python, "-c", "import numpy").Run(); err != nil {
		if os.Getenv("CI") != "" {
			t.Fatalf("%s has no NumPy: %v", python, err)
		}
		t.Skipf("%s has no NumPy; name another in MILLRACE_PYTHON", python)
	}
	command := exec.CommandContext(t.Context(), python, "-c", "import numpy as np\n"+script)
	command.Dir = folder
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}

func counting[T flow.Scalar](n, below int) []T {
	values := make([]T, n)
	for k := range values {
		values[k] = T(k % below)
	}
	return values
}

func gives[T comparable](t *testing.T, what string, f flow.Flow[T], want []T) {
	t.Helper()
	if got, err := f.Collect(t.Context()); err != nil || !slices.Equal(got, want) {
		t.Errorf("%s gives %d elements, %v and on, and the error %v", what, len(got), got[:min(len(got), 8)], err)
	}
}

func TestEveryDTypeInEveryLayout(t *testing.T) {
	folder := t.TempDir()
	numpy(t, folder, `
x = np.arange(60).reshape(3, 4, 5)
for code in 'i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 c8 c16 b1'.split():
    for end, name in ('<', 'little'), ('>', 'big'):
        for order in 'CF':
            values = x - 1j * x if code[0] == 'c' else x % 2 if code == 'b1' else x
            np.save(f'{code}-{name}-{order}', values.astype(end + code, order=order))`)
	var pairs [][2]float64
	var odd []bool
	for k := range 60 {
		pairs, odd = append(pairs, [2]float64{float64(k), float64(-k)}), append(odd, k%2 == 1)
	}
	for _, layout := range []string{"-little-C", "-little-F", "-big-C", "-big-F"} {
		path := func(code string) string { return filepath.Join(folder, code+layout+".npy") }
		for _, code := range []string{"i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8"} {
			gives(t, code+layout, npy.Read[float32](path(code)), counting[float32](60, 60))
			gives(t, code+layout, npy.Read[int](path(code)), counting[int](60, 60))
		}
		gives(t, "bools"+layout, npy.Read[bool](path("b1")), odd)
		gives(t, "bools as numbers"+layout, npy.Read[int32](path("b1")), counting[int32](60, 2))
		gives(t, "complex128"+layout, npy.Read[[2]float64](path("c16")), pairs)
		gives(t, "complex64"+layout, flow.MapTo[[2]float64](npy.Read[[2]float32](path("c8")), "vec2<f64>(x)"), pairs)
		gives(t, "row sums"+layout, npy.ReadRows[int32](path("i2")).Sum(), []int32{190, 590, 990})
	}
}

func TestLargeArraysAndArchives(t *testing.T) {
	folder := t.TempDir()
	numpy(t, folder, `
x = np.arange(4_500_000, dtype='f4') % 1001
arrays = dict(flat=x, tall=np.asfortranarray(x.reshape(-1, 3)), wide=np.asfortranarray(x.reshape(3, -1)),
              empty=np.zeros((0, 7), 'f4'), single=np.float32(0))
for name, array in arrays.items():
    np.save(name, array)
np.savez('stored', words=np.array(['a']), **arrays)
np.savez_compressed('deflated', **arrays)
for version in (2, 0), (3, 0):
    with open(f'version{version[0]}.npy', 'wb') as file:
        np.lib.format.write_array(file, x[:9], version)
with open('two.npy', 'wb') as file:
    np.save(file, x[:9])
    np.save(file, x[9:20])`)
	all := counting[float32](4_500_000, 1001)
	arrays := map[string][]float32{"flat": all, "tall": all, "wide": all, "empty": nil, "single": {0}}
	for name, want := range arrays {
		gives(t, name, npy.Read[float32](filepath.Join(folder, name+".npy")), want)
	}
	for _, name := range []string{"version2", "version3", "two"} {
		gives(t, name, npy.Read[float32](filepath.Join(folder, name+".npy")), all[:9])
	}
	for _, file := range []string{"stored.npz", "deflated.npz"} {
		archive, err := npy.OpenArchive(filepath.Join(folder, file))
		if err != nil {
			t.Fatal(err)
		}
		for name, want := range arrays {
			a, err := archive.Open(name)
			if err != nil {
				t.Fatal(err)
			}
			gives(t, name+" in "+file, npy.Flow[float32](a), want)
		}
	}

	a, err := npy.Open(filepath.Join(folder, "tall.npy"))
	if got := fmt.Sprint(a.DType(), a.Shape(), err); got != "float32[1500000 3] <nil>" {
		t.Errorf("the header gives %s", got)
	}
	x := npy.Flow[float32](a)
	gives(t, "two passes", x.Map("peak - x", flow.Vars{"peak": x.Max()}).Take(2), []float32{1000, 999})
}

func TestALargeFileIsTheSameForAnyNumberOfCores(t *testing.T) {
	folder := t.TempDir()
	numpy(t, folder, `np.save('x', np.arange(4_500_001, dtype='>i8'))`)
	want := counting[int64](4_500_001, 4_500_001)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, cores := range []int{1, 3, 16} {
		runtime.GOMAXPROCS(cores)
		gives(t, fmt.Sprint(cores, " cores"), npy.Read[int64](filepath.Join(folder, "x.npy")), want)
	}
}

func TestNumPyReadsWhatWeWrite(t *testing.T) {
	folder, ctx := t.TempDir(), t.Context()
	path := func(name string) string { return filepath.Join(folder, name) }
	x := flow.Range(3_000_000)
	even := x.Filter("x % 2u == 0u")
	for _, err := range []error{
		npy.Write(ctx, path("flat.npy"), x),
		npy.Write(ctx, path("empty.npy"), flow.From([]int8{})),
		npy.WriteRows(ctx, path("rows.npy"), flow.As[float64](even).Rows(3)),
		npy.WriteRows(ctx, path("columns.npy"), even.Rows(3).Transpose()),
		npy.WriteArchive(ctx, path("all.npz"),
			npy.Named("halves", flow.As[flow.Float16](x.Take(5))),
			npy.Named("complex", flow.From([][2]float32{{1, 2}})),
			npy.NamedRows("bools", flow.MapTo[bool](x.Take(6), "x > 3u").Rows(2))),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	numpy(t, folder, `
def check(got, want):
    np.testing.assert_array_equal(got, want, strict=True)
x = np.arange(3_000_000, dtype='u4')
check(np.load('flat.npy', mmap_mode='r'), x)
check(np.load('empty.npy'), np.zeros(0, 'i1'))
check(np.load('rows.npy'), x[::2].reshape(-1, 3).astype('f8'))
check(np.load('columns.npy'), x[::2].reshape(-1, 3).T)
arrays = np.load('all.npz')
check(arrays['halves'], x[:5].astype('f2'))
check(arrays['complex'], np.array([1 + 2j], 'c8'))
check(arrays['bools'], x[:6].reshape(3, 2) > 3)`)
}

func TestAnArchiveOfSeveralResultsOfOneStream(t *testing.T) {
	chunks := make(chan []int64, 1)
	chunks <- []int64{1, 1, 3}
	close(chunks)
	once := flow.Stream(func(yield func([]int64, error) bool) {
		for chunk := range chunks {
			if !yield(chunk, nil) {
				return
			}
		}
	})
	folder, groups := t.TempDir(), flow.GroupBy(once, once)
	path := filepath.Join(folder, "large.npy")
	if err := npy.WriteRows(t.Context(), path, flow.Range(3_000_000).Filter("x % 2u == 0u").Rows(3)); err != nil {
		t.Fatal(err)
	}
	large := npy.NamedFile("large", path)
	err := errors.Join(
		npy.WriteArchive(t.Context(), filepath.Join(folder, "alone.npz"), large),
		npy.WriteArchive(t.Context(), filepath.Join(folder, "all.npz"), npy.Named("keys", groups.Keys()), large,
			npy.Named("sums", groups.Sum()), npy.Named("rows", once), npy.Named("other", flow.Range(2))))
	if err != nil {
		t.Fatal(err)
	}
	gives(t, "the rows", npy.Flow[int64](memberOf(t, filepath.Join(folder, "all.npz"), "rows")), []int64{1, 1, 3})
	gives(t, "the sums", npy.Flow[int64](memberOf(t, filepath.Join(folder, "all.npz"), "sums")), []int64{2, 3})
	numpy(t, folder, `
arrays = np.load('all.npz')
want = dict(keys=[1, 3], large=np.arange(0, 3_000_000, 2).reshape(-1, 3), sums=[2, 3], rows=[1, 1, 3], other=[0, 1])
assert arrays.files == list(want)
for name in want:
    np.testing.assert_array_equal(arrays[name], want[name])
np.testing.assert_array_equal(np.load('alone.npz')['large'], want['large'])`)
}
