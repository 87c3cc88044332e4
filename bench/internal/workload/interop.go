package workload

import (
	"context"
	"errors"
	"io"
	"os"

	"github.com/apache/arrow-go/v18/arrow"
	arrowarray "github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/flow"
	flowarrow "github.com/millrace-go/millrace/interop/arrow"
	"github.com/millrace-go/millrace/interop/npy"
)

// formats holds the workloads whose data is in Arrow's memory or in a file. They read it there on any backend.
var formats = []*Workload{
	{
		Name: "arrow-sum", About: "sum over an Arrow column of n values without nulls", Size: 1e7,
		Inputs: vector(-2, 2),
		Flow: func(r *Run) error {
			column := stateOf(r, func() *arrowarray.Float32 { return columnOf(r.data.Values[0]) })
			return get(r, flowarrow.FromArray[float32](column).On(r.backend).Map(linearExpr).Sum())
		},
		Want: sumOf[float32](1e-6, linear),
	},
	{
		Name: "npy-sum", About: "sum over a .npy file of n values, which the system has cached", Size: 1e7,
		Inputs: vector(-2, 2), records: saved,
		Flow: func(r *Run) error { return get(r, fileOf(r.data).flow().On(r.backend).Map(linearExpr).Sum()) },
		Want: func(d Data) Reference {
			return summed(d.N, within(1e-6), func(i int) float64 { return linear(float64(d.Values[0][i])) })
		},
	},
	{
		Name: "npy-count", About: "the number of values in that file, by reading it", Size: 1e7,
		Inputs: vector(-2, 2), records: saved,
		Flow:      func(r *Run) error { return get(r, fileOf(r.data).flow().On(r.backend).Count()) },
		Libraries: map[string]Native{"read-file": readingBy(readWhole), "read-buffer": readingBy(readInPieces)},
		Want:      func(d Data) Reference { return listed(exactly, float64(d.N)) },
	},
}

// columnOf shares the memory of the values, so that a sum of the slice reads the very same pages.
func columnOf(values []float32) *arrowarray.Float32 {
	buffers := []*memory.Buffer{nil, memory.NewBufferBytes(arrow.Float32Traits.CastToBytes(values))}
	return arrowarray.NewFloat32Data(arrowarray.NewData(arrow.PrimitiveTypes.Float32, len(values), buffers, nil, 0, 0))
}

// npyFile is an array of float32 in a temporary file, or why there is none.
type npyFile struct {
	path       string
	valueBytes int
	err        error
}

func saved(d Data) array {
	file, err := os.CreateTemp("", "millrace-*.npy")
	if err != nil {
		return npyFile{err: err}
	}
	err = errors.Join(file.Close(), npy.Write(context.Background(), file.Name(), flow.From(d.Values[0])))
	return npyFile{file.Name(), d.Bytes(), err}
}

func fileOf(d Data) npyFile { return d.arrays[0].(npyFile) }

func (f npyFile) flow() flow.Flow[float32] {
	if f.err != nil {
		return flow.Fail[float32](f.err)
	}
	return npy.Read[float32](f.path)
}

func (f npyFile) bytes() int { return f.valueBytes }

func (f npyFile) keep(ctx context.Context, b backend.Backend) (io.Closer, error) {
	return f.flow().On(b).Keep(ctx)
}

func (f npyFile) Close() error { return os.Remove(f.path) }

// readingBy times a way to read the file. That returns how many bytes it got, so a failure is a wrong answer.
func readingBy(read func(path string, buffer []byte) int) Native {
	const headerBytes, valueBytes, bufferBytes = 128, 4, 1 << 18
	return func(d Data, _ int) func() Answer {
		buffer := make([]byte, bufferBytes)
		return func() Answer { return List[int]{(read(fileOf(d).path, buffer) - headerBytes) / valueBytes} }
	}
}

func readWhole(path string, _ []byte) int {
	all, _ := os.ReadFile(path)
	return len(all)
}

func readInPieces(path string, buffer []byte) (total int) {
	file, err := os.Open(path)
	if err != nil {
		return 0
	}
	defer file.Close() //nolint:errcheck // it was only read
	for err == nil {
		var n int
		n, err = file.Read(buffer)
		total += n
	}
	return total
}
