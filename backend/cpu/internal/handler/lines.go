package handler

import "slices"

// Copying is some lines that are copied, or that are each filled with one value. They are written in order and as
// whole vectors, so each overwrites what the one before had to spare. Steps are in bytes.
type Copying struct {
	From, To         *byte
	FromStep, ToStep int
	Lines, Vectors   int
}

// Folding is some lines, each of which is folded to one value. That takes two routines. The first makes a vector of
// each line. The second takes such vectors, in groups of as many as one has lanes, and makes a vector of each group.
type Folding struct {
	// Code is the routine to run. There is one of each for each of [Folds].
	Code            uintptr
	From, To        *byte
	LineStep, Lines int // for the second routine, Lines counts groups
	// The terms are whole vectors, in chains of which the first has FirstChain and the others Chain.
	Chains, FirstChain, Chain int
	// One more lies so many bytes into the line, and counts where Mask is true. The second routine masks all.
	Last           int
	Mask, Identity *uint32

	// In a weighted sum the weights lie as the terms do, but for their step.
	Weights        *byte
	WeightLineStep int
}

// Folds returns the handlers of the kind Fold, in the order of the tables of their routines.
func Folds() []Handler {
	return slices.DeleteFunc(All(), func(h Handler) bool { return h.Kind != Fold || h.IsLast })
}
