//go:build cgo && !noopencv

package render

import (
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h264"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/internal/ffmpeg"
	"github.com/oddcam/oddcam/stream/internal/packets"
)

// reencodedPixels keeps the encoding of a minute to well under that.
const reencodedPixels = 1920 * 1080

// startsOpen reports whether H.264 starts at a key frame that is no IDR. The frames that follow then
// name some from before it, so no copy is a sound file. H.265 has a way to say so, and needs no help.
func startsOpen(e *packets.Excerpt) bool {
	if e.Format.Codec != "h264" {
		return false
	}
	var units h264.AnnexB
	unmarshal := units.Unmarshal
	if len(e.Format.Extradata) > 0 && e.Format.Extradata[0] == 1 { // as an MP4 has it
		unmarshal = (*h264.AVCC)(&units).Unmarshal
	}
	return unmarshal(e.Packets[0].Data) == nil && !h264.IsRandomAccess(units)
}

// reencode returns an excerpt as an MP4 of ten frames a second, which it writes in a folder.
func reencode(e *packets.Excerpt, dir string) ([]byte, error) {
	times := e.Times()
	film := newFilmWriter(filepath.Join(dir, "clip.mp4"), detect.Interval)
	var next time.Duration
	var failure error
	err := ffmpeg.Decode(e, func(f *ffmpeg.Frame) bool {
		if times[f.Serial] < next {
			return true
		}
		picture := &Picture{Size: Fit(f.Upright(), reencodedPixels, 0)}
		picture.I420, failure = f.Colour(picture.Size)
		if failure == nil {
			failure = film.add(Shot{Picture: picture, Time: next})
		}
		next = times[f.Serial].Truncate(detect.Interval) + detect.Interval
		return failure == nil
	})
	if err := errors.Join(err, failure, film.close()); err != nil {
		return nil, err
	}
	return os.ReadFile(film.path)
}
