package export

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"time"

	"github.com/oddcam/oddcam/stream/archive"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/internal/packets"
	"github.com/oddcam/oddcam/stream/render"
)

// mostBytes bounds a cut, which is made in memory.
const mostBytes = 512 << 20

var errTooLarge = fmt.Errorf("it is over %d MiB: hand over the recordings themselves", mostBytes>>20)

// Cut returns the parts of some clips, which have their starts, as they were recorded. A video's packets go into
// clip.mp4, and into a further file wherever their format changes. A folder gives its own pictures.
func Cut(
	ctx context.Context, reader capture.FrameReader, clips []archive.Clip, o capture.Options,
) (files []File, _ error) {
	var joined []*packets.Excerpt
	var began time.Time
	room := mostBytes
	for _, clip := range clips {
		o.From, o.Until, o.Packets, o.EveryFrame = clip.From, clip.Until, !archive.IsFolder(clip.Path), true
		e, numbers, err := read(ctx, reader, clip, o, room)
		if err != nil {
			return nil, err
		}
		switch last := len(joined) - 1; {
		case e == nil:
			pictures, err := picturesOf(clip, numbers, o.TimeZone, &room)
			if err != nil {
				return nil, err
			}
			files = append(files, pictures...)
			continue
		case last < 0 || !reflect.DeepEqual(e.Format, joined[last].Format):
			joined, began = append(joined, e), clip.Start
		default:
			joined[last].Join(e, clip.Start.Sub(began))
		}
		room -= e.Bytes
	}
	for i, e := range joined {
		data, err := render.Copy(ctx, e)
		if err != nil {
			return nil, err
		}
		name := "clip.mp4"
		if i > 0 {
			name = fmt.Sprintf("clip-%d.mp4", i+1)
		}
		files = append(files, File{name, data})
	}
	return files, nil
}

// read returns a video's packets, or the numbers of a folder's frames.
func read(
	ctx context.Context, reader capture.FrameReader, clip archive.Clip, o capture.Options, room int,
) (e *packets.Excerpt, numbers []int, _ error) {
	for f, err := range reader.Frames(ctx, capture.SourceOf(clip), o) {
		switch {
		case err != nil && e == nil:
			return nil, nil, err
		case err != nil || f.Time < clip.From: // what there is of a damaged file is still evidence
		case !o.Packets:
			numbers = append(numbers, f.Number)
		case e == nil:
			e = f.Packet.Excerpt(0)
		case e.Bytes > room:
			return nil, nil, errTooLarge
		default:
			e.Extend(f.Packet, true)
		}
	}
	if e != nil {
		e.Trim(0)
	}
	return e, numbers, context.Cause(ctx)
}

func picturesOf(clip archive.Clip, wanted []int, zone *time.Location, room *int) (files []File, _ error) {
	paths := clip.Stills(zone).Paths
	numbers := archive.CountFrames(paths)
	if len(paths) == 0 {
		paths, _ = archive.ListImages(clip.Path) // it has just been read
		numbers = archive.FrameNumbers(paths)
	}
	for _, number := range wanted {
		at := slices.Index(numbers, number)
		if at < 0 {
			return nil, fmt.Errorf("%s has changed meanwhile", clip.Path)
		}
		data, err := os.ReadFile(paths[at])
		if *room -= len(data); err != nil || *room < 0 {
			return nil, cmp.Or(err, errTooLarge)
		}
		files = append(files, File{filepath.Join(filepath.Base(filepath.Dir(paths[at])), filepath.Base(paths[at])), data})
	}
	return files, nil
}
