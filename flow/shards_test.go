package flow_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/millrace-go/millrace/flow"
)

type floats = flow.Flow[float32]

func sharded[R any](t *testing.T, reduce func(floats) flow.Value[R]) *flow.Sharded[float32, R] {
	t.Helper()
	s, err := flow.Shard(func(x floats, result *R) []flow.Output { return []flow.Output{reduce(x).To(result)} })
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func partial[R any](t *testing.T, s *flow.Sharded[float32, R], first int, values ...float32) []byte {
	t.Helper()
	bytes, err := s.Partial(t.Context(), int64(first), flow.From(values))
	if err != nil {
		t.Fatal(err)
	}
	return bytes
}

func TestWhatCannotBeSharded(t *testing.T) {
	for reason, build := range map[string]func(x floats) floats{
		"Sort needs all": func(x floats) floats { return x.Sort() },
		"Scan":           func(x floats) floats { return x.Scan("a + b") },
		"other shards":   func(x floats) floats { return x.Skip(1) },
		"Concat":         func(x floats) floats { return x.Concat(x) },
		"neighbours":     func(x floats) floats { return x.Windows(3).Sum() },
		"index of a row": func(x floats) floats { return x.Map("x * f32(i)") },
		"two passes":     func(x floats) floats { return x.Map("x - mean", flow.Vars{"mean": x.Mean()}) },
		"in step with":   func(x floats) floats { return x.Map("x + y", flow.Vars{"y": []float32{1, 2}}) },
		"another stream": func(x floats) floats {
			return x.Map("x - mean", flow.Vars{"mean": flow.Read[float32](strings.NewReader("")).Mean()})
		},
		"Transpose needs": func(x floats) floats { return x.Rows(2).Transpose().Flat() },
	} {
		outputs := func(x floats, sum *float32) []flow.Output { return []flow.Output{build(x).Sum().To(sum)} }
		_, err := flow.Shard(outputs)
		for _, err := range []error{err, flow.CheckShards(build)} {
			if !errors.Is(err, flow.ErrCannotShard) || !strings.Contains(err.Error(), reason) {
				t.Errorf("got %v, want an error with %q", err, reason)
			}
		}
	}
	_, err := flow.Shard(func(x floats, all *[]float32) []flow.Output { return []flow.Output{x.To(all)} })
	if !errors.Is(err, flow.ErrCannotShard) {
		t.Errorf("a result that is no reduction gives %v", err)
	}
	var outside float32
	for reason, build := range map[string]func(floats, *float32) []flow.Output{
		"no outputs": func(floats, *float32) []flow.Output { return nil },
		"outside":    func(x floats, _ *float32) []flow.Output { return []flow.Output{x.Sum().To(&outside)} },
	} {
		if _, err := flow.Shard(build); !errors.Is(err, flow.ErrCannotShard) || !strings.Contains(err.Error(), reason) {
			t.Errorf("got %v, want an error with %q", err, reason)
		}
	}
	if err := flow.CheckShards(floats.Unique); !errors.Is(err, flow.ErrCannotShard) {
		t.Errorf("a map that reduces gives %v", err)
	}
	inRows := func(x floats) floats { return x.Filter("x > 0.0").Rows(2).Softmax().Sort().Flat() }
	if err := flow.CheckShards(inRows); err != nil {
		t.Errorf("work on rows gives %v", err)
	}
}

func TestPartialsThatCannotBeUsed(t *testing.T) {
	scaled := func(by ...float32) *flow.Sharded[float32, float32] {
		return sharded(t, func(x floats) flow.Value[float32] {
			return x.Map("x * k * t[0]", flow.Vars{"k": by[0], "t": by[1:]}).Sum()
		})
	}
	s := scaled(1, 1)
	good := partial(t, s, 0, 1, 2)
	if sum, err := scaled(1, 1).Finish(t.Context(), good); sum != 3 || err != nil {
		t.Errorf("the same flow, built anew, gives %v and %v", sum, err)
	}
	refuses := func(word string, partials ...[]byte) {
		t.Helper()
		_, merging := s.Merge(t.Context(), partials...)
		_, finishing := s.Finish(t.Context(), partials...)
		for _, err := range []error{merging, finishing} {
			if !errors.Is(err, flow.ErrPartial) || !strings.Contains(err.Error(), word) {
				t.Errorf("got %v, want an error with %q", err, word)
			}
		}
	}
	for k := range good {
		flipped := slices.Clone(good)
		flipped[k] ^= 4
		refuses("damaged", flipped)
		refuses("damaged", good[:k])
	}
	refuses("another flow", partial(t, scaled(2, 1), 0, 1))
	refuses("another flow", partial(t, scaled(1, 2), 0, 1))
	refuses("another flow", partial(t, sharded(t, floats.Sum), 0, 1))
	refuses("twice", good, good)
	refuses("twice", good, partial(t, s, 1, 5))
}

func TestTablesOfAnyKindAreInTheMark(t *testing.T) {
	type padded struct {
		Flag   uint8
		Weight float32
	}
	kept := func(weight float32) flow.Arg {
		table, err := flow.From([]float32{weight}).Keep(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = table.Close() })
		return flow.Vars{"t": table.Flow}
	}
	converted := func(weight float32) flow.Arg {
		return flow.Vars{"t": flow.Convert[float32]([]float64{float64(weight)})}
	}
	soil := byte(0)
	records := func(weight float32) flow.Arg {
		table := []padded{{Weight: weight}}
		soil++
		(*[2]byte)(unsafe.Pointer(&table[0]))[1] = soil
		return flow.Vars{"t": flow.MapTo[float32](flow.From(table), "x.Weight")}
	}
	tables := map[string]func(float32) flow.Arg{"kept": kept, "converted": converted, "padded": records}
	for name, tableOf := range tables {
		weighted := func(weight float32) *flow.Sharded[float32, float32] {
			table := tableOf(weight)
			return sharded(t, func(x floats) flow.Value[float32] { return x.Map("x * t[0]", table).Sum() })
		}
		doubled := partial(t, weighted(2), 0, 1, 2)
		if sum, err := weighted(2).Finish(t.Context(), doubled); sum != 6 || err != nil {
			t.Errorf("an equal %s table gives %v and %v", name, sum, err)
		}
		if _, err := weighted(3).Finish(t.Context(), doubled); !errors.Is(err, flow.ErrPartial) {
			t.Errorf("another %s table gives %v", name, err)
		}
	}
}

func TestAFunctionThatBuildsAnotherFlowIsNoticed(t *testing.T) {
	calls := 0
	s := sharded(t, func(x floats) flow.Value[float32] {
		calls++
		return x.Map("x * k", flow.Vars{"k": calls}).Sum()
	})
	if _, err := s.Finish(t.Context(), partial(t, s, 0, 1)); !errors.Is(err, flow.ErrCannotShard) {
		t.Errorf("got %v", err)
	}
}

// Sums of such different sizes round differently in almost any two trees.
func TestAnyOrderOfMergingGivesTheSameBitsInLittleRoom(t *testing.T) {
	r, s := rand.New(rand.NewPCG(1, 2)), sharded(t, floats.Sum)
	for _, gaps := range []int{0, 3} {
		var partials [][]byte
		exact := 0.0
		for first := r.IntN(99); len(partials) < 300; {
			values := slices.Repeat([]float32{float32(math.Exp(8 * r.Float64()))}, 1+r.IntN(1+r.IntN(40)))
			partials = append(partials, partial(t, s, first, values...))
			exact += float64(values[0]) * float64(len(values))
			if first += len(values); r.IntN(300) < gaps {
				first += 1 + r.IntN(1000)
			}
		}
		want, err := s.Finish(t.Context(), partials...)
		if err != nil || math.Abs(float64(want)-exact) > 1e-6*exact {
			t.Fatalf("got %v and %v, want %v", want, err, exact)
		}
		for range 10 {
			left := slices.Clone(partials)
			for len(left) > 1 && err == nil {
				k := r.IntN(len(left) - 1)
				other := k + 1 + r.IntN(min(len(left)-k-1, 4))
				left[k], err = s.Merge(t.Context(), left[other], left[k])
				left = slices.Delete(left, other, other+1)
			}
			if got, err := s.Finish(t.Context(), left...); got != want || err != nil {
				t.Errorf("got %v and %v, want %v", got, err, want)
			}
			if most := 16 * (gaps + 1) * len(partials[0]); len(left[0]) > most {
				t.Errorf("the merged result has %d bytes, and one shard's %d", len(left[0]), len(partials[0]))
			}
		}
	}
}

func TestAPartialDoesNotGrowWithItsShard(t *testing.T) {
	s := sharded(t, floats.Variance)
	if short, long := partial(t, s, 0, 1), partial(t, s, 0, make([]float32, 1<<20)...); len(short) != len(long) {
		t.Errorf("they have %d and %d bytes", len(short), len(long))
	}
}
