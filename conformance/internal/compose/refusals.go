package compose

import (
	"errors"
	"slices"
	"strings"

	"github.com/millrace-go/millrace/flow"
)

// maxSteps lets an idSet hold any step.
const maxSteps = 64

type idSet uint64

// streaming tells how the result of a step depends on streams.
type streaming struct {
	streams bool  // its rows come from some stream
	reads   idSet // the one-shot streams that its rows come from
	follows idSet // the one-shot streams that must have ended before
}

// survey finds what a run asks of its streams.
type survey struct {
	of     map[int]streaming
	passes []streaming
	uses   map[int]int
	// delayed holds the one-shot streams that come later in a Concat.
	delayed   idSet
	isRefused bool
}

// mayBeRefused reports whether a run of the given steps needs a stream whole, or a one-shot stream twice.
func mayBeRefused(steps []step, ids ...int) bool {
	v := survey{of: map[int]streaming{}, uses: map[int]int{}}
	for _, s := range needed(steps, ids...) {
		v.visit(s, false)
	}
	for _, id := range ids {
		v.uses[id]++
	}
	for id, uses := range v.uses {
		// One use would hold the stream back while the other needs it.
		v.isRefused = v.isRefused || uses > 1 && v.of[id].reads&v.delayed != 0
	}
	return v.isRefused || !v.passesHaveAnOrder()
}

// isRefusal includes ErrShape, since a stream that is indexed as t[i] is read in step.
func isRefusal(err error) bool {
	return strings.Contains(strings.ToLower(err.Error()), "stream") || errors.Is(err, flow.ErrShape)
}

func (v *survey) visit(s step, inLoop bool) {
	var all streaming
	for k, id := range s.in {
		in := v.of[id]
		v.uses[id]++
		isWhole := k == 0 && s.op.has(wholeX) || k == 1 && s.op.has(wholeY)
		v.isRefused = v.isRefused || isWhole && in.streams || inLoop && in.reads != 0
		if k > 0 && s.op.has(joins) {
			v.delayed |= in.reads
			v.isRefused = v.isRefused || all.reads&in.reads != 0
		}
		all = streaming{all.streams || in.streams, all.reads | in.reads, all.follows | in.follows}
	}
	v.addPass(all)
	switch {
	case s.op.has(oneShot):
		all = streaming{streams: true, reads: 1 << s.id}
	case s.op.has(seekable):
		all.streams = true
	case s.op.has(summarises):
		all = streaming{follows: all.follows | all.reads}
	case s.op.loops:
		v.of[s.id] = all
		for _, inner := range s.body {
			v.visit(inner, true)
		}
		v.isRefused = v.isRefused || v.of[s.next].streams
		all.follows |= v.of[s.next].follows
	}
	v.of[s.id] = all
}

// addPass merges p with the passes that read one of its streams.
func (v *survey) addPass(p streaming) {
	v.passes = slices.DeleteFunc(v.passes, func(other streaming) bool {
		shares := other.reads&p.reads != 0
		if shares {
			p.reads, p.follows = p.reads|other.reads, p.follows|other.follows
		}
		return shares
	})
	v.passes = append(v.passes, p)
}

func (v *survey) passesHaveAnOrder() bool {
	for len(v.passes) > 0 {
		var unread idSet
		for _, p := range v.passes {
			unread |= p.reads
		}
		ready := slices.IndexFunc(v.passes, func(p streaming) bool { return p.follows&unread == 0 })
		if ready < 0 {
			return false
		}
		v.passes = slices.Delete(v.passes, ready, ready+1)
	}
	return true
}
