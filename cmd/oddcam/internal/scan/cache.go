package scan

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

const (
	// cacheVersion is part of every key, so that work in another format is done again.
	cacheVersion = 3
)

// A cache is the folder that holds finished work. Each entry is named
// for all that it was made from.
type cache string

func keyOf(inputs ...any) string {
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(append(inputs, cacheVersion)) // they are all plain values
	return fmt.Sprintf("%.16x", hash.Sum(nil))
}

func (c cache) path(key string) string { return filepath.Join(string(c), key) }

func (c cache) save(key string, found any) error {
	if err := os.MkdirAll(string(c), 0o777); err != nil {
		return err
	}
	var data bytes.Buffer
	zipped, _ := gzip.NewWriterLevel(&data, gzip.BestSpeed)
	if err := errors.Join(gob.NewEncoder(zipped).Encode(found), zipped.Close()); err != nil {
		return err
	}
	return renameio.WriteFile(c.path(key), data.Bytes(), 0o644, renameio.WithTempDir(string(c)))
}

func (c cache) load(key string, into any) error {
	data, err := os.ReadFile(c.path(key))
	if err != nil {
		return err
	}
	unzipped, err := gzip.NewReader(bytes.NewReader(data))
	if err == nil {
		err = gob.NewDecoder(unzipped).Decode(into)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", c.path(key), err)
	}
	return nil
}

// recall returns the entry with a key, which it first makes unless it is there.
func recall[T any](c cache, key string, produce func() (T, error)) (found T, err error) {
	if c.load(key, &found) == nil {
		return found, nil
	}
	if found, err = produce(); err != nil {
		return found, err
	}
	return found, c.save(key, found)
}
