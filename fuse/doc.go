// Package fuse turns a graph of array operations into a plan of kernels.
//
// A [Graph] interns [Node]s. [NewPlan] decides which of them are materialised, inlines all
// others into the kernels that read them, and lets kernels over one domain share a pass.
// Lengths and offsets are [slot.Int]s, so a plan serves every run for which its tape holds.
//
// Backends need only [Kernel] and [Limits]. Programs that use flows need nothing here.
package fuse
