//go:build cgo && !noopencv

package render

import (
	"encoding/gob"
	"errors"
	"fmt"
	"image"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"gocv.io/x/gocv"
)

// longestHold is the most time from one shot to the next of the same clip.
const longestHold = 100 * time.Second

// encodeFilm is the child's side of a film.
func encodeFilm(path string, interval time.Duration, input io.Reader) error {
	shots, canvas := gob.NewDecoder(input), gocv.NewMat()
	var writer *gocv.VideoWriter
	var size image.Point
	var last, length, written time.Duration
	for {
		var s Shot
		if err := shots.Decode(&s); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		if writer == nil {
			size = Fit(s.Picture.Size, maxPixels, s.LeastPixels)
			codec := codecs[strings.ToLower(filepath.Ext(path))]
			writer, _ = gocv.VideoWriterFile(path, codec, 1/interval.Seconds(), size.X, size.Y, true)
			if writer == nil || !writer.IsOpened() {
				return fmt.Errorf("cannot write %s video here", codec)
			}
		}
		step := s.Time - last
		if written == 0 || step <= 0 || step > longestHold {
			step = interval // another clip has begun
		}
		last, length = s.Time, length+step
		if err := s.draw(&canvas, size); err != nil {
			return err
		}
		for ; written+interval/2 < length; written += interval {
			_ = writer.Write(canvas) // it never reports a failure
		}
	}
	if writer == nil {
		return nil
	}
	_ = writer.Close()
	if check, err := gocv.VideoCaptureFileWithAPI(path, gocv.VideoCaptureFFmpeg); err != nil || !check.Read(&canvas) {
		_ = os.Remove(path)
		return errors.New("the video was not written whole: is the disk full?")
	}
	return nil
}
