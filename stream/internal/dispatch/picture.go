package dispatch

import (
	"bytes"
	"image"
	"image/jpeg"

	"golang.org/x/image/draw"

	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/render"
)

// A small picture suits a phone's screen, and the limits of ntfy.sh and of MQTT brokers.
const smallPixels, smallBytes = 1280 * 720, 200_000

// Small returns a JPEG within those, or the picture itself if it cannot be read.
func Small(picture []byte) []byte {
	header, err := jpeg.DecodeConfig(bytes.NewReader(picture))
	pixels := header.Width * header.Height
	if err != nil || pixels > capture.MaxPixels || (pixels <= smallPixels && len(picture) <= smallBytes) {
		return picture
	}
	whole, err := jpeg.Decode(bytes.NewReader(picture))
	if err != nil {
		return picture
	}
	var small bytes.Buffer
	for pixels = min(pixels, smallPixels); small.Len() == 0 || small.Len() > smallBytes; pixels /= 2 {
		scaled := image.NewRGBA(image.Rectangle{Max: render.Fit(whole.Bounds().Size(), pixels, 0)})
		draw.ApproxBiLinear.Scale(scaled, scaled.Rect, whole, whole.Bounds(), draw.Src, nil)
		small.Reset()
		if jpeg.Encode(&small, scaled, nil) != nil {
			return picture
		}
	}
	return small.Bytes()
}
