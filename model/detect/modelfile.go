package detect

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"io"

	"github.com/oddcam/oddcam/model/detect/internal/section"
)

// A model file is the magic string, a version as a big-endian uint16, a
// storedModel in gob, and the SHA-256 of all that.
const (
	modelMagic   = "oddcam model\n"
	modelVersion = 4
	headerSize   = len(modelMagic) + 2

	// maxModelSize is well above the largest model that a detector can make.
	maxModelSize = 64 << 20
)

var (
	// ErrNotModel means that the input is some other kind of file.
	ErrNotModel = errors.New("not an oddcam model")
	// ErrModelDamaged means that a model has been cut short or altered.
	ErrModelDamaged = errors.New("damaged model")
	// ErrModelVersion means that a model is in a format that is not known here.
	ErrModelVersion = errors.New("model from a newer oddcam")
)

// WriteTo writes the model in its file format.
func (m *Model) WriteTo(w io.Writer) (int64, error) {
	file := bytes.NewBuffer(binary.BigEndian.AppendUint16([]byte(modelMagic), modelVersion))
	if err := gob.NewEncoder(file).Encode(&m.stored); err != nil {
		return 0, err
	}
	sum := sha256.Sum256(file.Bytes())
	file.Write(sum[:])
	return file.WriteTo(w)
}

// ReadModel reads what [Model.WriteTo] wrote.
func ReadModel(r io.Reader) (*Model, error) {
	file, err := io.ReadAll(io.LimitReader(r, maxModelSize+1))
	switch {
	case err != nil:
		return nil, err
	case !bytes.HasPrefix(file, []byte(modelMagic)):
		return nil, ErrNotModel
	case len(file) > maxModelSize:
		return nil, fmt.Errorf("%w: larger than %d MiB", ErrModelDamaged, maxModelSize>>20)
	case len(file) < headerSize+sha256.Size:
		return nil, fmt.Errorf("%w: cut short", ErrModelDamaged)
	}
	content, sum := file[:len(file)-sha256.Size], file[len(file)-sha256.Size:]
	if sha256.Sum256(content) != [sha256.Size]byte(sum) {
		return nil, fmt.Errorf("%w: the checksum does not match", ErrModelDamaged)
	}
	model, err := decodeModel(binary.BigEndian.Uint16(content[len(modelMagic):]), content[headerSize:])
	if err == nil {
		err = model.validate()
	}
	switch {
	case errors.Is(err, section.ErrVersion):
		return nil, fmt.Errorf("%w: %w", ErrModelVersion, err)
	case err != nil:
		return nil, fmt.Errorf("%w: %w", ErrModelDamaged, err)
	}
	return model, nil
}

func decodeModel(version uint16, body []byte) (m *Model, err error) {
	m = new(Model)
	switch version {
	case 1:
		m.stored, err = upgradeModelV1(body)
	case 2:
		m.stored, err = upgradeModelV2(body)
	case 3:
		m.stored, err = upgradeModelV3(body)
	case modelVersion:
		err = decode(body, &m.stored)
	default:
		err = fmt.Errorf("%w %d, where this one reads up to %d", section.ErrVersion, version, modelVersion)
	}
	return m, err
}
