package evaluate

import (
	"compress/zlib"
	"encoding/binary"
	"errors"
	"image"
	"io"
)

// These are of MATLAB's MAT-file format, level 5.
const (
	matHeader = 128
	// The types of element.
	matArray, matCompressed = 14, 15
	// The classes of array. Those from matDouble on hold plain numbers.
	matCells, matDouble = 1, 6
)

var errNotMasks = errors.New("expected a cell array of masks, such as volLabel, in MATLAB's format 5 to 7")

// matMasks reads the first variable of a MAT-file: a cell array with a mask for each frame.
func matMasks(path string) maskSequence {
	return arrayMasks(path, func(r io.Reader, yield func(*image.Gray) bool) error {
		var header [matHeader]byte
		if _, err := io.ReadFull(r, header[:]); err != nil || string(header[matHeader-4:]) != "\x00\x01IM" {
			return errNotMasks
		}
		kind, variable := (&matElements{r: r}).next()
		if kind == matCompressed {
			inflated, err := zlib.NewReader(variable)
			if err != nil {
				return err
			}
			kind, variable = (&matElements{r: inflated}).next()
		}
		cells, class, count := openArray(kind, variable)
		if class != matCells {
			return errNotMasks
		}
		for range count.X * count.Y {
			parts, class, size := openArray(cells.next())
			if class < matDouble || size.X*size.Y == 0 {
				return errNotMasks
			}
			_, numbers := parts.next()
			picture, err := readMask(numbers, size, int(numbers.N)/(size.X*size.Y), true)
			if err != nil || !yield(picture) {
				return err
			}
		}
		return nil
	})
}

// openArray reads an array's flags, its two dimensions and its name. The class is 0 for anything else.
func openArray(kind int, body io.Reader) (parts *matElements, class int, size image.Point) {
	parts = &matElements{r: body}
	var flags, dimensions [2]int32
	_, data := parts.next()
	err := binary.Read(data, binary.LittleEndian, &flags)
	_, data = parts.next()
	if kind != matArray || err != nil || binary.Read(data, binary.LittleEndian, &dimensions) != nil || data.N > 0 {
		return parts, 0, size
	}
	parts.next()
	return parts, int(uint8(flags[0])), image.Pt(int(dimensions[1]), int(dimensions[0]))
}

// matElements reads one tagged element after another.
type matElements struct {
	r       io.Reader
	last    io.LimitedReader
	padding int64
}

// next passes over what is left of the last element. After the end, its type is 0.
func (e *matElements) next() (kind int, data *io.LimitedReader) {
	_, _ = io.CopyN(io.Discard, e.r, e.last.N+e.padding)
	var tag, size uint32
	_ = binary.Read(e.r, binary.LittleEndian, &tag)
	size = tag >> 16
	if size > 0 { // up to four bytes share the tag's eight
		e.padding = 4 - int64(size)
	} else {
		_ = binary.Read(e.r, binary.LittleEndian, &size)
		e.padding = -int64(size) & 7
	}
	e.last = io.LimitedReader{R: e.r, N: int64(size)}
	return int(uint16(tag)), &e.last
}
