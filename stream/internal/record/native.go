//go:build cgo && !noopencv

package record

import "github.com/oddcam/oddcam/stream/internal/ffmpeg"

var (
	decodeLast = ffmpeg.DecodeLast
	copyToMP4  = ffmpeg.CopyToMP4
)
