package arrow

import (
	"errors"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
)

// decoded returns the entry of each row, for a dictionary of numbers.
func (c *column) decoded(a *array.Dictionary) ([]byte, error) {
	entries, err := c.memoryOf(storageOf(a.Dictionary()))
	if err != nil {
		return nil, err
	}
	size, hasNulls := int(c.value.Size()), a.NullN() > 0
	values := make([]byte, a.Len()*size)
	for row := range a.Len() {
		if !hasNulls || a.IsValid(row) {
			copy(values[row*size:][:size], entries[a.GetValueIndex(row)*size:])
		}
	}
	return values, nil
}

// disagreement is for dictionaries whose codes mean different things.
func (c *column) disagreement() error {
	const cause = "has dictionaries whose codes disagree; "
	if holdsStrings(c.holds) {
		return errors.New(cause + "give it common ones with the option Labelled")
	}
	return errors.New(cause + "give it common ones first, as array.UnifyChunkedDicts does")
}

// meet checks that a dictionary's codes mean what they did in earlier batches. It may have grown.
func (c *column) meet(dictionary arrow.Array) error {
	if c.dictionary != nil {
		common := int64(min(dictionary.Len(), c.dictionary.Len()))
		isSame := dictionary.Data() == c.dictionary.Data()
		if !isSame && !array.SliceEqual(c.dictionary, 0, common, dictionary, 0, common) {
			return c.disagreement()
		}
		if dictionary.Len() <= c.dictionary.Len() {
			return nil
		}
	}
	c.remember(dictionary)
	return nil
}

// remember takes nil for none.
func (c *column) remember(dictionary arrow.Array) {
	if dictionary != nil {
		dictionary.Retain()
	}
	if c.dictionary != nil {
		c.dictionary.Release()
	}
	c.dictionary = dictionary
}

func (c *column) labelled(a arrow.Array) []uint32 {
	encoded, ok := a.(*array.Dictionary)
	if !ok {
		return c.labels.codesOf(a)
	}
	if dictionary := encoded.Dictionary(); c.dictionary == nil || dictionary.Data() != c.dictionary.Data() {
		c.remember(dictionary)
		c.codes = c.labels.codesOf(dictionary)
	}
	codes, hasNulls := make([]uint32, a.Len()), a.NullN() > 0
	for row := range codes {
		if !hasNulls || a.IsValid(row) {
			codes[row] = c.codes[encoded.GetValueIndex(row)]
		}
	}
	return codes
}
