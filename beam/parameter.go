package flowbeam

import (
	"bytes"
	"cmp"
	"encoding/gob"
	"errors"
	"fmt"
	"reflect"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
)

func init() { beam.RegisterDoFn(encodeParameter) }

// Template is a registered flow that still needs its parameter to become an F.
type Template[P any, F Mapping | Reduction] struct {
	name string
	err  error
}

// With gives the flow a parameter that is known when the pipeline is built, such as the value of a flag.
func (t Template[P, F]) With(parameter P) F {
	encoded, err := encodeParameter(parameter)
	return F(binding{name: t.name, parameter: encoded, err: cmp.Or(t.err, err)})
}

// WithSide gives the flow a parameter that the pipeline computes: the one element of side, which is a P.
// The example stands in for it when the pipeline is built, to check that the flow can be sharded.
func (t Template[P, F]) WithSide(side beam.PCollection, example P) F {
	b := binding(t.With(example))
	if err := checkHolds(side, reflect.TypeFor[P]()); err != nil {
		b.err = cmp.Or(b.err, fmt.Errorf("its side input: %w", err))
	}
	b.side = side
	return F(b)
}

// binding is a registered flow with its parameter.
type binding struct {
	name string
	// parameter is encoded. If side is valid, it is only an example.
	parameter []byte
	side      beam.PCollection
	err       error
}

// try builds the flow as a worker will.
func try[F any](b binding) (built F, err error) {
	switch {
	case b.err != nil:
		return built, b.err
	case b.parameter == nil:
		return built, errors.New("the flow has not been registered")
	}
	return new(cache[F]).get(b.name, b.parameter)
}

// sideInput gives a DoFn the encoded parameter.
func (b binding) sideInput(s beam.Scope) beam.SideInput {
	return beam.SideInput{Input: beam.ParDo(s, encodeParameter, b.side)}
}

// encodeParameter uses gob, since the JSON in which Beam sends a DoFn's fields has no infinities.
func encodeParameter(parameter beam.T) ([]byte, error) {
	value := reflect.ValueOf(parameter)
	if !value.IsValid() || value.Kind() == reflect.Pointer && value.IsNil() {
		return nil, errors.New("its parameter is nil")
	}
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).EncodeValue(value); err != nil {
		return nil, fmt.Errorf("its parameter cannot be encoded: %w", err)
	}
	return encoded.Bytes(), nil
}

func decodeParameter[P any](encoded []byte) (parameter P, err error) {
	if err := gob.NewDecoder(bytes.NewReader(encoded)).Decode(&parameter); err != nil {
		return parameter, fmt.Errorf("its parameter cannot be decoded: %w", err)
	}
	return parameter, nil
}
