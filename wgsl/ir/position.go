package ir

import "slices"

// Position returns where item is in the list, to which it is added if it is new.
// That is how parameters, tables and results get their numbers.
func Position[T comparable](list *[]T, item T) int {
	if k := slices.Index(*list, item); k >= 0 {
		return k
	}
	*list = append(*list, item)
	return len(*list) - 1
}
