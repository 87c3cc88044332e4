package backend_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/millrace-go/millrace/backend"
)

// start makes a call in the background, and returns once it has ended or is blocked.
func start(ctx context.Context, call func(context.Context) error) chan error {
	ended := make(chan error, 1)
	go func() { ended <- call(ctx) }()
	synctest.Wait()
	return ended
}

func isBlocked(call chan error) bool {
	synctest.Wait()
	return len(call) == 0
}

func enter(t *testing.T, turnstile *backend.Turnstile, runs int) {
	t.Helper()
	for range runs {
		if err := turnstile.Enter(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
}

func TestAClaimWaitsForSharersAndHoldsUpNewcomers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var turnstile backend.Turnstile
		enter(t, &turnstile, 2)
		claim, newcomer := start(t.Context(), turnstile.Claim), start(t.Context(), turnstile.Enter)
		if !isBlocked(claim) || !isBlocked(newcomer) || !turnstile.IsClaimed() {
			t.Fatal("the claim or the newcomer has not waited")
		}
		turnstile.Leave(false)
		if err := <-claim; err != nil || !isBlocked(newcomer) {
			t.Fatalf("the claim gives %v, or the run is not alone", err)
		}
		turnstile.Leave(true)
		if err := <-newcomer; err != nil || turnstile.IsClaimed() {
			t.Errorf("the newcomer gets %v, or the claim lasts", err)
		}
	})
}

func TestTwoClaimsTakeTurns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var turnstile backend.Turnstile
		enter(t, &turnstile, 2)
		first, second := start(t.Context(), turnstile.Claim), start(t.Context(), turnstile.Claim)
		if isBlocked(first) == isBlocked(second) {
			t.Fatal("both or neither are alone")
		}
		turnstile.Leave(true)
		if err := errors.Join(<-first, <-second); err != nil {
			t.Error(err)
		}
	})
}

func TestACancelWithdrawsAClaim(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var turnstile backend.Turnstile
		enter(t, &turnstile, 2)
		ctx, cancel := context.WithCancel(t.Context())
		claim := start(ctx, turnstile.Claim)
		impatient, patient := start(ctx, turnstile.Enter), start(t.Context(), turnstile.Enter)
		cancel()
		if err := <-claim; !errors.Is(err, context.Canceled) {
			t.Errorf("the claim gives %v", err)
		}
		if err := <-patient; err != nil {
			t.Errorf("the newcomer gets %v", err)
		}
		if err := <-impatient; err == nil { // it may have been let in first
			turnstile.Leave(false)
		}

		// The run whose claim has failed is still inside.
		turnstile.Leave(false)
		if claim = start(t.Context(), turnstile.Claim); !isBlocked(claim) {
			t.Fatal("a run is alone beside another")
		}
		turnstile.Leave(false)
		if err := <-claim; err != nil {
			t.Error(err)
		}
	})
}

func TestARunThatIsAloneMeetsNoOther(t *testing.T) {
	var (
		turnstile backend.Turnstile
		working   atomic.Int32
		claims    int // the race detector sees if two runs that are alone overlap
	)
	work := func(isAlone bool) {
		others := working.Add(1) - 1
		runtime.Gosched()
		if others += working.Add(-1); isAlone && others > 0 {
			t.Error("another run is at work")
		}
	}
	visit := func(random *rand.Rand) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		if random.IntN(4) == 0 {
			go cancel()
		}
		if turnstile.Enter(ctx) != nil {
			return
		}
		work(false)
		isAlone := random.IntN(3) == 0 && turnstile.Claim(ctx) == nil
		if isAlone {
			claims++
			work(true)
		}
		turnstile.Leave(isAlone)
	}
	var runs sync.WaitGroup
	for seed := range uint64(8) {
		runs.Go(func() {
			random := rand.New(rand.NewPCG(seed, 0))
			for range 500 {
				visit(random)
			}
		})
	}
	runs.Wait()
	if claims < 500 || turnstile.IsClaimed() {
		t.Errorf("%d claims have succeeded, or one is left", claims)
	}
}
