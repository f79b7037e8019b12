package scenes

import (
	"crypto/sha256"
	"fmt"
	"image"
	"os"
	"path/filepath"

	"github.com/oddcam/oddcam/model/detect"
)

// A cachedNetwork keeps each picture's vectors in a folder. They cost more than all the rest of a
// scene, and seldom change with the detector.
type cachedNetwork struct {
	detect.Network
	folder string
}

// Use has the detector use a network, whose vectors are kept in the user's cache.
func (d *Data) Use(n detect.Network) error {
	cache, err := os.UserCacheDir()
	if err != nil {
		return err
	}
	folder := filepath.Join(cache, "oddcam", "vectors", n.Name())
	d.network = cachedNetwork{n, folder}
	return os.MkdirAll(folder, 0o700)
}

func (c cachedNetwork) Vectors(picture *image.Gray, input image.Point) ([]uint8, error) {
	path := filepath.Join(c.folder, fmt.Sprintf("%dx%d-%x", input.X, input.Y, sha256.Sum256(picture.Pix)))
	if vectors, _ := os.ReadFile(path); len(vectors) > 0 { // any failure is mended by making them again
		return vectors, nil
	}
	vectors, err := c.Network.Vectors(picture, input)
	if err != nil {
		return nil, err
	}
	return vectors, os.WriteFile(path, vectors, 0o600)
}
