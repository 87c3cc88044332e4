package flowbeam_test

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	flowbeam "github.com/millrace-go/millrace/beam"
	"github.com/millrace-go/millrace/flow"
	"github.com/millrace-go/millrace/interop/npy"
)

type reading struct {
	Sensor uint16
	_      [2]byte
	Value  float32
}

// npyFile writes a file of version 2, whose header is longer than the first version's.
func npyFile(t *testing.T, dtype, isFortran, shape string, data []float32) string {
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': %s, }\n", dtype, isFortran, shape)
	contents := append(binary.LittleEndian.AppendUint32([]byte("\x93NUMPY\x02\x00"), uint32(len(header))), header...)
	return writeFile(t, t.TempDir(), "x.npy", must(binary.Append(contents, binary.LittleEndian, data)))
}

func TestRead(t *testing.T) {
	j, folder, values := newJob(t), t.TempDir(), uniform[float32](7*100)
	check(t, npy.WriteRows(t.Context(), filepath.Join(folder, "a.npy"), flow.From(values[:7*61]).Rows(7)))
	check(t, npy.WriteRows(t.Context(), filepath.Join(folder, "b.npy"), flow.From(values[7*61:]).Rows(7)))
	readNpy := func(pattern string, blockBytes int) *[]flowbeam.Block {
		o := flowbeam.Options{BlockBytes: blockBytes}
		return all[flowbeam.Block](j, must(flowbeam.ReadNpy[float32](j.s, pattern, o)))
	}
	ofMatrices := readNpy(filepath.Join(folder, "*.npy"), 300)
	ofCube := readNpy(npyFile(t, "<f4", "False", "(5, 2, 3)", values[:30]), 1)
	ofVector := readNpy(npyFile(t, "<f4", "True", "(30, 1)", values[:30]), 0)

	readings := []reading{{Sensor: 1, Value: 2}, {Sensor: 3, Value: 4}, {Sensor: 5, Value: 6}, {Sensor: 7, Value: 8}}
	inRows := flowbeam.Options{Cols: 2, BlockBytes: 24}
	records := must(flowbeam.ReadRaw[reading](j.s, writeFile(t, folder, "readings", readings), inRows))
	ofRecords := all[flowbeam.Block](j, records)
	j.run()

	equal(t, "matrices", joined[float32](t, *ofMatrices, 7), values)
	equal(t, "three axes", joined[float32](t, *ofCube, 6), values[:30])
	equal(t, "one column", joined[float32](t, *ofVector, 1), values[:30])
	equal(t, "records", joined[reading](t, *ofRecords, 2), readings)
	equal(t, "blocks", []int{len(*ofMatrices), len(*ofCube), len(*ofVector), len(*ofRecords)}, []int{7 + 4, 5, 1, 2})
}

func TestAPatternWithinAFolderWhoseNameLooksLikeOne(t *testing.T) {
	j, folder := newJob(t), filepath.Join(t.TempDir(), "run[1]")
	check(t, os.Mkdir(folder, 0o700))
	path := writeFile(t, folder, "x.f32", []float32{1})
	t.Chdir(folder)
	block := one[flowbeam.Block](j, must(flowbeam.ReadRaw[float32](j.s, "*.f32", flowbeam.Options{})))
	j.run()
	equal(t, "path", block.File.Path, path)
}

func TestFilesThatAreRefused(t *testing.T) {
	type padded struct {
		Sensor uint16
		Value  float32
	}
	s, folder, six := newJob(t).s, t.TempDir(), make([]float32, 6)
	raw, matrix := writeFile(t, folder, "raw", six), npyFile(t, "<f4", "False", "(2, 3)", six)
	readRaw := func(pattern string, o flowbeam.Options) error {
		return errorOf(flowbeam.ReadRaw[float32](s, pattern, o))
	}
	readNpy := func(pattern string) error { return errorOf(flowbeam.ReadNpy[float32](s, pattern, flowbeam.Options{})) }
	for name, cols := range map[string]int{"a.npy": 2, "b.npy": 3} {
		check(t, npy.WriteRows(t.Context(), filepath.Join(folder, name), flow.From(six).Rows(cols)))
	}
	for reason, err := range map[string]error{
		"no file matches":              readRaw(filepath.Join(folder, "*.f32"), flowbeam.Options{}),
		"syntax error":                 readRaw(filepath.Join(folder, "["), flowbeam.Options{}),
		"is a URL":                     readRaw("file://"+raw, flowbeam.Options{}),
		"no regular file":              readRaw(folder, flowbeam.Options{}),
		"no whole rows of 16 bytes":    readRaw(raw, flowbeam.Options{Cols: 4}),
		"is not negative":              readRaw(raw, flowbeam.Options{BlockBytes: -1}),
		"starts like a NumPy":          readRaw(matrix, flowbeam.Options{}),
		"has padding":                  errorOf(flowbeam.ReadRaw[padded](s, raw, flowbeam.Options{})),
		"cannot be an element":         errorOf(flowbeam.ReadRaw[struct{}](s, raw, flowbeam.Options{})),
		"no .npy file":                 readNpy(raw),
		"cut short":                    readNpy(npyFile(t, "<f4", "False", "(7,)", six)),
		"holds int32, not float32":     readNpy(npyFile(t, "<i4", "False", "(6,)", six)),
		"big-endian":                   readNpy(npyFile(t, ">f4", "False", "(6,)", six)),
		"Fortran order":                readNpy(npyFile(t, "<f4", "True", "(2, 3)", six)),
		"have no elements":             readNpy(npyFile(t, "<f4", "False", "(2, 0)", nil)),
		"b.npy have 3 elements, not 2": readNpy(filepath.Join(folder, "*.npy")),
	} {
		says(t, err, reason)
	}
}
