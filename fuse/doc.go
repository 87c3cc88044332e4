// Package fuse turns a graph of array operations into a plan of kernels.
//
// A [Graph] interns [Node]s. [Graph.Plan] decides which of them are stored, lowers
// all others into the kernels that read them, and lets kernels over one domain
// share a pass.
//
// Backends need only [Kernel] and [Limits]. Programs that use flows need nothing here.
package fuse
