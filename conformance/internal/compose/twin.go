package compose

import (
	"cmp"
	"slices"

	"github.com/millrace-go/millrace/flow"
)

// array is one field of a slice, Flow, Rows or Value in plain Go.
// Floats too are whole numbers, so that arithmetic is exact.
type array struct {
	rows, cols int
	data       []int64
	// estimates takes the place of data where a result cannot be exact.
	estimates []estimate
	// scalar is set in an operand.
	scalar scalar
}

// record holds the array of each field.
type record []array

func (r record) field(k int) array {
	if len(r) == 0 {
		return array{}
	}
	return r[k%len(r)]
}

type shape struct{ rows, cols int }

func (r record) shape() shape { return shape{r.field(0).rows, r.field(0).cols} }

type estimate struct{ value, tolerance float64 }

func column(data ...int64) array { return array{rows: len(data), cols: 1, data: data} }

func (a array) row(i int) []int64 { return a.data[i*a.cols:][:a.cols] }

func (a array) slice(skip, take int) array {
	skip = min(skip, a.rows)
	take = min(take, a.rows-skip)
	return array{rows: take, cols: a.cols, data: a.data[skip*a.cols:][:take*a.cols], scalar: a.scalar}
}

func (a array) equal(b array) bool {
	sameEstimate := func(p, q estimate) bool { return cmp.Compare(p.value, q.value) == 0 }
	return a.rows == b.rows && a.cols == b.cols && slices.Equal(a.data, b.data) &&
		slices.EqualFunc(a.estimates, b.estimates, sameEstimate)
}

type operands[A any] struct{ x, y, z A }

func fieldOf(in operands[record], k int) operands[array] {
	return operands[array]{in.x.field(k), in.y.field(k), in.z.field(k)}
}

// twin is what the plain Go of an operation works with.
//
// A fault does not stop it: a filler takes the place of what is missing. A result that is the same
// for different fillers does not need that element, and so the fault may go unreported.
type twin struct {
	// field is the one of the result that is being made, at a position among so many fields.
	// The operands hold theirs for it.
	field
	position, fields int
	operands[array]
	whole operands[record]

	filler int64
	// turn runs the body of a loop.
	turn func(state result) result
	// These are found once for all fields: the state after a loop, and the order of a sort.
	final record
	order []int

	faults []error
	// isUnfit says that the step is too large, or its arithmetic not exact, so that it tests nothing.
	isUnfit bool
}

const maxScalars = 1 << 22

func union(faults []error, more ...error) []error {
	for _, fault := range more {
		if !slices.Contains(faults, fault) {
			faults = append(slices.Clip(faults), fault)
		}
	}
	return faults
}

func (o *twin) fail(fault error) int64 {
	o.faults = union(o.faults, fault)
	return o.filler
}

func (o *twin) affords(elements int64) bool {
	o.isUnfit = o.isUnfit || elements*int64(o.fields) > maxScalars
	return !o.isUnfit
}

// needsExact makes the test unfit if a float of this size could be rounded on the way.
func (o *twin) needsExact(size float64) {
	if o.isFloat() {
		// One bit is to spare for what an expression computes before its result.
		o.isUnfit = o.isUnfit || size > float64(int64(1)<<(o.scalar.computed().precision-1))
	}
}

// computed gives v as an expression holds it.
func (o *twin) computed(v int64) int64 {
	switch {
	case o.isFloat():
		o.needsExact(float64(abs(v)))
		return v
	case o.scalar == boolean:
		return v & 1
	case o.bits == 64:
		o.isUnfit = o.isUnfit || !o.holds(v) // the twin has no room for the last bit of a uint64
		return v
	}
	return o.cast(o.scalar, v)
}

// wrap gives v as an element holds it.
func (o *twin) wrap(v int64) int64 {
	if v = o.computed(v); o.bits >= 32 {
		return v
	}
	if o.isFloat() {
		v = o.rounded(v)
	}
	if !o.holds(v) {
		return o.fail(flow.ErrOverflow)
	}
	return v
}

// within returns v, which has to fit s if that is an integer type.
func (o *twin) within(s scalar, v int64) int64 {
	if !s.isFloat() && !s.holds(v) {
		return o.fail(flow.ErrOverflow)
	}
	return v
}

// exact is wrap for a result that must not wrap.
func (o *twin) exact(v int64) int64 { return o.wrap(o.within(o.scalar, v)) }

func (o *twin) at(table []int64, index int64) int64 {
	if index >= int64(len(table)) {
		return o.fail(flow.ErrIndex)
	}
	return table[index]
}

// agreed returns the size that two sizes should share.
func (o *twin) agreed(a, b int) int {
	if a != b && o.fail(flow.ErrShape) == 0 {
		return min(a, b)
	}
	return max(a, b)
}

// padded is the element of a, or the filler beyond its edges.
func (o *twin) padded(a array, i, j int) int64 {
	if i >= a.rows || j >= a.cols {
		return o.filler
	}
	return a.data[i*a.cols+j]
}

func (o *twin) matrix(rows, cols int, at func(i, j int) int64) array {
	if !o.affords(int64(rows) * int64(max(cols, 1))) {
		return array{}
	}
	a := array{rows: rows, cols: cols, data: make([]int64, 0, rows*cols)}
	for i := range rows {
		for j := range cols {
			a.data = append(a.data, at(i, j))
		}
	}
	return a
}

// mapped replaces each element x of a, in row i and column j.
func (o *twin) mapped(a array, to func(x, i, j int64) int64) array {
	return o.matrix(a.rows, a.cols, func(i, j int) int64 { return to(a.data[i*a.cols+j], int64(i), int64(j)) })
}

// zipped is mapped for two arrays in step.
func (o *twin) zipped(a, b array, to func(x, y, i int64) int64) array {
	return o.matrix(o.agreed(a.rows, b.rows), o.agreed(a.cols, b.cols), func(i, j int) int64 {
		return to(o.padded(a, i, j), o.padded(b, i, j), int64(i))
	})
}

// filtered keeps the elements of a where mask is not 0.
func (o *twin) filtered(a, mask array) array {
	var kept []int64
	for i := range o.agreed(a.rows, mask.rows) {
		if o.padded(mask, i, 0) != 0 {
			kept = append(kept, o.padded(a, i, 0))
		}
	}
	return column(kept...)
}

func (o *twin) joined(parts ...array) array {
	var all []int64
	for _, part := range parts {
		all = append(all, part.data...)
	}
	o.affords(int64(len(all)))
	return column(all...)
}

// member returns, of the members of a Zip, the one that the field belongs to.
func (o *twin) member(members ...array) array {
	rows := members[0].rows
	for _, m := range members {
		rows = o.agreed(rows, m.rows)
	}
	return o.matrix(rows, 1, func(i, _ int) int64 { return o.padded(members[o.route[0]], i, 0) })
}

func (o *twin) transposed(a array) array {
	return o.matrix(a.cols, a.rows, func(i, j int) int64 { return a.data[j*a.cols+i] })
}

func (o *twin) inRows(a array, cols int) array {
	rows := o.agreed(a.rows/cols, (a.rows+cols-1)/cols)
	return o.matrix(rows, cols, func(i, j int) int64 { return o.padded(a, i*cols+j, 0) })
}

func (o *twin) paired(a, b array, t term) array {
	parts := make([]int64, o.agreed(a.cols, b.cols))
	if !o.affords(int64(a.rows) * int64(b.rows) * int64(len(parts)) / 4) {
		return array{}
	}
	return o.matrix(a.rows, b.rows, func(i, j int) int64 {
		for k := range parts {
			parts[k] = o.computed(t.value(o.padded(a, i, k), o.padded(b, j, k), int64(i+j+k)))
		}
		return o.sum(parts)
	})
}

// eachReduced makes an element from each row of a. Rows without elements can be refused even if there are none.
func (o *twin) eachReduced(a array, reduce func(o *twin, row []int64) int64) array {
	if a.cols == 0 {
		reduce(o, nil)
	}
	return o.matrix(a.rows, 1, func(i, _ int) int64 { return reduce(o, a.row(i)) })
}

// eachRow makes a row of cols elements from each row of a.
func (o *twin) eachRow(a array, cols int, to func(row []int64) []int64) array {
	var current []int64
	return o.matrix(a.rows, cols, func(i, j int) int64 {
		if j == 0 {
			current = to(a.row(i))
		}
		return current[j]
	})
}

// grouped puts the rows of a in the groups that keys names.
func (o *twin) grouped(a, keys array, groups int) []array {
	members := slices.Repeat([]array{{cols: a.cols}}, groups)
	for i := range o.agreed(a.rows, keys.rows) {
		key := o.padded(keys, i, 0)
		if key >= int64(groups) {
			if o.fail(flow.ErrIndex) == 0 {
				continue
			}
			key = 0
		}
		members[key].rows++
		for j := range a.cols {
			members[key].data = append(members[key].data, o.padded(a, i, j))
		}
	}
	return members
}

// iterated runs a loop from x. The body is run once even for no turns, since recording it can find faults.
func (o *twin) iterated(turns int, mayResize bool) array {
	if o.final != nil {
		return o.final.field(o.position)
	}
	state := result{o.whole.x, o.faults}
	for range max(turns, 1) {
		next := o.turn(state)
		if o.isUnfit {
			return array{}
		}
		o.faults = union(o.faults, next.faults...)
		if !mayResize && next.shape() != state.shape() {
			o.fail(flow.ErrShape)
		}
		if turns > 0 {
			state = next
		}
	}
	o.final = state.record
	return o.final.field(o.position)
}

// ranked orders each run of n elements of x, and gives what pick makes of the first k places.
// The order is stable, and ascends for a sign of 1 and descends for -1.
func (o *twin) ranked(runs, n, k, sign int, pick func(run []int64, index int) int64) array {
	if o.order == nil {
		o.order = make([]int, runs*n)
		for run := range runs {
			o.whole.x.sort(o.order[run*n:][:n], run*n, sign)
		}
	}
	return o.matrix(runs, min(k, n), func(run, place int) int64 { return pick(o.x.data[run*n:], o.order[run*n+place]) })
}

// sort sets order to the indices of as many elements, counted from the first.
func (r record) sort(order []int, first, sign int) {
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int {
		for k := range r {
			if x, y := r[k].data[first+a], r[k].data[first+b]; x != y {
				return sign * cmp.Compare(x, y)
			}
		}
		return a - b
	})
}

func sorted(xs []int64) []int64 { return slices.Sorted(slices.Values(xs)) }

// binned counts xs in bins of a whole width, from lo on.
func binned(xs []int64, bins, lo, width int) []int64 {
	counts := make([]int64, bins)
	for _, x := range xs {
		if offset := x - int64(lo); offset >= 0 && offset <= int64(bins*width) {
			counts[min(int(offset)/width, bins-1)]++
		}
	}
	return counts
}

func abs(x int64) int64 { return max(x, -x) }

// remainder is WGSL's, which gives 0 for a divisor of 0.
func remainder(x, n int64) int64 { return x % max(n, 1) }

func truth(holds bool) int64 {
	if holds {
		return 1
	}
	return 0
}
