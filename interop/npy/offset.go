package npy

import (
	"errors"
	"fmt"
	"reflect"
)

// Offset returns the byte of an array's file from which the elements lie as those of a []T do in memory, for those
// who read ranges of it themselves. If they lie otherwise, the error says how.
func Offset[T any](a *Array) (int64, error) {
	if a == nil || a.open == nil {
		return 0, errNoArray
	}
	if err := checkLiesAs[T](a); err != nil {
		return 0, a.explain(err)
	}
	return a.offset, nil
}

func checkLiesAs[T any](a *Array) error {
	const again = "write it again with package npy"
	d, _ := dtypeOf[T]()
	switch {
	case a.isMember:
		return errors.New("it lies in an archive; write it to a file of its own")
	case d != a.dtype:
		return fmt.Errorf("it holds %v, not %v; read it as that, and then convert it", a.dtype, reflect.TypeFor[T]())
	case d.kind == boolean:
		return errors.New("its bools can be any bytes; save them as uint8")
	case a.isSwapped && d.bytes > 1 && isBigEndian:
		return errors.New("it is little-endian; " + again)
	case a.isSwapped && d.bytes > 1:
		return errors.New("it is big-endian; " + again)
	case a.isFortran && a.longAxes() > 1:
		return errors.New("it is in Fortran order; " + again)
	}
	return nil
}

// longAxes counts those with several indices. With only one, Fortran's order is C's.
func (h *header) longAxes() (count int) {
	for _, length := range h.shape {
		if length > 1 {
			count++
		}
	}
	return count
}
