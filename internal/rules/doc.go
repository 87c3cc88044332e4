// Package rules holds tests of the repository as a whole: what may import what, and that the manual's code compiles.
package rules
