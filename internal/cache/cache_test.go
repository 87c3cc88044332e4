package cache_test

import (
	"slices"
	"testing"

	"github.com/millrace-go/millrace/internal/cache"
)

func TestWhatWasUsedLongestAgoGoesFirst(t *testing.T) {
	c := cache.New[int](2)
	c.Put("a", 1, 1)
	c.Put("b", 2, 1)
	for _, key := range []string{"a", "b", "a", "a"} {
		c.Get(key)
	}
	if displaced := c.Put("c", 3, 1); !slices.Equal(displaced, []int{2}) {
		t.Errorf("%v have gone, want the value of b", displaced)
	}
}

func TestTheNewestValueIsNotFoundOnceItHasGone(t *testing.T) {
	c := cache.New[int](2)
	c.Put("a", 1, 1)
	c.Put("a", 2, 1)
	if got, _ := c.GetBytes([]byte("a")); got != 2 {
		t.Errorf("the value is %d after it was replaced by 2", got)
	}
	c.Drain()
	if got, ok := c.Get("a"); ok {
		t.Errorf("an empty cache gives %d", got)
	}
}
