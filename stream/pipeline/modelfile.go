package pipeline

import (
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/internal/store"
)

// LoadModel reads a model file. An error names the file.
func LoadModel(path string) (*detect.Model, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, store.ErrorAt(path, err)
	}
	defer file.Close()
	model, err := detect.ReadModel(file)
	return model, store.ErrorAt(path, err)
}

// SaveModel writes a model file atomically: a crash leaves the old one or the new. Only its
// owner can read it, since it has pictures of people.
func SaveModel(path string, model *detect.Model) error {
	file, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(0o600))
	if err != nil {
		return store.ErrorAt(path, err)
	}
	defer func() { _ = file.Cleanup() }()
	if _, err := model.WriteTo(file); err != nil {
		return store.ErrorAt(path, err)
	}
	return store.ErrorAt(path, file.CloseAtomicallyReplace())
}
