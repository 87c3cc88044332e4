package conformance

import "github.com/millrace-go/millrace/flow"

func repeat(s *suite) {
	for _, turns := range []int{0, 1, 2, 19} {
		older, newer, grid := of[uint32](s, 0, 2), of[uint32](s, 1, 1), s.floats(1, 2, 3, 4, 5, 6).Rows(3)
		flow.Repeat(turns, func() {
			older, newer = newer, newer.Map("x + older", flow.Vars{"older": older})
			grid = grid.Map("x + f32(newer[i] % 2u)", flow.Vars{"newer": newer})
		}, &older, &newer, &grid)

		a, b, cells := []uint32{0, 2}, []uint32{1, 1}, []float32{1, 2, 3, 4, 5, 6}
		for range turns {
			a, b = b, []uint32{a[0] + b[0], a[1] + b[1]}
			for n := range cells {
				cells[n] += float32(b[n/3] % 2)
			}
		}
		gives(s, older, a...)
		gives(s, grid.Flat(), cells...)
		gives(s, older.Concat(newer), append(a, b...)...)
	}

	x, y := s.floats(1, 2), s.floats(3)
	flow.Repeat(2, func() { x = y }, &x, &y)
	fails(s, y, flow.ErrShape)
	for _, other := range []flow.Variable{nil, (*flow.Flow[int32])(nil), &x} {
		x = s.floats(1, 2)
		if flow.Repeat(2, func() {}, &x, other); x.Err() == nil {
			s.Errorf("the variable %v gives no error", other)
		}
	}
}

// hailstones returns a loop's result: where start has got to, and in how many turns.
func hailstones(start flow.Flow[uint32], most int) (x, turns flow.Flow[uint32]) {
	x, turns = start, flow.From([]uint32{0})
	flow.RepeatUntil(most, func() flow.Value[bool] {
		x, turns = x.Map("select(3u * x + 1u, x / 2u, x % 2u == 0u)"), turns.Map("x + 1u")
		return x.Any("x == 1u")
	}, &x, &turns)
	return x, turns
}

func repeatUntil(s *suite) {
	// The numbers of steps are those of OEIS A006577.
	for start, steps := range map[uint32]uint32{2: 1, 4: 2, 3: 7, 6: 8, 7: 16, 27: 111} {
		x, turns := hailstones(of(s, start), 1<<30)
		gives(s, x.Concat(turns), 1, steps)
	}
	x, turns := hailstones(of[uint32](s, 27), 3)
	gives(s, turns.Concat(x), 3, 124)
	x, _ = hailstones(of[uint32](s, 27), 0)
	gives(s, x, 27)

	table, at := []uint32{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}, of[uint32](s, 0)
	for last := 1; last <= len(table); last++ {
		walker := at
		flow.RepeatUntil(100, func() flow.Value[bool] { // one more turn would fail
			walker = walker.Map("next[x]", flow.Vars{"next": table[:last]})
			return walker.Any("x == last", flow.Vars{"last": last})
		}, &walker)
		gives(s, walker, uint32(last))
	}
	flow.RepeatUntil(100, func() flow.Value[bool] {
		at = at.Map("next[x]", flow.Vars{"next": table})
		return at.Any("x == 99u")
	}, &at)
	fails(s, at, flow.ErrIndex)

	nested := flow.Iterate(of[uint32](s, 27), 2, func(start flow.Flow[uint32]) flow.Flow[uint32] {
		_, turns := hailstones(start, 1000)
		return turns
	})
	gives(s, nested, 69)

	shrinking := of[uint32](s, 1, 2, 3, 4, 5, 6, 7).Filter("x > 1u")
	flow.RepeatUntil(100, func() flow.Value[bool] {
		shrinking = shrinking.Filter("x > least", flow.Vars{"least": shrinking.Min()})
		return shrinking.All("x > 4u")
	}, &shrinking)
	gives(s, shrinking, 5, 6, 7)

	type pair struct {
		IsOdd bool
		Count int64
	}
	records := of(s, pair{false, 1 << 40}, pair{true, 1})
	flow.RepeatUntil(100, func() flow.Value[bool] {
		isOdd, count := flow.MapTo[bool](records, "!x.IsOdd"), flow.MapTo[int64](records, "x.Count + 1")
		records = flow.Zip[pair](isOdd, count)
		return count.Any("x == 6")
	}, &records)
	gives(s, flow.MapTo[int64](records, "select(x.Count, -x.Count, x.IsOdd)"), -(1<<40 + 5), 6)
}
