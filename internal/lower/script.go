// Package lower turns a graph into plans of kernels. It runs nothing, and only when a cache misses.
//
// [NewScript] cuts the graph into stages and loops. A stage ends where a length becomes known
// only by running, which is after a filter. [Stage.Plan] then writes each operation of a stage as
// nodes of package fuse, with its arithmetic in the WGSL of the library directory.
//
// Between stages, arrays lie in numbered registers and integers in numbered slots. The first
// slots are those of the listing.
package lower

import (
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/internal/graph"
)

// Script is what a run does, on any backend. It is immutable.
type Script struct {
	Actions Actions
	Inputs  []Input
	Outputs []Output
	// Memories holds those of the inputs and of all feeds.
	Memories []*Memory
	// Sites holds the places at which a fault can arise, each at its [fuse.Site].
	Sites []Site
	// NeedsFloat64 says that kernels can have Doubles.
	NeedsFloat64 bool
	// Dispatches holds those of all blocks.
	Dispatches []*Dispatch
	// Slots, Registers and Stages count those.
	Slots, Registers, Stages int
}

// Input is an array in memory.
type Input struct {
	*Memory
	// Rows is a slot, and Cols a number.
	Rows, Cols int
}

// Output says where an output of the graph is found. Its one register holds it as Go does.
type Output struct {
	Place
	Want graph.Want
	// IsLast says that no stage reads it.
	IsLast bool
}

// Place is where an array lies: a register for each part, and the slots of its dimensions.
type Place struct {
	Registers  []int
	Rows, Cols int
	// isWhole says that all parts share one register. That holds for any step that is put there.
	isWhole bool
}

// Actions are done in order.
type Actions []Action

// Action is a Stage, a Loop or a Dispatch.
type Action struct {
	Stage    *Stage
	Loop     *Loop
	Dispatch *Dispatch
	// Frees holds the registers that no later action reads.
	Frees []int
}

// Stage computes some steps in shared passes, and stores them. Its plan can depend on the slots.
type Stage struct {
	// Number counts the stages of a script from 0.
	Number int

	steps []step // all of the graph
	// order holds the steps to lower, each after its inputs. Those in loads are read from their places.
	order  []int
	loads  map[int]Place
	stores []store
	// turn is set for the stages of a loop over chunks, and iteration for the control and the last stage of an Iterate.
	turn      *turn
	iteration *iteration
	role      role
	// phase is the position in labelPhases, for a stage that lowers a Label.
	phase int
}

// store says where a stage leaves a step.
type store struct {
	step  int
	place Place
}

type role uint8

const (
	computing role = iota
	controlling
	finishing // it turns what a loop has gathered into results
)

// Loop is the one way in which anything is repeated. Each turn maps state and chunks to state and outputs:
//
//	for Control sets More { pull the Feeds that are wanted; do the Body; hand out a chunk }
type Loop struct {
	// Counters holds the slots that start at 0.
	Counters []int
	Control  *Stage
	More     int
	// Pace is the slot in which Control leaves how many rows a chunk has, or how many turns the Body takes at once.
	Pace  int
	Feeds []Feed
	Body  Actions
	// Turns is the slot with their number, for an Iterate. It is graph.NoSlot for a loop over chunks.
	// Begun is the slot that counts them.
	Turns, Begun int
	// State is where each variable of an Iterate lies.
	State []Place
	// Stop is nil unless an Iterate can end early.
	Stop *Stop
	// HandsOut says that each turn leaves a chunk in the place of the script's only output.
	HandsOut bool
	// grown is the slot with the words that chunks have grown to.
	// mayHasten says that nothing can tell how long they are.
	grown     int
	mayHasten bool
}

// Stop says how to tell that a turn has ended its loop.
type Stop struct {
	// Register holds a word that is then not 0. Slot has room for it.
	Register, Slot int
	// MayLag says that the turns after that one can be made to change nothing.
	MayLag bool
}

// Lags reports whether they are, so that the word need not be read after each turn. s can be nil.
func (s *Stop) Lags(limits *fuse.Limits) bool { return s != nil && s.MayLag && !limits.Shared }

// Feed is a stream that a loop reads.
type Feed struct {
	*Memory
	// Wanted is the slot that asks for a chunk. Rows gets its length, or 0, and Ended whether it is the last.
	Wanted, Rows, Ended int
	// IsEager says that the loop can end before the stream does, so that it must not wait for a chunk to fill.
	IsEager bool
	// IsOnce says that the stream cannot be read again.
	IsOnce bool
}
