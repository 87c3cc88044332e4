// Package dataset reads public data with known answers, for tests. The folder is
// named by the environment variable MILLRACE_DATA, and tests skip without it.
package dataset

import (
	"compress/gzip"
	"encoding/csv"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"
)

func open(t testing.TB, name string) io.Reader {
	t.Helper()
	folder := os.Getenv("MILLRACE_DATA")
	if folder == "" {
		t.Skip("MILLRACE_DATA does not name a folder of outside data")
	}
	file, err := os.Open(filepath.Join(folder, name))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = file.Close() })
	return file
}

func numbers[T float32 | float64](t testing.TB, fields []string) (values []T) {
	t.Helper()
	for _, field := range fields {
		value, err := strconv.ParseFloat(field, reflect.TypeFor[T]().Bits())
		if err != nil {
			t.Fatal(err)
		}
		values = append(values, T(value))
	}
	return values
}

// NIST returns one of the univariate Statistical Reference Datasets.
func NIST[T float32 | float64](t testing.TB, name string) []T {
	t.Helper()
	text, err := io.ReadAll(open(t, "nist-strd/"+name+".dat"))
	if err != nil {
		t.Fatal(err)
	}
	const rule = "-----"
	return numbers[T](t, strings.Fields(string(text[strings.LastIndex(string(text), rule)+len(rule):])))
}

// Labelled is a row-major matrix with a label for each row.
type Labelled struct {
	Values, Labels []float32
	Cols           int
}

// Iris returns Fisher's 150 flowers.
func Iris(t testing.TB) Labelled {
	t.Helper()
	return labelled(t, open(t, "uci/iris.csv"), 1)
}

// Digits returns the 1797 handwritten digits of Alpaydin and Kaynak.
func Digits(t testing.TB) Labelled {
	t.Helper()
	text, err := gzip.NewReader(open(t, "uci/digits.csv.gz"))
	if err != nil {
		t.Fatal(err)
	}
	return labelled(t, text, 0)
}

func labelled(t testing.TB, text io.Reader, headers int) (data Labelled) {
	t.Helper()
	reader := csv.NewReader(text)
	records, err := reader.ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, record := range records[headers:] {
		row := numbers[float32](t, record)
		data.Cols = len(row) - 1
		data.Values, data.Labels = append(data.Values, row[:data.Cols]...), append(data.Labels, row[data.Cols])
	}
	return data
}
