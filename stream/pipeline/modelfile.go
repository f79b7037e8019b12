package pipeline

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"github.com/oddcam/oddcam/model/detect"
)

// LoadModel reads a model file. An error names the file.
func LoadModel(path string) (*detect.Model, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fileError(path, err)
	}
	defer file.Close()
	model, err := detect.ReadModel(file)
	return model, fileError(path, err)
}

// SaveModel writes a model file atomically: a crash leaves the old one or the new.
func SaveModel(path string, model *detect.Model) error {
	file, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(0o644))
	if err != nil {
		return fileError(path, err)
	}
	defer func() { _ = file.Cleanup() }()
	if _, err := model.WriteTo(file); err != nil {
		return fileError(path, err)
	}
	return fileError(path, file.CloseAtomicallyReplace())
}

func fileError(path string, err error) error {
	if err == nil {
		return nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}
