package store

import (
	"errors"
	"fmt"
	"io/fs"
)

// ErrorAt returns err after the path, without the system call or any other path, such
// as a temporary file's. It returns nil for nil.
func ErrorAt(path string, err error) error {
	if err == nil {
		return nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}
