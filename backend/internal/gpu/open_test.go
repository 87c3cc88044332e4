package gpu

import (
	"errors"
	"strings"
	"testing"

	"github.com/millrace-go/millrace/backend/internal/gpu/driver"
)

func TestChoiceOfAnAdapter(t *testing.T) {
	find := func() ([]driver.Adapter, error) {
		return []driver.Adapter{
			{Name: "Soft", Kind: driver.Software},
			{Name: "Built In", Kind: driver.Integrated},
			{Name: "Card", Kind: driver.Discrete},
		}, nil
	}
	for o, want := range map[Options]string{
		{}:                                     "Card",
		{Adapter: "t i"}:                       "Built In",
		{Adapter: "soft", AllowSoftware: true}: "Soft",
	} {
		if got, err := choose(find, o); got.Name != want || err != nil {
			t.Errorf("%+v takes %q, and the error is %v", o, got.Name, err)
		}
	}
	for o, cause := range map[Options]string{{Adapter: "soft"}: "AllowSoftware", {Adapter: "no such"}: "is Card"} {
		if _, err := Open(find, o); !errors.Is(err, ErrNoAdapter) || !strings.Contains(err.Error(), cause) {
			t.Errorf("%+v gives %v", o, err)
		}
	}
	if _, err := Open(find, Options{MemoryBudget: 100}); err == nil {
		t.Error("a tiny budget is accepted")
	}
}
