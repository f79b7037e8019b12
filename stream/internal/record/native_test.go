//go:build cgo && !noopencv

package record

import (
	"image"
	"image/color"
	"image/draw"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/internal/nats/natstest"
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
