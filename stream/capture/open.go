//go:build cgo && !noopencv

package capture

import (
	"errors"
	"strings"

	"github.com/oddcam/oddcam/stream/archive"
	"github.com/oddcam/oddcam/stream/capture/internal/rtsp"
	"github.com/oddcam/oddcam/stream/internal/child"
	"github.com/oddcam/oddcam/stream/internal/ffmpeg"
)

// open chooses the reader of a source.
func open(source Source, r request, log *child.Log) (reader, error) {
	switch {
	case source.isDevice():
		return openDevice(source, r)
	case source.IsPipeline():
		return openPipeline(source, r)
	case archive.IsFolder(source.location):
		return openFolder(source.location, r, log)
	}
	// Our own input says what the source is, and why it cannot be opened, which VideoCapture does not.
	isRTSP := source.IsURL() && strings.HasPrefix(source.scheme(), "rtsp")
	wantsOpenCV := source.settings.Capture == OpenCV && !r.PacketsOnly
	if isRTSP && wantsOpenCV {
		return openRTSPCapture(source, r)
	}
	in, err := openInput(source)
	switch {
	case errors.Is(err, rtsp.ErrUnplayable) && !source.usesTLS() && !r.PacketsOnly:
		return openRTSPCapture(source, r)
	case err != nil:
		return nil, err
	case in.file != nil && (wantsOpenCV || !in.gains(r)):
		defer in.close()
		return openFileCapture(in, r)
	case wantsOpenCV && !in.isOnePicture():
		return openURLCapture(in, r)
	}
	return newVideo(source, in, r)
}

// gains reports whether reading a file directly has anything over VideoCapture: packets that make
// evidence, frames that need no decoding, a seek, or the times of a container that stamps few frames.
func (in *input) gains(r request) bool {
	codec := in.format.Codec
	return codec == "h264" || codec == "hevc" || ffmpeg.IsIntraOnly(codec) || r.From > 0 || r.Until > 0 ||
		r.KeyFramesEach > 0 || r.Measures || strings.HasPrefix(in.container, "mpeg") || r.Settings.Hardware != ""
}

// isOnePicture reports whether a URL gives one a request, which is no video to capture.
func (in *input) isOnePicture() bool {
	return in.container == "image2" || strings.HasSuffix(in.container, "_pipe")
}
