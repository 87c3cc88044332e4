package main

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/millrace-go/millrace/flow"
)

// input is some raw files of float32 from the normal distribution.
type input struct {
	pattern string
	paths   []string
	bytes   int
}

func writeInput(ctx context.Context, parent string, bytes int) (input, error) {
	const files, elementBytes = 4, 4
	folder, err := os.MkdirTemp(parent, "")
	if err != nil {
		return input{}, err
	}
	in := input{pattern: filepath.Join(folder, "*"), bytes: bytes}
	for k := range files {
		in.paths = append(in.paths, filepath.Join(folder, fmt.Sprint(k)))
		if err := writeFile(ctx, in.paths[k], flow.Normal(bytes/files/elementBytes, uint64(k))); err != nil {
			return input{}, err
		}
	}
	return in, nil
}

func writeFile(ctx context.Context, path string, values flow.Flow[float32]) (err error) {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	var bytes []byte
	for chunk, err := range values.Chunks(ctx) {
		if err == nil {
			bytes, err = binary.Append(bytes[:0], binary.LittleEndian, chunk)
		}
		if err == nil {
			_, err = file.Write(bytes)
		}
		if err != nil {
			return err
		}
	}
	return file.Sync() // or the system would write it while the runs are timed
}
