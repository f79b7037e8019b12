//go:build cgo && !noopencv

package render

import (
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/internal/ffmpeg"
	"github.com/oddcam/oddcam/stream/internal/packets"
)

// reencodedPixels keeps the encoding of a minute to well under that.
const reencodedPixels = 1920 * 1080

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
