package compose

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/millrace-go/millrace/backend/cpu"
	"github.com/millrace-go/millrace/flow"
	"github.com/millrace-go/millrace/internal/fake"
)

// Every operation has to come up, and to be printed as Go that compiles.
func TestEveryOperationIsGeneratedAndPrinted(t *testing.T) {
	missing := map[string]bool{}
	for _, op := range table() {
		missing[op.name], missing[op.element.String()] = true, true
	}
	// One package of many small programs builds far sooner than many packages.
	folder := t.TempDir()
	vet := exec.CommandContext(t.Context(), "go", "vet")
	for seed := uint64(0); seed < 10000 && len(missing) > 0; seed++ {
		c, before := generate(seed, table()), len(missing)
		o := newOracle(c.rounds[0])
		if !o.evaluate(c.steps...) {
			t.Fatalf("seed %d is unfit in the round that it was made for", seed)
		}
		for _, s := range flattened(c.steps) {
			delete(missing, s.op.name)
			delete(missing, s.op.element.String())
		}
		if len(missing) < before {
			file := filepath.Join(folder, fmt.Sprintf("seed%d.go", seed))
			vet.Args = append(vet.Args, file)
			if err := os.WriteFile(file, []byte(withSuffix(c.program(o), seed)), 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
	if len(missing) > 0 {
		t.Errorf("these never come up: %v", missing)
	}
	if out, err := vet.CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, out)
	}
}

// withSuffix adds a suffix to the name of each function and type in a program.
func withSuffix(program string, suffix uint64) string {
	for _, found := range regexp.MustCompile(`(?m)^(?:func|type) (\w+)`).FindAllStringSubmatch(program, -1) {
		mention := regexp.MustCompile(`\b` + found[1] + `(` + afterName + `| struct)`)
		program = mention.ReplaceAllString(program, fmt.Sprintf("%s%d$1", found[1], suffix))
	}
	return strings.Replace(program, fmt.Sprint("package main", suffix), "package main", 1)
}

func TestPlantedFaultsAreFoundAndShrunk(t *testing.T) {
	type ints = flow.Flow[int32]
	for want, planted := range map[string]call{
		"want": {"planted($x)", func(x ints) ints { return x.Map("x + i32(i == 20u)") }, same},
		"no error": {"planted($x)", func(x ints) ints { return x }, func(o *twin) array {
			return o.mapped(o.x, func(_, i, _ int64) int64 { return o.at(o.x.slice(0, 20).data, i) })
		}},
		"not one of": {"planted($x)", func(x ints) ints { return x.Map("t[i]", flow.Vars{"t": x.Take(20)}) }, same},
		"Explain":    {"planted($x)", func(ints) ints { return flow.Fail[int32](flow.ErrEmpty) }, same},
		"panic":      {"planted($x)", func(ints) ints { panic("planted") }, same},
	} {
		b := cpu.New(cpu.Options{})
		plant := typed[int32](operation{often: 50, draw: func(*dice) call { return planted }})
		faulty := slices.Concat(tableFor(b.Limits()), plant)
		var least *failure
		for seed := uint64(0); seed < 2000 && least == nil; seed++ {
			c := generate(seed, faulty)
			if first := c.try(t.Context(), b, patience); first != nil && len(c.steps) > 6 {
				least = shrink(t.Context(), b, c, first)
			}
		}
		if least == nil {
			t.Fatalf("the fault that should give %q was not found", want)
		}
		steps := regexp.MustCompile(`\bv\d+ :=`).FindAllString(least.program, -1)
		isSmall := strings.Contains(least.program, "planted(") && len(steps) <= 4
		if !strings.Contains(least.cause.Error(), want) || !isSmall {
			t.Errorf("want %q and at most four steps, got %v and\n%s", want, least.cause, least.program)
		}
	}
}

// The device refuses float64, and cuts even short inputs into many windows.
func TestADeviceWithoutFloat64GetsCompositionsThatItRuns(t *testing.T) {
	b := fake.New(t, fake.Options{LacksFloat64: true, StagedWords: 1<<10 - 1})
	for seed := range uint64(40) {
		if err := Check(t.Context(), b, seed); err != nil {
			t.Fatal(err)
		}
	}
}

func TestAHangIsAFailure(t *testing.T) {
	err := within(t.Context(), time.Millisecond, func(ctx context.Context) error {
		<-ctx.Done()
		return nil
	})
	if !errors.Is(err, errHang) {
		t.Errorf("got the error %v", err)
	}
}
