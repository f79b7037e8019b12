package capture

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"time"

	"github.com/oddcam/oddcam/stream/archive"
	"github.com/oddcam/oddcam/stream/internal/store"
)

// FindClips is [Walk] for a caller that needs every folder to be read.
func FindClips(paths ...string) ([]archive.Clip, error) {
	tree, err := Walk(context.Background(), paths...)
	if err == nil && len(tree.Skipped) > 0 {
		err = tree.Skipped[0]
	}
	return tree.Clips, err
}

// Walk is [archive.Walk] for what a person has typed, which may be a camera with its password.
// It gives their lengths to the clips that need them.
func Walk(ctx context.Context, paths ...string) (archive.Tree, error) {
	for _, path := range paths {
		source := NewSource(path)
		if source.IsURL() || source.IsPipeline() {
			return archive.Tree{}, fmt.Errorf("%s: a camera, not a recording", source)
		}
		if _, err := os.Stat(path); err != nil {
			return archive.Tree{}, store.ErrorAt(source.String(), err)
		}
	}
	tree, err := archive.Walk(paths...)
	var decoder Decoder
	defer decoder.Close()
	for i, clip := range tree.Clips {
		if !clip.NeedsLength() {
			continue
		}
		for f, err := range decoder.Frames(ctx, SourceOf(clip), Options{Until: time.Millisecond}) {
			if err == nil { // reading it will say what is wrong
				tree.Clips[i].Length = time.Duration(f.Total) * f.Period
			}
		}
	}
	return tree, cmp.Or(err, context.Cause(ctx))
}

// SourceOf returns a clip as a source of frames, even if it is named like a device or a pipeline.
func SourceOf(c archive.Clip) Source {
	if source := (Source{location: c.Path}); !source.IsLive() || c.Path[0] == '/' {
		return source
	}
	return Source{location: "./" + c.Path}
}
