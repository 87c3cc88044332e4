package cpu_test

import (
	"errors"
	"fmt"
	"math/bits"
	"os"
	"os/exec"
	"runtime"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/backend/cpu"
	"github.com/millrace-go/millrace/flow"
)

const mebibyte = 1 << 20 / 4 // in words

// inChild reports whether this process is the one to do the test. Otherwise it has a child do it.
func inChild(t *testing.T) bool {
	const variable = "MILLRACE_TEST_CHILD"
	if os.Getenv(variable) != "" {
		return true
	}
	if raceDetector {
		t.Skip("the race detector maps memory of its own")
	}
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), variable+"=1")
	output, err := child.CombinedOutput()
	if errors.Is(err, unix.ENOEXEC) {
		t.Skip("an emulated test cannot start itself")
	}
	if err != nil {
		t.Fatalf("%v\n%.2000s", err, output)
	}
	return false
}

// leave sets a limit to what the process has mapped and some more words.
func leave(t *testing.T, resource, words int) {
	text, err := os.ReadFile("/proc/self/statm")
	if err != nil {
		t.Fatal(err)
	}
	var pages, data, other uint64
	if _, err := fmt.Sscan(string(text), &pages, &other, &other, &other, &other, &data); err != nil {
		t.Fatal(err)
	}
	if resource == unix.RLIMIT_DATA {
		pages = data
	}
	var limit unix.Rlimit
	if err := unix.Getrlimit(resource, &limit); err != nil {
		t.Fatal(err)
	}
	limit.Cur = pages*uint64(os.Getpagesize()) + 4*uint64(words)
	if err := unix.Setrlimit(resource, &limit); err != nil {
		t.Fatal(err)
	}
}

func TestLimitsGiveErrMemory(t *testing.T) {
	for name, resource := range map[string]int{"space": unix.RLIMIT_AS, "data": unix.RLIMIT_DATA} {
		t.Run(name, func(t *testing.T) {
			if inChild(t) {
				runUnderLimit(t, resource)
			}
		})
	}
}

func runUnderLimit(t *testing.T, resource int) {
	const n = 200 * mebibyte
	b := cpu.New(cpu.Options{Workers: 2})
	x, few := flow.Range(n).On(b), flow.Range(100).On(b)
	if _, err := x.Max().Get(t.Context()); err != nil { // so that threads have their stacks
		t.Fatal(err)
	}
	refused := func(what string, err error) {
		if !errors.Is(err, backend.ErrMemory) {
			t.Errorf("%s gives %v", what, err)
		}
	}
	flags := make([]uint32, 1<<24)
	leave(t, resource, 190*mebibyte)
	err := flow.Run(t.Context(), few.ReduceBy(few, len(flags), "a | b", 0).To(&flags))
	refused("the cells of a table", err)

	leave(t, resource, 380*mebibyte)
	_, err = flow.Range(5 * n).On(b).Collect(t.Context())
	refused("a large result", err)
	_, err = x.ArgSort().Collect(t.Context())
	refused("a result that fits, but not with the sort's spare memory,", err)

	for turn := range 3 { // each result fits only where the one before it was
		if got, err := x.Map("x + 1u").Collect(t.Context()); err != nil || got[7] != 8 {
			t.Fatalf("turn %d gives %d elements and %v", turn, len(got), err)
		}
	}
}

// The memory that a growing result has left behind is free, but in pieces too small for it.
func TestAGrowingResultGivesErrMemory(t *testing.T) {
	if !inChild(t) {
		return
	}
	x := flow.Range(2000 * mebibyte).On(cpu.New(cpu.Options{Workers: 2}))
	if _, err := x.Take(100 * mebibyte).Max().Get(t.Context()); err != nil { // so that threads have their stacks
		t.Fatal(err)
	}
	leave(t, unix.RLIMIT_AS, 380*mebibyte)
	if got, err := x.Filter("x > 1u").Collect(t.Context()); !errors.Is(err, backend.ErrMemory) {
		t.Errorf("got %d elements and %v", len(got), err)
	}
}

func TestASmallAddressSpaceGivesErrMemory(t *testing.T) {
	if bits.UintSize > 32 {
		t.Skip("this is for 32-bit platforms")
	}
	if !inChild(t) {
		return
	}
	var held []backend.Buffer
	q, err := cpu.New(cpu.Options{}).Begin(t.Context())
	for err == nil {
		var b backend.Buffer
		b, err = q.Alloc(500 * mebibyte)
		held = append(held, b)
	}
	if !errors.Is(err, backend.ErrMemory) || len(held) < 2 {
		t.Errorf("allocation %d gives %v", len(held), err)
	}
	runtime.KeepAlive(held)
	if _, err := flow.Range(1 << 30).Collect(t.Context()); !errors.Is(err, backend.ErrMemory) {
		t.Errorf("4 GiB give %v", err)
	}
}
