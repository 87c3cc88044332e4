package eml

import (
	"context"
	_ "embed" // for the interpreter
	"math/bits"
	"slices"
	"strings"
	"sync"
	"text/template"

	"github.com/millrace-go/millrace/flow"
)

const (
	// blockValues is the most data that is interpreted at once. Its terms fit a binding on any GPU.
	blockValues = 1 << 23
	// batchTrees is the most trees at once. Their code fits too.
	batchTrees = 1 << 13
)

// A lane takes several rows where there are many, and decodes each step once for them all.
const (
	wideLanes = 4
	manyRows  = 1 << 12
)

//go:embed interpreter.wgsl.tmpl
var interpreterSource string

var (
	narrowInterpreter = sync.OnceValue(func() *flow.Lib { return newInterpreter(1) })
	wideInterpreter   = sync.OnceValue(func() *flow.Lib { return newInterpreter(wideLanes) })
)

// newInterpreter returns the library for lanes of some width.
func newInterpreter(width int) *flow.Lib {
	functions := template.FuncMap{"next": func(level int) int { return level + 1 }}
	var source strings.Builder
	err := template.Must(template.New("").Funcs(functions).Parse(interpreterSource)).Execute(&source, map[string]int{
		"Width": width, "Levels": bits.Len(MaxNodes / 2),
		"ReadsColumn": readsColumn, "ReadsSpine": readsSpine, "EndsSpine": endsSpine, "OperandShift": operandShift,
	})
	if err != nil {
		panic(err)
	}
	return flow.MustDefine(nodeSource + source.String())
}

// vars returns the arrays that the interpreter reads. The terms of leaves are computed beforehand, once for all trees.
func (c *code) vars(x flow.Rows[float32]) flow.Vars {
	rows, cols := x.Dims()
	data := flow.Vars{"data": x.Flat(), "cols": uint32(cols)}
	columns := flow.Cross[float32](flow.From(c.columns), flow.Range(rows),
		"term(x.Place, data[y * cols + x.Value])", data, nodes)
	constants := flow.MapTo[float32](flow.From(c.constants), "term(x.Place, x.Value)", nodes)
	return flow.Vars{"steps": c.steps, "constants": constants, "columns": columns.Flat(), "rows": uint32(rows)}
}

// interpreted is [Tree.Flow] for one block of data.
func (t Tree) interpreted(x flow.Rows[float32]) flow.Flow[float32] {
	c := encode([]Tree{t})
	rows, _ := x.Dims()
	const value = "spine0(start, &steps, &constants, &columns, x)"
	start := flow.Vars{"start": c.starts[0]}
	return flow.MapTo[float32](flow.Range(rows), value, start, c.vars(x), narrowInterpreter())
}

// interpretedMSE is [MSE] for data of a known size, but leaves NaN as it is.
func interpretedMSE(ctx context.Context, trees []Tree, x flow.Rows[float32], y flow.Flow[float32]) ([]float64, error) {
	rows, cols := x.Dims()
	blocks := ceilDiv(rows, blockValues/cols)
	blockRows := ceilDiv(rows, blocks) // all alike, so that the last needs no other kernel
	const loss = "loss(spine0(x, &steps, &constants, &columns, y), &targets, y)"
	width, interpreter := 1, narrowInterpreter
	if blockRows >= manyRows {
		width, interpreter = wideLanes, wideInterpreter
	}
	scores := make([]float64, 0, len(trees))
	for batch := range slices.Chunk(trees, batchTrees) {
		c, sums := encode(batch), make([]float64, len(batch))
		for first := 0; first < rows; first += blockRows {
			n := min(blockRows, rows-first)
			vars := c.vars(x.Skip(first).Take(n))
			vars["targets"] = y.Skip(first).Take(n)
			lanes := ceilDiv(n, width)
			losses := flow.Cross[float32](flow.From(c.starts), flow.Range(lanes), loss, vars, interpreter())
			means, err := losses.Mean().Collect(ctx)
			if err != nil {
				return nil, err
			}
			for k, mean := range means {
				sums[k] += float64(mean) * float64(lanes*width)
			}
		}
		for _, sum := range sums {
			scores = append(scores, float64(float32(sum/float64(rows))))
		}
	}
	return scores, nil
}

func ceilDiv(a, b int) int { return (a-1)/b + 1 }
