package flowbeam

import (
	"errors"
	"reflect"
	"sync"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/millrace-go/millrace/flow"
)

// Mapping is a registered flow for [Map].
type Mapping binding

// Reduction is a registered flow for [Reduce] and [ReducePerKey].
type Reduction binding

// RegisterMapping names a function that builds a flow, which takes each element or row by itself: see
// [flow.CheckShards]. It must build the same flow in each process, and name no backend.
//
// Register before beam.Init, as in the declaration of a variable of the package, so that workers do it too.
// A mistake, such as a name that is taken, is an error of the transform that is given the result.
func RegisterMapping[T, U any](name string, build func(x flow.Flow[T]) flow.Flow[U]) Mapping {
	if build == nil {
		return Mapping{name: name, err: errNilFunction}
	}
	ignoring := func(x flow.Flow[T], _ struct{}) flow.Flow[U] { return build(x) }
	return RegisterMappingWith(name, ignoring).With(struct{}{})
}

// RegisterReduction is [RegisterMapping] for a function that builds reductions, as [flow.Shard] takes it.
// It registers R with Beam, which must be able to encode it: fields must be exported, and an array must be one.
func RegisterReduction[T, R any](name string, build func(x flow.Flow[T], result *R) []flow.Output) Reduction {
	if build == nil {
		return Reduction{name: name, err: errNilFunction}
	}
	ignoring := func(x flow.Flow[T], _ struct{}, result *R) []flow.Output { return build(x, result) }
	return RegisterReductionWith(name, ignoring).With(struct{}{})
}

// RegisterMappingWith is [RegisterMapping] for a flow with a parameter, which encoding/gob must be able to encode.
func RegisterMappingWith[T, P, U any](
	name string, build func(x flow.Flow[T], parameter P) flow.Flow[U],
) Template[P, Mapping] {
	if build == nil {
		return Template[P, Mapping]{name, errNilFunction}
	}
	return Template[P, Mapping]{name, register(name, func(parameter P) (any, error) {
		return newMapper(func(x flow.Flow[T]) flow.Flow[U] { return build(x, parameter) })
	})}
}

// RegisterReductionWith is [RegisterReduction] for a flow with a parameter, which encoding/gob must be able to encode.
func RegisterReductionWith[T, P, R any](
	name string, build func(x flow.Flow[T], parameter P, result *R) []flow.Output,
) Template[P, Reduction] {
	if build == nil {
		return Template[P, Reduction]{name, errNilFunction}
	}
	if err := checkResultFields(reflect.TypeFor[R]()); err != nil {
		return Template[P, Reduction]{name, err}
	}
	err := register(name, func(parameter P) (any, error) {
		return newReducer(func(x flow.Flow[T], result *R) []flow.Output { return build(x, parameter, result) })
	})
	if t := reflect.TypeFor[R](); err == nil && t.PkgPath() != "" {
		beam.RegisterType(t)
	}
	return Template[P, Reduction]{name, err}
}

var (
	errNilFunction = errors.New("the function that builds it is nil")

	// builders holds a builder for each name.
	builders sync.Map
)

// builder returns a mapper or a reducer for an encoded parameter. Those hide the types of a flow, so that no DoFn
// is generic, and none has to be registered for each type.
type builder func(parameter []byte) (any, error)

func register[P any](name string, build func(P) (any, error)) error {
	if beam.Initialized() {
		return errors.New("it is registered after beam.Init, which a worker never gets past")
	}
	if err := checkParameterFields(reflect.TypeFor[P]()); err != nil {
		return err
	}
	var decoding builder = func(encoded []byte) (any, error) {
		parameter, err := decodeParameter[P](encoded)
		if err != nil {
			return nil, err
		}
		return build(parameter)
	}
	if _, isTaken := builders.LoadOrStore(name, decoding); isTaken {
		return errors.New("its name is registered twice")
	}
	return nil
}
