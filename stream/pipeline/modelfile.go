package pipeline

import (
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/internal/fileerr"
)

// LoadModel reads a model file. An error names the file.
func LoadModel(path string) (*detect.Model, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fileerr.At(path, err)
	}
	defer file.Close()
	model, err := detect.ReadModel(file)
	return model, fileerr.At(path, err)
}

// SaveModel writes a model file atomically: a crash leaves the old one or the new. Only its
// owner can read it, since it has pictures of people.
func SaveModel(path string, model *detect.Model) error {
	file, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(0o600))
	if err != nil {
		return fileerr.At(path, err)
	}
	defer func() { _ = file.Cleanup() }()
	if _, err := model.WriteTo(file); err != nil {
		return fileerr.At(path, err)
	}
	return fileerr.At(path, file.CloseAtomicallyReplace())
}
