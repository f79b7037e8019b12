package detect_test

import (
	"image"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/core/scene"
	"github.com/oddcam/oddcam/model/detect"
)

// BenchmarkFrame has a trained detector watch walkers. `make instructions` counts its work.
func BenchmarkFrame(b *testing.B) {
	const learned, watched = 100, 300
	grid, walkers := detect.GridFor(image.Pt(360, 240)), scene.New(1)
	var frames []detect.Frame
	for i := range learned + watched {
		picture := image.NewGray(image.Rectangle{Max: grid.Size()})
		walkers.Draw(picture, time.Duration(i)*detect.Interval)
		frames = append(frames, detect.Frame{Pix: picture.Pix, Number: i + 1, Time: time.Duration(i) * detect.Interval})
	}
	settings := detect.DefaultSettings()
	settings.Warmup = learned * detect.Interval
	d, err := detect.New(grid, settings)
	require.NoError(b, err)
	defer d.Close()
	var result *detect.Result
	show := func(i int) {
		f := frames[i%len(frames)]
		f.Number, f.Time = i+1, time.Duration(i)*detect.Interval
		result, err = d.Process(f)
	}
	for i := range learned + 10 {
		show(i)
	}
	for i := learned + 10; b.Loop() && err == nil; i++ {
		show(i)
	}
	require.NoError(b, err)
	require.Equal(b, detect.Watching, result.State)
}
