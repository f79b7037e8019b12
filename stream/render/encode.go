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

// encodeFilm is the child's side of a [Film].
func encodeFilm(path string, interval time.Duration, input io.Reader) error {
	shots, film := gob.NewDecoder(input), newFilmWriter(path, interval)
	for {
		var s Shot
		err := shots.Decode(&s)
		if errors.Is(err, io.EOF) {
			return film.close()
		}
		if err == nil {
			err = film.add(s)
		}
		if err != nil {
			return err
		}
	}
}

// A filmWriter writes a video with a frame in each interval, at the size of its first shot.
type filmWriter struct {
	path     string
	interval time.Duration
	canvas   gocv.Mat
	// writer is nil until the first shot.
	writer *gocv.VideoWriter
	size   image.Point
	// last is the time of the latest shot. The shots so far take length, of which written is in the file.
	last, length, written time.Duration
}

func newFilmWriter(path string, interval time.Duration) *filmWriter {
	return &filmWriter{path: path, interval: interval, canvas: gocv.NewMat()}
}

func (f *filmWriter) add(s Shot) error {
	if f.writer == nil {
		f.size = Fit(s.Picture.Size, maxPixels, s.LeastPixels)
		codec := codecs[strings.ToLower(filepath.Ext(f.path))]
		f.writer, _ = gocv.VideoWriterFile(f.path, codec, 1/f.interval.Seconds(), f.size.X, f.size.Y, true)
		if f.writer == nil || !f.writer.IsOpened() {
			return fmt.Errorf("cannot write %s video here", codec)
		}
	}
	step := s.Time - f.last
	if f.written == 0 || step <= 0 || step > longestHold {
		step = f.interval // another clip has begun
	}
	f.last, f.length = s.Time, f.length+step
	if err := s.draw(&f.canvas, f.size); err != nil {
		return err
	}
	for ; f.written+f.interval/2 < f.length; f.written += f.interval {
		_ = f.writer.Write(f.canvas) // it never reports a failure
	}
	return nil
}

// close finishes the file, and proves it by reading it back.
func (f *filmWriter) close() error {
	defer f.canvas.Close()
	if f.writer == nil {
		return nil
	}
	_ = f.writer.Close()
	check, err := gocv.VideoCaptureFileWithAPI(f.path, gocv.VideoCaptureFFmpeg)
	isWhole := err == nil && check.Read(&f.canvas)
	_ = check.Close() // one that has failed to open is still allocated
	if !isWhole {
		_ = os.Remove(f.path)
		return errors.New("the video was not written whole: is the disk full?")
	}
	return nil
}
