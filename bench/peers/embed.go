// Package peers holds the workloads as Python programs, so that the harness can run them from anywhere.
package peers

import "embed"

// Files is the source. The entry point is main.py.
//
//go:embed *.py
var Files embed.FS
