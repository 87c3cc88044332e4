package lower_test

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/millrace-go/millrace/flow"
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/fuse/slot"
	"github.com/millrace-go/millrace/internal/fake"
	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/internal/lower"
	"github.com/millrace-go/millrace/internal/typical"
)

// flatten lists all that lies in v, which is a plan or a part of one, as a run with the given values sees it.
func flatten(list []any, v reflect.Value, values []int) []any {
	switch x := v.Interface().(type) {
	case slot.Int:
		return append(list, x.In(values))
	case *slot.Tape:
		return list
	case *fuse.Kernel:
		return append(list, x.Key)
	case graph.Rule:
		return append(list, v.Pointer())
	}
	switch v.Kind() {
	case reflect.Pointer:
		return flatten(list, v.Elem(), values)
	case reflect.Struct:
		for k := range v.NumField() {
			list = flatten(append(list, v.Type().Field(k).Name), v.Field(k), values)
		}
		return list
	case reflect.Slice:
		for k := range v.Len() {
			list = flatten(list, v.Index(k), values)
		}
		return list
	}
	return append(list, v.Interface())
}

// memory holds scripts and plans as the executor does, and compares each plan that it would reuse with a fresh one.
type memory struct {
	t       *testing.T
	scripts map[string]*lower.Script
	plans   map[*lower.Stage][]*lower.Plan
	reuses  int
}

func newMemory(t *testing.T) *memory {
	return &memory{t: t, scripts: map[string]*lower.Script{}, plans: map[*lower.Stage][]*lower.Plan{}}
}

func (m *memory) run(r typical.Run, w walk) {
	listing := list(r.Outputs...)
	key := string(listing.Key())
	if m.scripts[key] == nil {
		script, err := lower.NewScript(m.t.Context(), listing.Graph())
		if err != nil {
			m.t.Fatal(err)
		}
		m.scripts[key] = script
	}
	w.ctx, w.visit = m.t.Context(), m.visit
	if err := w.through(m.scripts[key], listing); err != nil {
		m.t.Fatalf("for the slots %v: %v", listing.Slots, err)
	}
}

func (m *memory) visit(stage *lower.Stage, fresh *lower.Plan, slots, values []int) {
	want, reuses := flatten(nil, reflect.ValueOf(fresh), values), m.reuses
	for _, known := range m.plans[stage] {
		replayed := make([]int, known.Tape.Len())
		if !known.Tape.Replay(slots, replayed) {
			continue
		}
		m.reuses++
		if got := flatten(nil, reflect.ValueOf(known), replayed); !slices.Equal(got, want) {
			m.t.Fatalf("stage %d for the slots %v (-fresh +reused):\n%s", stage.Number, slots, cmp.Diff(want, got))
		}
	}
	if m.reuses == reuses {
		m.plans[stage] = append(m.plans[stage], fresh)
	}
}

// randomSize is spread evenly over the magnitudes up to most, and often lies at or beside a power of two.
func randomSize(random *rand.Rand, most int) int {
	exponent := random.Float64() * math.Log2(float64(most+1))
	if random.IntN(2) == 0 {
		return min(1<<int(exponent)+random.IntN(3)-1, most)
	}
	return int(math.Exp2(exponent)) - 1
}

func TestAReusedPlanEqualsAFreshOne(t *testing.T) {
	const longest, runs = 4*lower.ChunkWords + 1, 150
	data, device := typical.NewData(longest), fake.New(t, fake.Options{})
	for _, f := range typical.Flows {
		t.Run(f.Name, func(t *testing.T) {
			m, random := newMemory(t), rand.New(rand.NewPCG(1, 2))
			part := func(most int) int { return randomSize(random, most) }
			for range runs {
				n := randomSize(random, longest)
				if r := f.Build(data.Inputs(device, n, randomSize(random, n+2))); isSound(r) {
					m.run(r, walk{streamRows: n, part: part})
				}
			}
			if m.reuses < runs/3 {
				t.Errorf("only %d plans have been reused", m.reuses)
			}
		})
	}
}

// isSound is false for a flow that has failed as it was built, such as one that needs more rows than it has.
func isSound(r typical.Run) bool {
	return !slices.ContainsFunc(r.Outputs, func(out flow.Output) bool { return wantOf(out).Node.Err() != nil })
}

func TestNewLengthsAndOffsetsNeedNoNewPlan(t *testing.T) {
	// These lengths have as many levels of merges, and are all too short for a search to stop early.
	const shortest, longest, mostPlans = 70_000, 200_000, 2
	data, device := typical.NewData(longest), fake.New(t, fake.Options{})
	for _, f := range typical.Flows {
		t.Run(f.Name, func(t *testing.T) {
			m, random := newMemory(t), rand.New(rand.NewPCG(1, 2))
			for range 50 {
				n := shortest + random.IntN(longest-shortest) | 1 // so that it is never that of the matrix
				m.run(f.Build(data.Inputs(device, n, 1+random.IntN(1000))), walk{streamRows: n})
			}
			if len(m.scripts) != 1 {
				t.Errorf("there are %d scripts", len(m.scripts))
			}
			for stage, plans := range m.plans {
				if len(plans) > mostPlans {
					t.Errorf("stage %d has %d plans", stage.Number, len(plans))
				}
			}
		})
	}
}
