package main

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/archive"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/pipeline"
)

// writeStills makes a folder of the walkers' first frames, with the given times for names.
func writeStills(t *testing.T, times ...string) string {
	dir := writeFrames(t, filepath.Join(t.TempDir(), "yard"), walkClip, "%d.png", "-frames:v", fmt.Sprint(len(times)))
	for i, name := range times {
		require.NoError(t, os.Rename(filepath.Join(dir, fmt.Sprint(i+1, ".png")), filepath.Join(dir, name+".png")))
	}
	return dir
}

func TestStillsAreReplayedAtTheirTimes(t *testing.T) {
	t.Parallel()
	berlin, err := time.LoadLocation("Europe/Berlin")
	require.NoError(t, err)
	sunday := writeStills(t, "20250330_014000", "20250330_015000", "20250330_031000")
	writeFile(t, filepath.Join(sunday, "20250330_030000.png"), "damaged")
	clips, err := capture.FindClips(sunday, writeStills(t, "20250331_014000"))
	require.NoError(t, err)
	play := func(fps float64) (frames []string) {
		config := pipeline.Config{Camera: "c", Settings: detect.DefaultSettings(), TimeZone: berlin, Continuous: true}
		config.FPS = fps
		observe := func(_ archive.Clip, f *capture.Frame, _ *detect.Result) error {
			frames = append(frames, fmt.Sprint(f.Number, f.Time, len(f.Pix) > 0))
			return nil
		}
		require.NoError(t, pipeline.Replay(t.Context(), clips, config, observe))
		return frames
	}
	require.Equal(t, []string{"1 0s true", "2 10m0s true", "3 20m0s false", "4 30m0s true", "1 23h0m0s true"}, play(0))
	require.Equal(t, []string{"1 0s true", "2 1s true", "3 2s false", "4 3s true", "1 4s true"}, play(1))
}

func TestAFolderOfStillsHasAClockAndFillsAFrameOfFilmEach(t *testing.T) {
	t.Parallel()
	dir := writeStills(t, "20250601_120000", "20250601_120020", "20250601_120040", "latest")
	film, report := filepath.Join(t.TempDir(), "film.avi"), filepath.Join(t.TempDir(), "report.html")
	p, rows := replayed(t, dir, "--time-zone", "Asia/Tokyo", "--video", film, "--report", report)
	require.Len(t, rows, 3)
	require.Contains(t, p.Stderr.String(), "latest.png")
	require.WithinDuration(t, time.Date(2025, time.June, 1, 3, 0, 0, 0, time.UTC), p.messages()[0].Time, 0)
	require.FileExists(t, report)
	_, rows = replayed(t, film)
	require.Len(t, rows, 3)
}
