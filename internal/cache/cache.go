// Package cache is a bounded map that forgets what was used longest ago.
package cache

import (
	"container/list"
	"sync"
	"sync/atomic"
	"unsafe"
)

// Cache maps strings to values of a bounded total weight. It is safe for concurrent use.
type Cache[V any] struct {
	// newest is the first in order, or nil. Finding it again changes nothing, and so takes no lock.
	newest atomic.Pointer[entry[V]]

	mu      sync.Mutex
	room    int
	entries map[string]*list.Element
	order   list.List // of *entry[V], the most recently used first
}

type entry[V any] struct {
	key    string
	value  V
	weight int
}

// New returns a cache that holds values up to a total weight of capacity.
func New[V any](capacity int) *Cache[V] {
	return &Cache[V]{room: capacity, entries: map[string]*list.Element{}}
}

// Get returns the value for key.
func (c *Cache[V]) Get(key string) (value V, ok bool) {
	e := c.newest.Load()
	if e == nil || e.key != key {
		if e = c.touch(key); e == nil {
			return value, false
		}
	}
	return e.value, true
}

// GetBytes is Get without the cost of making a string.
func (c *Cache[V]) GetBytes(key []byte) (value V, ok bool) {
	return c.Get(unsafe.String(unsafe.SliceData(key), len(key)))
}

// touch makes the entry for key the newest and returns it, or nil if there is none.
func (c *Cache[V]) touch(key string) *entry[V] {
	c.mu.Lock()
	defer c.mu.Unlock()
	element := c.entries[key]
	if element == nil {
		return nil
	}
	c.order.MoveToFront(element)
	e := element.Value.(*entry[V])
	c.newest.Store(e)
	return e
}

// Put stores a value and returns those that it displaces, an earlier one for key
// included. The newest value stays even if it is too heavy by itself.
func (c *Cache[V]) Put(key string, value V, weight int) (displaced []V) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if old := c.entries[key]; old != nil {
		displaced = append(displaced, c.remove(old))
	}
	for c.room < weight && c.order.Len() > 0 {
		displaced = append(displaced, c.remove(c.order.Back()))
	}
	e := &entry[V]{key, value, weight}
	c.entries[key] = c.order.PushFront(e)
	c.newest.Store(e)
	c.room -= weight
	return displaced
}

// Drain empties the cache and returns what it held.
func (c *Cache[V]) Drain() (values []V) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for c.order.Len() > 0 {
		values = append(values, c.remove(c.order.Back()))
	}
	return values
}

// Len is the number of values held.
func (c *Cache[V]) Len() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.entries)
}

func (c *Cache[V]) remove(e *list.Element) V {
	removed := c.order.Remove(e).(*entry[V])
	delete(c.entries, removed.key)
	c.newest.CompareAndSwap(removed, nil)
	c.room += removed.weight
	return removed.value
}
