package workload

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
)

// Shape holds the sizes of a workload of the survey, by name.
type Shape map[string]int

// Span is the least and the greatest value of a size.
type Span struct{ Low, High int }

// Drawn is what a workload of the survey has beyond the others. Its Name is its Title and its Shape.
type Drawn struct {
	// Form is its name in the peers' tables, and Title adds the type of its first input.
	Family, Form, Title string
	Shape               Shape
	Tolerance           Tolerance
	// FromHost says that the work starts and ends in Go's memory, also on a GPU.
	FromHost bool
}

// Lottery decides the shapes of a survey. Each size depends only on the lottery, the workload's title and its own
// name, so that a new workload or a pin changes no other.
type Lottery struct {
	Seed uint64
	// Round tells apart several draws from one seed.
	Round int
	// ForGPU makes the work larger.
	ForGPU bool
	// Pins replaces the spans of some sizes. The size n is the number of elements in the largest array, about.
	Pins map[string]Span
}

// sketch is a workload that lacks its sizes.
type sketch struct {
	form  string
	steps steps
	flow  func(r *Run) error
}

// step draws a size, adds an input or sets an option.
type step func(d *draw)

type steps []step

// draw is a sketch on its way to a workload.
type draw struct {
	Lottery
	*Workload
	// stream names the random numbers.
	stream string
	inputs []Input
	// sizes holds all, and shown the names of those that tell shapes apart.
	sizes Shape
	shown []string
}

type family struct {
	name     string
	sketches []sketch
}

func families() []family {
	return []family{
		{"maps", surveyMaps}, {"host", surveyHost}, {"reductions", surveyReductions}, {"scans", surveyScans},
		{"order", surveyOrder}, {"keys", surveyKeys}, {"groups", surveyGroups}, {"rows", surveyRows},
		{"windows", surveyWindows}, {"products", surveyProducts}, {"learning", surveyLearning}, {"trees", surveyTrees},
	}
}

// Survey returns every workload of the survey, in the shapes that the lottery gives.
func (l Lottery) Survey() (all []*Workload) {
	for _, f := range families() {
		for _, s := range f.sketches {
			title := l.draw(s, "").Title // which no size changes
			w := l.draw(s, title)
			w.Family = f.name
			all = append(all, w)
		}
	}
	return all
}

// Titled returns one workload of [Lottery.Survey], and panics if there is none.
func (l Lottery) Titled(title string) *Workload {
	all := l.Survey()
	return all[slices.IndexFunc(all, func(w *Workload) bool { return w.Title == title })]
}

func (l Lottery) draw(s sketch, stream string) *Workload {
	d := &draw{Lottery: l, Workload: &Workload{Flow: s.flow}, stream: stream, sizes: Shape{}}
	d.drawElements()
	for _, step := range s.steps {
		step(d)
	}
	d.Form, d.Title, d.Shape, d.Size = s.form, s.form, d.sizes, d.sizes["n"]
	d.Inputs = func(int) []Input { return d.inputs }
	element := ""
	if len(d.inputs) > 0 {
		element = d.inputs[0].Type
	}
	if element != "" {
		d.Title += "-" + element
	}
	d.Tolerance = cmp.Or(d.Tolerance, surveyTolerances[element], surveyTolerances[""])
	d.Name = d.Title
	if !slices.Contains(d.shown, "rows") {
		d.shown = slices.Insert(d.shown, 0, "n")
	}
	for _, name := range d.shown {
		d.Name += fmt.Sprintf("/%s=%d", name, d.sizes[name])
	}
	return d.Workload
}

// surveyTolerances tell a wrong answer from a rounded one. The promises of accuracy are for the suite to test.
var surveyTolerances = map[string]Tolerance{
	"": {Own: 1e-4, Peer: 1e-2}, "float64": {Own: 1e-10, Peer: 1e-8}, "float16": {Own: 2e-3, Peer: 1e-2},
}

func (d *draw) random(name string) *rand.Rand {
	hash := fnv.New64a()
	_, _ = fmt.Fprintln(hash, d.stream, name, d.Round)
	return rand.New(rand.NewPCG(d.Seed, hash.Sum64()))
}

// drawElements makes a quarter of the work small, where the cost of a call shows, and the rest large.
func (d *draw) drawElements() {
	span := Span{1 << 19, 1 << 24}
	if d.random("small").IntN(4) == 0 {
		span = Span{1 << 11, 1 << 19}
	}
	if d.ForGPU {
		span = Span{8 * span.Low, 8 * span.High}
	}
	d.sizes["n"] = d.pick("n", span)
}

// pick is even in the logarithm. A third of its sizes are powers of two, as people's often are.
func (d *draw) pick(name string, span Span) int {
	if pin, isPinned := d.Pins[name]; isPinned {
		span = pin
	}
	random := d.random(name)
	low, high := math.Log2(float64(span.Low+1)), math.Log2(float64(span.High+2))
	size := math.Exp2(low+random.Float64()*(high-low)) - 1
	if random.IntN(3) == 0 {
		size = math.Exp2(math.Round(math.Log2(size)))
	}
	return min(max(int(size), span.Low), span.High)
}

// choose draws a size, which is no more than limit unless its span starts above that.
func (d *draw) choose(name string, span Span, limit int) int {
	span.High = max(min(span.High, limit), span.Low)
	return d.set(name, d.pick(name, span))
}

// setRows sets the rows that follow from the other sizes, unless they are pinned.
func (d *draw) setRows(rows int) { d.set("rows", d.pick("rows", Span{rows, rows})) }

func (d *draw) set(name string, size int) int {
	d.sizes[name], d.shown = size, append(d.shown, name)
	return size
}

// add appends an input with the sizes of the given names. A vector has no name for its columns.
func (d *draw) add(in Input, rows, cols string) {
	d.inputs = append(d.inputs, in.shaped(uint32(len(d.inputs)+1), d.sizes[rows], d.sizes[cols]))
}

// Describe splits the name of a workload into its title and its sizes.
func Describe(name string) (title, sizes string) {
	title, sizes, _ = strings.Cut(name, "/")
	return title, strings.ReplaceAll(sizes, "/", " ")
}
