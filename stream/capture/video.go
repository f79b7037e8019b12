//go:build cgo && !noopencv

package capture

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"gocv.io/x/gocv"
)

// A video reads a file, a network stream or a device.
type video struct {
	capture *gocv.VideoCapture
	picture gocv.Mat
	log     *libraryLog
	clock   clock
	live    bool
	// read counts frames, and total is how many a file claims.
	read, total int
	// spoilt says why no more pictures can be trusted.
	spoilt damage
	// greenCorner says that the scene itself has the colour of blank memory.
	greenCorner bool
}

func openVideo(source Source, fps float64, log *libraryLog) (*video, error) {
	capture, err := openCapture(source)
	if err != nil {
		if said := log.drain(); len(said) > 0 {
			err = fmt.Errorf("%w (%s)", err, said[len(said)-1].text)
		}
		return nil, err
	}
	log.drain() // joining a stream between key frames always draws complaints

	v := &video{capture: capture, picture: gocv.NewMat(), log: log, live: source.IsLive()}
	if v.live {
		logVerbosely()
	}
	codec := capture.CodecString()
	v.clock = newClock(fps, capture.Get(gocv.VideoCaptureFPS), v.live)
	// Devices and MJPEG streams have no time stamps, whatever they claim.
	v.clock.byArrival = v.live && (!source.IsURL() || strings.EqualFold(codec, "mjpg") || strings.EqualFold(codec, "mjpe"))
	if frames := capture.Get(gocv.VideoCaptureFrameCount); !v.live && frames > 0 && frames < 1e9 {
		v.total = int(frames)
	}
	if err := checkSize(int(capture.Get(gocv.VideoCaptureFrameWidth)), int(capture.Get(gocv.VideoCaptureFrameHeight))); err != nil {
		v.close()
		return nil, err
	}
	return v, nil
}

// openCapture names the backend, because OpenCV's others print the URL.
func openCapture(source Source) (*gocv.VideoCapture, error) {
	location := source.location
	backend := gocv.VideoCaptureFFmpeg
	failure := "no video from the camera"
	switch {
	case source.IsURL():
	case source.IsLive():
		if _, err := strconv.Atoi(location); err == nil {
			location = "/dev/video" + location
		}
		backend, failure = gocv.VideoCaptureV4L2, "cannot open the device"
	default:
		file, err := os.Open(location)
		if err != nil {
			return nil, errors.Unwrap(err)
		}
		_ = file.Close()
		// FFmpeg would draw a text file as a film, and take a colon for a protocol.
		failure = "not a video"
		if hasExtension(location, []string{".txt", ".nfo", ".asc", ".diz"}) {
			return nil, errors.New(failure)
		}
		if location, err = filepath.Abs(location); err != nil {
			return nil, err
		}
	}
	capture, err := gocv.VideoCaptureFileWithAPI(location, backend)
	if err != nil || !capture.IsOpened() {
		_ = capture.Close()
		return nil, errors.New(failure) // GoCV's error holds the password
	}
	return capture, nil
}

func (v *video) next(f *Frame, pace *pacer) (*gocv.Mat, error) {
	ok, due := grab(v.capture), false
	if ok {
		stamp := time.Duration(v.capture.Get(gocv.VideoCapturePosMsec) * float64(time.Millisecond))
		f.Time, f.Total = v.clock.tick(stamp, time.Now()), v.total
		f.Period = v.clock.step
		due = pace.due(f.Time)
		ok = !due || retrieve(v.capture, &v.picture)
	}
	complaints := v.log.drain()
	// After a change of resolution OpenCV repeats or garbles every frame.
	grown := slices.ContainsFunc(complaints, func(c complaint) bool { return c.from == "swscaler" })
	if grown || v.log.resized || (ok && due && v.shrunk()) {
		v.spoilt = cmp.Or(v.spoilt, damage(fmt.Sprintf("the resolution changed at frame %d", v.read+1)))
	}
	if v.spoilt != "" && (v.live || !ok) {
		return nil, v.spoilt
	}
	complaints = slices.DeleteFunc(complaints, harmless)
	if !ok {
		return nil, v.ending(complaints)
	}
	v.read++
	if v.spoilt != "" {
		f.Damage, f.Unreadable = string(v.spoilt), true
		return nil, nil
	}
	if len(complaints) > 0 && (v.read > 1 || !v.live) {
		f.Damage = complaints[0].text
	}
	if !due {
		return nil, nil
	}
	return &v.picture, nil
}

// shrunk reports whether the stream has become narrower than the picture. The
// top right corner then comes from blank memory, which converts to one green.
func (v *video) shrunk() bool {
	pix, err := v.picture.DataPtrUint8()
	end := v.picture.Cols() * v.picture.Channels()
	green := err == nil && bytes.HasSuffix(pix[:end], []uint8{0, 135, 0, 0, 135, 0})
	v.greenCorner = v.greenCorner || (green && v.read == 0)
	return green && !v.greenCorner
}

// harmless picks out complaints about the data round a picture, which some
// cameras draw with every frame.
func harmless(c complaint) bool {
	return strings.Contains(c.text, "SEI") || strings.Contains(c.text, "APP field") || strings.Contains(c.text, "overread")
}

// ending says why there is no next frame.
func (v *video) ending(complaints []complaint) error {
	switch {
	case v.live:
		return errors.New("the stream stopped")
	case v.read == 0:
		return errors.New("not a video, or no frame of it can be decoded")
	case len(complaints) > 0:
		return damage(fmt.Sprintf("truncated or damaged after frame %d (%s)", v.read, complaints[0].text))
	}
	return io.EOF
}

func (v *video) close() {
	_ = v.capture.Close()
	_ = v.picture.Close()
}
