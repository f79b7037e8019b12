//go:build cgo && !noopencv

package capture

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"time"

	"gocv.io/x/gocv"

	"github.com/oddcam/oddcam/stream/internal/ffmpeg"
)

// A videoCapture reads a source with GoCV's VideoCapture.
type videoCapture struct {
	capture *gocv.VideoCapture
	// frame is the latest, and upright that after so many quarter turns clockwise.
	frame, upright gocv.Mat
	turns          int

	clock clock
	// pace holds back a source that would come faster than its time, or is nil.
	pace *metronome
	// read counts frames, of the total that a file claims. It has them all unless it is damaged, if exact.
	read, total int
	exact       bool
	created     time.Time
	bursts      bool
	// release frees whatever the capture reads through.
	release func()
}

func openCapture(location string, api gocv.VideoCaptureAPI, r request, live bool) (_ *videoCapture, opened bool) {
	capture, err := gocv.VideoCaptureFileWithAPI(location, api) // its error would quote the password
	if err != nil || !capture.IsOpened() {
		_ = capture.Close()
		return nil, false
	}
	ffmpeg.TakeComplaint()
	return &videoCapture{
		capture: capture, frame: gocv.NewMat(), upright: gocv.NewMat(), release: func() {},
		clock: newClock(r.FPS, capture.Get(gocv.VideoCaptureFPS), live),
	}, true
}

// openDevice opens a camera on this machine, through V4L2.
func openDevice(source Source, r request) (reader, error) {
	v, opened := openCapture(source.devicePath(), gocv.VideoCaptureV4L2, r, true)
	if !opened {
		return nil, errors.New("cannot open the device")
	}
	v.clock.byArrival = true
	return v, nil
}

var lastSink = regexp.MustCompile(`!\s*(appsink[^!]*)$`)

// openPipeline ends a pipeline in the one format that is sure to be understood.
func openPipeline(source Source, r request) (reader, error) {
	pipeline, sink := source.location, "appsink"
	if at := lastSink.FindStringSubmatchIndex(pipeline); at != nil {
		pipeline, sink = pipeline[:at[0]], pipeline[at[2]:]
	}
	pipeline += " ! videoconvert ! video/x-raw,format=BGR ! " + sink
	v, opened := openCapture(pipeline, gocv.VideoCaptureGstreamer, r, true)
	if !opened {
		return nil, errors.New("GStreamer cannot start it: try it with gst-launch-1.0, and see that " +
			"its plug-ins are installed")
	}
	v.pace = new(metronome)
	return v, nil
}

// openFileCapture opens the file of an input anew.
func openFileCapture(in *input, r request) (reader, error) {
	if err := checkSize(in.format.Size.X, in.format.Size.Y); err != nil {
		return nil, err
	}
	v, opened := openCapture(in.location, gocv.VideoCaptureFFmpeg, r, false)
	if !opened {
		return nil, errors.New("not a video")
	}
	// OpenCV 4.6 would turn it the wrong way.
	const orientationAuto = 49
	v.capture.Set(orientationAuto, 0)
	v.turns, v.created = in.format.Turns, in.file.Created
	v.total, v.exact = in.frames, in.file.Counted
	v.clock = newClock(r.FPS, in.fps, false)
	return v, nil
}

// openURLCapture opens the URL of an input anew. That may be its proxy's, which checks the certificate.
func openURLCapture(in *input, r request) (reader, error) {
	in.poller.close()
	setCaptureOptions("analyzeduration;500000|fpsprobesize;0|live_start_index;-2|" + in.restriction)
	v, opened := openCapture(in.location, gocv.VideoCaptureFFmpeg, r, true)
	if !opened {
		in.close()
		return nil, errors.New("no video from the camera: OpenCV cannot open it")
	}
	v.clock.byArrival = ffmpeg.IsIntraOnly(in.format.Codec)
	v.release, v.bursts = in.close, in.bursts
	if in.bursts {
		v.pace = new(metronome)
	}
	return v, nil
}

func openRTSPCapture(source Source, r request) (reader, error) {
	if source.usesTLS() || source.settings.verifies() {
		return nil, errors.New("capture opencv would send the password without checking the certificate: " +
			"leave it out for rtsps://")
	}
	transport := "rtsp_flags;prefer_tcp"
	if source.settings.Transport != "" {
		transport = "rtsp_transport;" + source.settings.Transport
	}
	setCaptureOptions(transport + "|allowed_media_types;video|analyzeduration;500000|fpsprobesize;0")
	if v, opened := openCapture(withLowerScheme(source), gocv.VideoCaptureFFmpeg, r, true); opened {
		return v, nil
	}
	in, cause := openInput(source)
	if cause == nil {
		in.close()
	}
	return nil, cmp.Or(cause, errors.New("no video from the camera: OpenCV cannot open it, so leave out capture opencv"))
}

// setCaptureOptions gives FFmpeg's to the next capture that is opened.
func setCaptureOptions(options string) { _ = os.Setenv("OPENCV_FFMPEG_CAPTURE_OPTIONS", options) }

func (v *videoCapture) next(r *reply, pace *pacer) (picture, error) {
	// A frame that is only grabbed is neither converted nor, from a device, decoded. But only a read tells of the end.
	isSkipped := v.clock.byArrival && v.read > 0 && pace.isFar(v.clock.now+time.Since(v.clock.arrival), v.clock.step)
	if isSkipped {
		v.capture.Grab(1)
	} else if !v.capture.Read(&v.frame) || v.frame.Empty() {
		return nil, v.ending()
	}
	v.read++
	stamp := time.Duration(v.capture.Get(gocv.VideoCapturePosMsec) * float64(time.Millisecond))
	if v.pace != nil {
		v.pace.await(stamp)
	}
	r.Time = v.clock.tick(stamp, stamp > 0 || v.read == 1, time.Now())
	r.Period, r.Total, r.Bursts = v.clock.step, v.total, v.bursts
	if v.read == 1 {
		r.Created = v.created
	}
	if ffmpeg.TakeComplaint() && v.read > 1 {
		r.Damage = "a part of a frame is missing"
	}
	if isSkipped || !pace.due(r.Time) {
		return nil, nil
	}
	return v.picture(), checkSize(v.frame.Cols(), v.frame.Rows())
}

func (v *videoCapture) picture() picture {
	if v.turns == 0 {
		return matPicture{v.frame}
	}
	turns := [...]gocv.RotateFlag{1: gocv.Rotate90Clockwise, 2: gocv.Rotate180Clockwise, 3: gocv.Rotate90CounterClockwise}
	gocv.Rotate(v.frame, &v.upright, turns[v.turns])
	return matPicture{v.upright}
}

// ending says why there is no next frame. To VideoCapture, a file that breaks off simply ends.
func (v *videoCapture) ending() error {
	const shownShare = 0.9 // an edit may hide some frames
	switch {
	case v.clock.live:
		return errors.New("the stream stopped")
	case v.read == 0:
		return errors.New("not a video, or no frame of it can be decoded")
	case ffmpeg.TakeComplaint() || (v.exact && float64(v.read) < shownShare*float64(v.total)):
		return damage(fmt.Sprintf("truncated or damaged after frame %d", v.read))
	}
	return io.EOF
}

func (v *videoCapture) close() {
	_ = v.capture.Close()
	_ = v.frame.Close()
	_ = v.upright.Close()
	v.release()
}
