package detect

import (
	"encoding/binary"
	"io"
	"maps"
	"slices"
)

// sections holds what was learned of a view, by the name of each part.
type sections map[string][]byte

func (s sections) size() (bytes int) {
	for _, data := range s {
		bytes += len(data)
	}
	return bytes
}

// GobEncode writes them in the order of their names, so that one model always makes the same file.
func (s sections) GobEncode() (data []byte, _ error) {
	for _, name := range slices.Sorted(maps.Keys(s)) {
		for _, field := range [][]byte{[]byte(name), s[name]} {
			data = append(binary.AppendUvarint(data, uint64(len(field))), field...)
		}
	}
	return data, nil
}

// GobDecode reads what GobEncode wrote.
func (s *sections) GobDecode(data []byte) error {
	*s = sections{}
	for data = slices.Clone(data); len(data) > 0; {
		var fields [2][]byte
		for i := range fields {
			length, n := binary.Uvarint(data)
			if n <= 0 || length > uint64(len(data)-n) {
				return io.ErrUnexpectedEOF
			}
			fields[i], data = data[n:][:length:length], data[n:][length:]
		}
		(*s)[string(fields[0])] = fields[1]
	}
	return nil
}
