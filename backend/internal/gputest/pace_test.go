package gputest

import (
	"slices"
	"testing"

	"github.com/millrace-go/millrace/flow"
)

func TestWindowsGrowOnADevice(t *testing.T) { onEachDriver(t, testWindowsGrowOnADevice) }

func testWindowsGrowOnADevice(t *testing.T, open opener) {
	b := open(Options{})
	b.SetWork(1, 1000)
	for range 20 {
		_, err := flow.Range(100000).On(b).Map("x ^ 1u").Max().Get(t.Context())
		must(t, err)
		if b.Work() == 1000 {
			return
		}
	}
	t.Errorf("windows have grown to only %g operations", b.Work())
}

func TestALargeSortIsSeveralSubmissions(t *testing.T) {
	onEachDriver(t, testALargeSortIsSeveralSubmissions)
}

func testALargeSortIsSeveralSubmissions(t *testing.T, open opener) {
	b := open(Options{})
	xs := uniform(100_000) // too many to sort in workgroups alone
	b.setWork(float64(20 * len(xs)))
	got, err := flow.From(xs).On(b).Sort().Collect(t.Context())
	must(t, err)
	const digits = 4
	if made := b.driver().Submitted(); made < digits || !slices.Equal(got, slices.Sorted(slices.Values(xs))) {
		t.Errorf("%d submissions give %v and so on", made, got[:5])
	}
}
