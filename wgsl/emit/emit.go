// Package emit prints scalar programs as WGSL.
package emit

import "github.com/millrace-go/millrace/wgsl/ir"

// Function returns f as a WGSL function.
func Function(name string, f *ir.Func) string { return name + "\n" + f.String() }
