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
	cacheName = ".scan"
	// cacheVersion is part of every key, so that work in another format is done again.
	cacheVersion = 1
)

// A cache is the folder that holds finished work until the scan is done. Each entry is named
// for all that it was made from.
type cache string

func keyOf(inputs ...any) string {
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(append(inputs, cacheVersion)) // they are all plain values
	return fmt.Sprintf("%.16x", hash.Sum(nil))
}

// key changes when the file does.
func (f *file) key() string {
	absolute, _ := filepath.Abs(f.Path)
	return keyOf(absolute, f.info.Size(), f.info.ModTime().UnixNano())
}

func (c cache) path(key string) string { return filepath.Join(string(c), key) }

func (c cache) save(key string, found *findings) error {
	var data bytes.Buffer
	zipped, _ := gzip.NewWriterLevel(&data, gzip.BestSpeed)
	if err := errors.Join(gob.NewEncoder(zipped).Encode(found), zipped.Close()); err != nil {
		return err
	}
	return renameio.WriteFile(c.path(key), data.Bytes(), 0o644, renameio.WithTempDir(string(c)))
}

func (c cache) load(key string) (*findings, error) {
	data, err := os.ReadFile(c.path(key))
	if err != nil {
		return nil, err
	}
	found := new(findings)
	unzipped, err := gzip.NewReader(bytes.NewReader(data))
	if err == nil {
		err = gob.NewDecoder(unzipped).Decode(found)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c.path(key), err)
	}
	return found, nil
}
