package scratch

import (
	"math"
	"runtime"
	"runtime/debug"
	"testing"
)

const mebibyte = 1 << 20 / 4 // in words

func TestSizesThatCannotBeAddressedAreRefused(t *testing.T) {
	for _, words := range []int{-1, math.MinInt, math.MaxInt, math.MaxInt/2 + 1, math.MaxInt/4 + 1, math.MaxInt / 4} {
		if Check(words) == nil {
			t.Errorf("Check grants %d words", words)
		}
		if _, err := TryGet(words); err == nil {
			t.Errorf("TryGet grants %d words", words)
		}
	}
}

// container makes the process's capacity what it holds now and some more words.
func container(t *testing.T, words uint64) {
	runtime.GC()
	debug.FreeOSMemory()
	capacity := measure().held + 4*words
	process = budget{readCapacity: func() uint64 { return capacity }}
	t.Cleanup(func() { process = budget{readCapacity: capacityBytes} })
}

func TestWhatIsHeldCountsAndGarbageDoesNot(t *testing.T) {
	container(t, 200*mebibyte)
	held := make([]uint32, 120*mebibyte)
	if Check(120*mebibyte) == nil {
		t.Error("120 MiB are granted twice, out of 200")
	}
	runtime.KeepAlive(held)
	if err := Check(120 * mebibyte); err != nil {
		t.Errorf("with the first 120 MiB garbage: %v", err)
	}
}

func TestManyBlocksAddUp(t *testing.T) {
	container(t, 200*mebibyte)
	var blocks []*Block
	for len(blocks) <= 200 {
		b, err := TryGet(mebibyte)
		if err != nil {
			break
		}
		blocks = append(blocks, b)
	}
	if len(blocks) < 150 || len(blocks) > 200 {
		t.Fatalf("200 MiB hold %d blocks of 1 MiB", len(blocks))
	}
	for _, b := range blocks {
		b.Release()
	}
	if err := Check(150 * mebibyte); err != nil {
		t.Errorf("with all blocks idle: %v", err)
	}
}

func TestRoundingUpNeverCostsABlock(t *testing.T) {
	container(t, 300*mebibyte)
	b, err := TryGet(257 * mebibyte) // its class has 320
	if err != nil {
		t.Fatal(err)
	}
	if cap(b.Words) > 300*mebibyte {
		t.Errorf("the block has %d words", cap(b.Words))
	}
	b.Release()
	if _, err := TryGet(320 * mebibyte); err == nil {
		t.Error("the block is lent again as one of its class")
	}
}
