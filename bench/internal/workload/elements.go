package workload

import (
	"reflect"

	"github.com/millrace-go/millrace/flow"
)

// elements is the Answer that a slice of any element holds, field by field.
type elements[T any] []T

func (e elements[T]) Len() int { return len(e) * len(scalars(reflect.ValueOf(new(T)).Elem())) }

func (e elements[T]) At(i int) float64 {
	fields := e.Len() / len(e)
	return scalars(reflect.ValueOf(e[i/fields]))[i%fields]
}

func scalars(v reflect.Value) (all []float64) {
	if half, isHalf := v.Interface().(interface{ Float32() float32 }); isHalf {
		return []float64{float64(half.Float32())}
	}
	switch v.Kind() {
	case reflect.Array:
		for k := range v.Len() {
			all = append(all, scalars(v.Index(k))...)
		}
	case reflect.Struct:
		for k := range v.NumField() {
			all = append(all, scalars(v.Field(k))...)
		}
	case reflect.Bool:
		if all = []float64{0}; v.Bool() {
			all[0] = 1
		}
	default:
		all = []float64{v.Convert(reflect.TypeFor[float64]()).Float()}
	}
	return all
}

// leave is store for any element.
func leave[T any](r *Run, f flow.Flow[T]) error { return storeAs[elements[T]](r, f) }

func leaveRows[T any](r *Run, m flow.Rows[T]) error { return leave(r, m.Flat()) }

// leaveBest leaves values and their indices, and answers with the values alone, since peers break ties at will.
func leaveBest[T number](r *Run, values flow.Flow[T], indices flow.Flow[uint32]) error {
	err := storeBoth(r, values, indices)
	resultOf[twoArrays](r).hidesSecond = true
	return err
}

// fetch is get for one value of any element.
func fetch[T any](r *Run, v flow.Value[T]) error {
	value, err := v.Get(r.ctx)
	result := resultOf[onHost[elements[T], T]](r)
	result.values = append(result.values[:0], value)
	return err
}
