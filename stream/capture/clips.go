package capture

import (
	"fmt"
	"os"

	"github.com/oddcam/oddcam/stream/archive"
	"github.com/oddcam/oddcam/stream/internal/store"
)

// FindClips is [archive.Find] for what a person has typed, which may be a camera with its password.
func FindClips(paths ...string) ([]archive.Clip, error) {
	for _, path := range paths {
		source := NewSource(path)
		if source.IsURL() || source.IsPipeline() {
			return nil, fmt.Errorf("%s: a camera, not a recording", source)
		}
		if _, err := os.Stat(path); err != nil {
			return nil, store.ErrorAt(source.String(), err)
		}
	}
	return archive.Find(paths...)
}

// SourceOf returns a clip as a source of frames, even if it is named like a device or a pipeline.
func SourceOf(c archive.Clip) Source {
	if source := (Source{location: c.Path}); !source.IsLive() || c.Path[0] == '/' {
		return source
	}
	return Source{location: "./" + c.Path}
}
