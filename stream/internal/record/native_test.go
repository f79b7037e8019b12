//go:build cgo && !noopencv

package record

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/internal/ffmpeg"
	"github.com/oddcam/oddcam/stream/internal/nats/natstest"
	"github.com/oddcam/oddcam/stream/internal/packets"
	"github.com/oddcam/oddcam/stream/render"
)

func TestMain(m *testing.M) {
	capture.Serve()
	m.Run()
}

func TestATimeLapseShowsEachStillForAsLong(t *testing.T) {
	const shadeStep, stills = 80, 3
	var l lapse
	var want []int
	for i := range stills {
		picture := image.NewGray(image.Rect(0, 0, 360, 240))
		draw.Draw(picture, picture.Rect, image.NewUniform(color.Gray{uint8(i * shadeStep)}), image.Point{}, draw.Src)
		l.add(nil, render.Shot{Picture: render.PictureOf(picture), Time: time.Duration(i) * time.Hour}, true)
		want = append(want, slices.Repeat([]int{i}, int(lapseHold/detect.Interval))...)
	}
	path := filepath.Join(t.TempDir(), "clip.mp4")
	require.NoError(t, os.WriteFile(path, natstest.Must(l.makeClip(t.Context(), nativeEncoder{})), 0o600))

	var decoder capture.Decoder
	defer decoder.Close()
	var shown []int
	for f, err := range decoder.Frames(t.Context(), capture.NewSource(path), capture.Options{EveryFrame: true}) {
		require.NoError(t, err)
		shown = append(shown, (int(f.Pix[len(f.Pix)-1])+shadeStep/2)/shadeStep)
	}
	require.Equal(t, want, shown)
}

// filmVisit returns a stream's format, and its packets at ten a second. Someone crosses from 10 s to 11 s.
func filmVisit(t *testing.T) (format packets.Format, all []packets.Packet) {
	path := filepath.Join(t.TempDir(), "large.mp4")
	require.NoError(t, exec.Command("ffmpeg", "-f", "lavfi", "-i", "color=gray:s=320x320:r=10:d=20", "-f", "lavfi", "-i",
		"color=black:s=64x128", "-filter_complex", "overlay=x=256*(t-10):y=128:shortest=1:enable='between(t,10,11)'",
		"-pix_fmt", "yuv420p", "-preset", "ultrafast", "-g", "20", path).Run())
	in := natstest.Must(ffmpeg.Open(path, "", nil, false))
	defer in.Close()
	for range 200 {
		p := natstest.Must(in.Read())
		p.Serial = int64(len(all) + 1)
		all = append(all, p)
	}
	return in.Format, all
}

func TestALargeStreamIsLinedUpByWhatItShows(t *testing.T) {
	format, all := filmVisit(t)
	visitor := image.Rect(32, 32, 48, 64) // at 10.5 s, in the small stream
	small := image.NewGray(image.Rectangle{Max: grid.Size()})
	draw.Draw(small, small.Rect, image.NewUniform(color.Gray{128}), image.Point{}, draw.Src)
	draw.Draw(small, visitor, image.Black, image.Point{}, draw.Src)

	widths := map[time.Duration]int{0: 320, 3 * time.Second: 320, -3 * time.Second: 320, 9 * time.Second: 80}
	for lag, width := range widths {
		r, ring, e := newFeed(true, 0), packets.NewRing(format), new(event)
		r.options.Encoder = nativeEncoder{}
		for i, p := range all {
			ring.Append(p)
			twin := ring.Show(p.Serial, p.Time).StandingFor(packets.Cursor{})
			frame := &capture.Frame{Grid: grid, Pix: small.Pix, Packet: twin}
			if time.Duration(i)*detect.Interval == 10500*time.Millisecond-lag {
				e.consider(render.Shot{Space: grid.Size()}, frame, 1, []image.Rectangle{visitor})
			}
			e.catchUp()
		}
		still, _, err := r.picture(e, false)(t.Context())
		require.NoError(t, err)
		picture := natstest.Must(jpeg.Decode(bytes.NewReader(still)))
		require.Equal(t, width, picture.Bounds().Dx(), lag)
		level, _, _, _ := picture.At(width/2, width*6/10).RGBA()
		require.Less(t, level>>8, uint32(30), "the visitor is in it at a lag of %v", lag)
		if width == 320 {
			require.InDelta(t, lag, r.lagOf(e.bestFrame), float64(detect.Interval))
		}
	}
}
