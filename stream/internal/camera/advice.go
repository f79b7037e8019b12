package camera

import (
	"errors"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/internal/analyse"
)

var (
	errRecordingEnded = errors.New("the recording has ended")
	errStopped        = errors.New("the camera has been stopped")
	errUnchanged      = errors.New("its URL answers, but the picture has stopped changing")
)

const darkAdvice = "Leave a light on, or turn on the camera's infrared."

// stateAdvice says what to do about a picture that cannot be judged.
var stateAdvice = map[detect.State]string{
	detect.Covered: "The picture has almost no detail. Check the lens and the light.",
	detect.Frozen:  "The same picture keeps coming. Restart the camera.",
	detect.Moved:   "The view has changed, and is learned afresh. If the camera was knocked, turn it back.",
	detect.Corrupt: "Frames arrive damaged. Check the network, or lower the camera's bit rate.",
}

// adviceFor says what to do about the cause of an outage.
func adviceFor(cause error) string {
	switch {
	case errors.Is(cause, errStopped):
		return ""
	case errors.Is(cause, errRecordingEnded):
		return "Start oddcam again, or reload its config, to play it again."
	case errors.Is(cause, capture.ErrWrongLogin):
		return "Correct the login where the camera was set up. oddcam waits some minutes between attempts, so that " +
			"the camera does not lock."
	case errors.Is(cause, errOtherCertificate):
		return "If the camera was reset or replaced, set the new fingerprint. If not, something else is " +
			"answering at its address."
	case errors.Is(cause, analyse.ErrOtherScene):
		return "Give this camera a model of its own view, or none."
	case errors.Is(cause, detect.ErrModelVersion):
		return "Upgrade oddcam, or move the model away to learn afresh."
	case errors.Is(cause, errUnchanged):
		return "Check the camera, and whatever uploads its pictures. oddcam keeps asking."
	case errors.As(cause, new(*SourceError)), errors.Is(cause, errNoFrames):
		return "Check the camera's power, its network and its address. oddcam keeps trying."
	}
	return "Mend what is named. oddcam tries again by itself, or when its config is reloaded."
}
