package flowbeam

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/graph/window"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/graph/window/trigger"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/typex"
)

// transform adds steps to a pipeline in a scope of their own. It turns the panics with which Beam refuses a step
// into errors, and puts its name before each error.
func transform(
	s beam.Scope, name string, add func(beam.Scope) (beam.PCollection, error),
) (result beam.PCollection, err error) {
	name = "flowbeam." + name
	defer func() {
		if refusal := recover(); refusal != nil {
			err = fmt.Errorf("%s: %v", name, refusal)
		}
	}()
	if result, err = add(s.Scope(name)); err != nil {
		return beam.PCollection{}, fmt.Errorf("%s: %w", name, err)
	}
	return result, nil
}

var (
	blockType = reflect.TypeFor[Block]()

	errNoCollection = errors.New("a PCollection is not valid; it may come from a step that has failed")
)

// checkHolds returns an error unless the elements of a collection have a type.
func checkHolds(col beam.PCollection, want reflect.Type) error {
	if !col.IsValid() {
		return errNoCollection
	}
	if col.Type().Type() != want {
		return fmt.Errorf("it needs a PCollection of %v, not of %v", want, col.Type())
	}
	return nil
}

func checkHoldsKeyedBlocks(col beam.PCollection) error {
	if !col.IsValid() {
		return errNoCollection
	}
	if t := col.Type(); !typex.IsKV(t) || t.Components()[1].Type() != blockType {
		return fmt.Errorf("it needs a PCollection of KV<K,%v>, not of %v", blockType, t)
	}
	return nil
}

// isOneWhole reports whether a collection is cut neither into windows nor by triggers.
func isOneWhole(col beam.PCollection) bool {
	strategy := col.WindowingStrategy()
	_, firesOnce := strategy.Trigger.(*trigger.DefaultTrigger)
	return firesOnce && strategy.Fn.Kind == window.GlobalWindows
}
