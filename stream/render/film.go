package render

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"fmt"
	"io"
	"iter"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/internal/child"
)

// encoderOptions trade a little size for a third of the CPU and memory.
const encoderOptions = "OPENCV_FFMPEG_WRITER_OPTIONS=preset;veryfast|threads;1"

// codecs gives the FourCC for each kind of file.
var codecs = map[string]string{".mp4": "avc1", ".mov": "avc1", ".mkv": "avc1", ".webm": "VP80", ".avi": "MJPG"}

// A Film is a video file that a child process is writing, at the size of its first shot.
type Film struct {
	path    string
	child   *exec.Cmd
	input   io.WriteCloser
	shots   *gob.Encoder
	failure bytes.Buffer
}

// CheckFilmName reports why a film cannot have this path's extension.
func CheckFilmName(path string) error {
	if codecs[strings.ToLower(filepath.Ext(path))] == "" {
		return fmt.Errorf("%s: a video's name must end in .mp4, .mov, .mkv, .webm or .avi", path)
	}
	return nil
}

// NewFilm starts a film with a frame in each period: shots that are further apart
// are repeated. The file is created with the first shot. Cancelling ctx
// abandons it.
func NewFilm(ctx context.Context, path string, period time.Duration) (*Film, error) {
	absolute, err := filepath.Abs(path) // FFmpeg would take a colon for a protocol
	if err != nil {
		return nil, err
	}
	if err := CheckFilmName(path); err != nil {
		return nil, err
	}
	encoder, err := child.Command(ctx, filmRole, encoderOptions)
	if err != nil {
		return nil, err
	}
	f := &Film{path: path, child: encoder}
	encoder.Args = append(encoder.Args, absolute, period.String())
	encoder.Stdout = &f.failure
	if f.input, err = f.child.StdinPipe(); err != nil {
		return nil, err
	}
	f.shots = gob.NewEncoder(f.input)
	return f, f.child.Start()
}

// Add appends a shot. An error closes the film.
func (f *Film) Add(s Shot) error {
	err := f.shots.Encode(&s)
	if err == nil {
		return nil
	}
	if cause := f.Close(); cause != nil {
		return cause // it says more than a broken pipe does
	}
	return err
}

// Close finishes the file.
func (f *Film) Close() error {
	if f.child.ProcessState != nil {
		return nil
	}
	_ = f.input.Close()
	if err := f.child.Wait(); err != nil {
		return fmt.Errorf("%s: %s", f.path, cmp.Or(f.failure.String(), "the encoder stopped: "+err.Error()))
	}
	return nil
}

// WriteFilm writes a whole film, at ten frames a second.
func WriteFilm(ctx context.Context, path string, shots iter.Seq[Shot]) error {
	film, err := NewFilm(ctx, path, detect.Interval)
	if err != nil {
		return err
	}
	for s := range shots {
		if err := film.Add(s); err != nil {
			return err
		}
	}
	return film.Close()
}
