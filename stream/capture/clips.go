package capture

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"os"
	"time"

	"github.com/oddcam/oddcam/stream/archive"
	"github.com/oddcam/oddcam/stream/internal/store"
)

// FindClips is [Walk] for a caller that needs every folder to be read.
func FindClips(paths ...string) ([]archive.Clip, error) {
	tree, err := Walk(context.Background(), time.Local, paths...)
	if err == nil && len(tree.Skipped) > 0 {
		err = tree.Skipped[0]
	}
	return tree.Clips, err
}

// Walk is [archive.Walk] for what a person has typed, which may be a camera with its password.
// It gives their lengths to the clips that need them.
func Walk(ctx context.Context, zone *time.Location, paths ...string) (archive.Tree, error) {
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
		if clip.NeedsLength(zone) {
			facts, _ := decoder.Measure(ctx, clip, Options{TimeZone: zone}) // reading it will say what is wrong
			tree.Clips[i].Length = facts.Length
		}
	}
	return tree, cmp.Or(err, context.Cause(ctx))
}

// Facts are what a clip says of itself.
type Facts struct {
	Size   image.Point
	Length time.Duration
	// Created is the time in its container, or zero.
	Created time.Time
	// IsRaw says that it has neither a length nor an index, so that it can be read only from its start.
	IsRaw bool
}

// Measure reads a clip's first picture. It counts the frames of one that claims no length, without decoding them.
func (d *Decoder) Measure(ctx context.Context, clip archive.Clip, o Options) (facts Facts, _ error) {
	o.Measures = true
	for f, err := range d.Frames(ctx, SourceOf(clip), o) {
		if err != nil && facts.Size == (image.Point{}) {
			return facts, err
		} else if err != nil {
			break // reading it will show what is wrong further on
		}
		facts.Size, facts.Created = cmp.Or(facts.Size, f.Size), cmp.Or(facts.Created, f.Created)
		facts.Length, facts.IsRaw = time.Duration(max(f.Total, f.Number))*f.Period, f.Total == 0
	}
	return facts, nil
}

// SourceOf returns a clip as a source of frames, even if it is named like a device or a pipeline.
func SourceOf(c archive.Clip) Source {
	if source := (Source{location: c.Path}); !source.IsLive() || c.Path[0] == '/' {
		return source
	}
	return Source{location: "./" + c.Path}
}
