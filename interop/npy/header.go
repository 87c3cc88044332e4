package npy

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strings"

	npyio "codeberg.org/sbinet/npyio/npy"
)

// header says what follows it.
type header struct {
	dtype                dtype
	isSwapped, isFortran bool
	shape                []int
	// offset is where the elements start, and count how many they are.
	offset, count int64
}

const magic = "\x93NUMPY"

// mostHeaderBytes is far above what NumPy writes for an array of numbers.
const mostHeaderBytes = 1 << 15

var errChanged = errors.New("it has changed since it was opened")

func (h *header) equals(other *header) bool {
	isSameLayout := h.isSwapped == other.isSwapped && h.isFortran == other.isFortran
	return isSameLayout && h.dtype == other.dtype && slices.Equal(h.shape, other.shape)
}

// dims returns the length of the first axis, and the elements for each of its indices.
func (h *header) dims() (rows, cols int) {
	rows, cols = 1, 1
	for axis, length := range h.shape {
		if axis == 0 {
			rows = length
		} else {
			cols *= length
		}
	}
	return rows, cols
}

// readHeader also checks that the contents are as long as it says.
func readHeader(c *contents) (h header, err error) {
	text, offset, err := readHeaderText(c)
	if err != nil {
		return h, err
	}
	parsed, err := parseHeader(text)
	if err != nil {
		return h, fmt.Errorf("its header %.200q is malformed: %w", bytes.TrimSpace(text), err)
	}
	h = header{isFortran: parsed.Descr.Fortran, shape: parsed.Descr.Shape, offset: offset}
	if h.dtype, h.isSwapped, err = parseDType(parsed.Descr.Type); err != nil {
		return h, err
	}
	if h.count, err = countOf(h.shape, h.dtype); err != nil {
		return h, err
	}
	needed, found := h.count*int64(h.dtype.bytes), c.size-offset
	switch {
	case found < needed:
		return h, fmt.Errorf("it is cut short: the shape %v of %v takes %d bytes, and it has %d: %w",
			h.shape, h.dtype, needed, found, io.ErrUnexpectedEOF)
	case found > needed && !c.hasArrayAt(offset+needed):
		return h, fmt.Errorf("its header does not match its size: the shape %v of %v takes %d bytes, and it has %d",
			h.shape, h.dtype, needed, found)
	}
	return h, nil
}

// hasArrayAt is for files to which numpy.save has written several arrays. numpy.load reads the first.
func (c *contents) hasArrayAt(offset int64) bool {
	start := make([]byte, len(magic))
	if c.random != nil {
		_, _ = c.random.ReadAt(start, offset) // a failure leaves no magic
	}
	return string(start) == magic
}

func countOf(shape []int, d dtype) (int64, error) {
	count, nonzero := int64(1), int64(d.bytes)
	for _, length := range shape {
		if length < 0 || int64(length) > math.MaxInt64/nonzero {
			return 0, fmt.Errorf("no file can hold the shape %v that its header gives", shape)
		}
		count, nonzero = count*int64(length), nonzero*int64(max(length, 1))
	}
	return count, nil
}

// readHeaderText also returns the offset of what follows.
func readHeaderText(r io.Reader) (text []byte, offset int64, err error) {
	read := func(n int) []byte {
		part := make([]byte, n)
		if err == nil {
			_, err = io.ReadFull(r, part)
		}
		offset += int64(n)
		return part
	}
	start := read(len(magic) + 2)
	major, length := start[len(magic)], uint32(0)
	switch {
	case bytes.HasPrefix(start, []byte("PK")):
		return nil, 0, errors.New("it is a zip archive; open a .npz file with OpenArchive")
	case err == nil && !bytes.HasPrefix(start, []byte(magic)):
		return nil, 0, fmt.Errorf("it is no .npy file: it starts with %q", start)
	case major == 1:
		length = uint32(binary.LittleEndian.Uint16(read(2)))
	case major == 2, major == 3:
		length = binary.LittleEndian.Uint32(read(4))
	case err == nil:
		return nil, 0, fmt.Errorf("its format has the unknown version %d", major)
	}
	if length > mostHeaderBytes {
		return nil, 0, fmt.Errorf("its header claims %d bytes, and the limit is %d", length, mostHeaderBytes)
	}
	if text = read(int(length)); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, 0, fmt.Errorf("it is cut short in its header: %w", io.ErrUnexpectedEOF)
	}
	return text, offset, err
}

// entry matches one of a header's three. Its value is a list of fields, a tuple, a string or a word.
var entry = regexp.MustCompile(`['"](descr|fortran_order|shape)['"]\s*:\s*(\[.*\]|\([^)]*\)|'[^']*'|"[^"]*"|\w+)`)

// parseHeader first spells the entries as NumPy does, which is all that npyio reads. Other writers differ in their
// order, spaces and quotes, and Python 2 put an L after lengths.
func parseHeader(text []byte) (h npyio.Header, err error) {
	defer func() {
		if recover() != nil { // as npyio does where a value is not of its kind
			err = errors.New("an entry has the wrong kind of value")
		}
	}()
	values := map[string]string{}
	for _, match := range entry.FindAllStringSubmatch(string(text), -1) {
		values[match[1]] = strings.ReplaceAll(match[2], `"`, "'")
	}
	if len(values) < 3 || !strings.HasPrefix(values["shape"], "(") {
		return h, errors.New("it needs a descr, a fortran_order and a tuple for its shape")
	}
	spelled := fmt.Sprintf("{'descr': %s, 'fortran_order': %s, 'shape': %s, }",
		values["descr"], values["fortran_order"], strings.ReplaceAll(values["shape"], "L", ""))
	r, err := npyio.NewReader(bytes.NewReader(framed(spelled, 0)))
	if err != nil {
		return h, err
	}
	return r.Header, nil
}

// framed returns a header of version 1, padded to at least so many bytes.
func framed(text string, least int) []byte {
	const before = len(magic) + 4
	text = fmt.Sprintf("%-*s\n", max(least-before-1, 0), text)
	return append(binary.LittleEndian.AppendUint16([]byte(magic+"\x01\x00"), uint16(len(text))), text...)
}
