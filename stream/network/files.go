package network

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"github.com/oddcam/oddcam/stream/internal/store"
)

// A file is one of the network's, with its SHA-256.
type file struct {
	name string
	size int64
	sum  string
}

var (
	layers  = file{Name + ".cfg", 9696, "c458427acc4fbeabceff4528ef7b65b066c0308ce599460f8ba299eba63abad3"}
	weights = file{Name + ".weights", 3693964, "fac5fb41786c1f38f04972a658443b189f48720d7d117f9a044100e98a35b0c5"}
	files   = []file{layers, weights}
)

func (f file) check(data []byte) error {
	if fmt.Sprintf("%x", sha256.Sum256(data)) != f.sum {
		return fmt.Errorf("it is damaged, or of another network: its SHA-256 should be %s", f.sum)
	}
	return nil
}

// check comes before any use, since OpenCV loads weights that are cut short without complaint.
func check(folder string) error {
	for _, f := range files {
		path := filepath.Join(folder, f.name)
		data, err := os.ReadFile(path)
		if err == nil {
			err = f.check(data)
		}
		if err != nil {
			return store.ErrorAt(path, err)
		}
	}
	return nil
}
