// Package fuse turns a graph of array operations into a plan of kernels.
//
// Backends need only [Kernel] and [Limits]. Programs that use flows need nothing here.
package fuse
