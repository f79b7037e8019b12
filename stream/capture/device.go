//go:build cgo && !noopencv

package capture

import (
	"errors"
	"strconv"
	"time"

	"gocv.io/x/gocv"
)

// A device reads a camera on this machine, through V4L2.
type device struct {
	capture *gocv.VideoCapture
	frame   gocv.Mat
	clock   clock
}

func openDevice(location string, fps float64) (*device, error) {
	if _, err := strconv.Atoi(location); err == nil {
		location = "/dev/video" + location
	}
	capture, err := gocv.VideoCaptureFileWithAPI(location, gocv.VideoCaptureV4L2)
	if err != nil || !capture.IsOpened() {
		_ = capture.Close()
		return nil, errors.New("cannot open the device")
	}
	d := &device{capture: capture, frame: gocv.NewMat(), clock: newClock(fps, capture.Get(gocv.VideoCaptureFPS), true)}
	d.clock.byArrival = true
	return d, nil
}

func (d *device) next(r *reply, pace *pacer) (picture, error) {
	if !grab(d.capture) {
		return nil, errors.New("the device stopped")
	}
	r.Time = d.clock.tick(0, time.Now())
	r.Period = d.clock.step
	if !pace.due(r.Time) {
		return nil, nil
	}
	if !retrieve(d.capture, &d.frame) {
		return nil, errors.New("the device's picture cannot be read")
	}
	return matPicture{d.frame}, checkSize(d.frame.Cols(), d.frame.Rows())
}

func (d *device) close() {
	_ = d.capture.Close()
	_ = d.frame.Close()
}
