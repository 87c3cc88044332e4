package flowbeam

import (
	"bytes"
	"errors"
	"fmt"
	"sync"

	"github.com/millrace-go/millrace/backend/auto"
	"github.com/millrace-go/millrace/flow"
)

// workerBackend is shared by all bundles, and lasts as long as the process.
var workerBackend = sync.OnceValues(func() (*auto.Backend, error) { return auto.Open(auto.Options{}) })

// load returns the elements of a block in memory, on the worker's backend.
func load[T any](b Block) (flow.Flow[T], error) {
	backend, err := workerBackend()
	if err != nil {
		return flow.Flow[T]{}, err
	}
	values, err := valuesOf[T](b)
	return flow.From(values).On(backend), err
}

// cache holds the mapper or reducer that a DoFn has built last. That is all which outlasts a bundle, and it holds
// no result.
type cache[F any] struct {
	parameter []byte
	built     F
}

// get returns the registered flow for a parameter. One cache serves one name.
func (c *cache[F]) get(name string, parameter []byte) (none F, err error) {
	if c.parameter != nil && bytes.Equal(c.parameter, parameter) {
		return c.built, nil
	}
	build, isKnown := builders.Load(name)
	if !isKnown {
		return none, errors.New("it is not registered in this process; do that in a variable of the package")
	}
	built, err := build.(builder)(parameter)
	if err != nil {
		return none, err
	}
	c.parameter, c.built = parameter, built.(F)
	return c.built, nil
}

// inFlow adds the name of a flow to an error, if there is one.
func inFlow(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the flow %q: %w", name, err)
}
