// Package cache is a bounded map that forgets what was used longest ago.
package cache

import (
	"container/list"
	"sync"
)

// Cache maps strings to values of a bounded total weight. It is safe for concurrent use.
type Cache[V any] struct {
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
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.touch(c.entries[key])
}

// GetBytes is Get without the cost of making a string.
func (c *Cache[V]) GetBytes(key []byte) (value V, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.touch(c.entries[string(key)])
}

func (c *Cache[V]) touch(e *list.Element) (value V, ok bool) {
	if e == nil {
		return value, false
	}
	c.order.MoveToFront(e)
	return e.Value.(*entry[V]).value, true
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
	c.entries[key] = c.order.PushFront(&entry[V]{key, value, weight})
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
	c.room += removed.weight
	return removed.value
}
