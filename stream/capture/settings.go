package capture

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/oddcam/oddcam/model/detect"
)

// SlowestPeriod is the most time that a camera may take from one picture to the next.
const SlowestPeriod = 30 * time.Minute

// OpenCV is the one value of [Settings.Capture], beside "auto" for the default.
const OpenCV = "opencv"

// ErrWrongLogin means that a camera has refused the user name or the password. Trying again
// soon may lock the account.
var ErrWrongLogin = errors.New("wrong login")

// Settings say how to read a source. The zero value suits most cameras.
type Settings struct {
	// Capture is [OpenCV], to have GoCV's VideoCapture read the source even where there is a faster way.
	Capture string `json:"capture,omitempty"`
	// Transport is "tcp" or "udp", for RTSP. The default is TCP, or UDP if the camera has no other.
	Transport string `json:"transport,omitempty"`
	// Timeout is how long a camera may send nothing before it is dialled again. The default
	// follows its pace. For a URL that is polled, it counts from when a request is due.
	Timeout time.Duration `json:"timeout_nanoseconds,omitempty"`
	// Poll is the time between two requests to a URL that gives one picture for each. The
	// default is the shortest, a tenth of a second.
	Poll time.Duration `json:"poll_nanoseconds,omitempty"`
	// CA is the path of a PEM file with the authority that signed the camera's certificate.
	// Fingerprint is the SHA-256 of the certificate itself, in hex. Each is enforced if set.
	// With neither, one of the system's authorities must have signed it: see [Source.Pin].
	CA          string `json:"ca,omitempty"`
	Fingerprint string `json:"fingerprint,omitempty"`
	// Hardware names FFmpeg's way to decode in hardware, such as vaapi, cuda or v4l2m2m.
	Hardware string `json:"hardware,omitempty"`
}

var hardwarePattern = regexp.MustCompile(`^[a-z0-9_]*$`)

// Validate reports the first setting that is out of range.
func (s Settings) Validate() error {
	switch _, badFingerprint := s.fingerprint(); {
	case s.Capture != "" && s.Capture != "auto" && s.Capture != OpenCV:
		return fmt.Errorf("capture %q is neither auto nor opencv", s.Capture)
	case s.Capture == OpenCV && s.Hardware != "":
		return errors.New("capture opencv takes no hardware: name a decoder in a GStreamer pipeline instead")
	case s.Transport != "" && s.Transport != "tcp" && s.Transport != "udp":
		return fmt.Errorf("transport %q is neither tcp nor udp", s.Transport)
	case s.Timeout != 0 && (s.Timeout < time.Second || s.Timeout > 10*time.Minute):
		return fmt.Errorf("timeout %s is not from 1s to 10m", s.Timeout)
	case s.Poll != 0 && (s.Poll < detect.Interval || s.Poll > SlowestPeriod):
		return fmt.Errorf("poll %s is not from 100ms to 30m", s.Poll)
	case !hardwarePattern.MatchString(s.Hardware):
		return fmt.Errorf("hardware %q is not a name such as vaapi or v4l2m2m", s.Hardware)
	default:
		return badFingerprint
	}
}

// PollPeriod returns Poll, or its default.
func (s Settings) PollPeriod() time.Duration { return max(s.Poll, detect.Interval) }

func (s Settings) verifies() bool { return s.CA != "" || s.Fingerprint != "" }

// fingerprint reads hex as openssl and browsers show it, with colons or spaces.
func (s Settings) fingerprint() ([]byte, error) {
	digits := s.Fingerprint[strings.LastIndex(s.Fingerprint, "=")+1:]
	sum, err := hex.DecodeString(strings.NewReplacer(":", "", " ", "").Replace(digits))
	if s.Fingerprint != "" && (err != nil || len(sum) != sha256.Size) {
		return nil, errors.New("a fingerprint must be a certificate's SHA-256: 64 hex digits")
	}
	return sum, nil
}
