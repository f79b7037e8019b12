package main

import (
	"archive/zip"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/rig"
)

// frameSums returns a checksum of each frame that a player would show.
func frameSums(t *testing.T, path string) (sums []string) {
	for line := range strings.Lines(string(rig.FFmpeg(t, "-i", path, "-fps_mode", "passthrough", "-f", "framemd5", "-"))) {
		if !strings.HasPrefix(line, "#") {
			sums = append(sums, line[strings.LastIndex(line, " "):])
		}
	}
	return sums
}

func TestAPassageAcrossFrigatesFilesIsOneMomentAndIsExportedAsRecorded(t *testing.T) {
	t.Parallel()
	dir, out := t.TempDir(), t.TempDir()
	var recorded []string
	for i, name := range []string{"00.00", "00.05", "00.10"} {
		path := writeFile(t, filepath.Join(dir, "2026-03-02/10/door", name+".mp4"), "")
		rig.FFmpeg(t, "-y", "-ss", fmt.Sprint(5*i), "-i", visitClip, "-t", "5", "-pix_fmt", "yuv420p", "-preset",
			"ultrafast", path)
		recorded = append(recorded, frameSums(t, path)...)
	}
	succeed(t, "scan", dir, "--out", out, "--moved", "0,0,1,1", "--export", "1")
	moments := readMoments(t, out)
	require.Len(t, moments, 1)
	require.WithinDuration(t, time.Date(2026, time.March, 2, 10, 0, 9, 0, time.UTC), moments[0].start, time.Second)
	require.Contains(t, readFile(t, filepath.Join(out, "report.html")), "--export 1")

	exported, err := zip.OpenReader(glob(t, out, "1_door_*.zip")[0])
	require.NoError(t, err)
	defer exported.Close()
	content := func(name string) []byte {
		found, _ := fs.Glob(exported, "*/"+name)
		data, err := fs.ReadFile(exported, append(found, name)[0])
		require.NoError(t, err)
		return data
	}
	clip := content("clip.mp4")
	require.Contains(t, string(content("SHA256SUMS")), fmt.Sprintf("%x  clip.mp4", sha256.Sum256(clip)))
	requireJPEG(t, content("still.jpg"))
	require.Equal(t, recorded, frameSums(t, writeFile(t, filepath.Join(out, "clip.mp4"), string(clip))))
}

func TestAMomentIsWhereAPlayerShowsItInAFileThatStartsBetweenKeyFrames(t *testing.T) {
	t.Parallel()
	dir, out := t.TempDir(), t.TempDir()
	whole, cut := filepath.Join(dir, "whole.ts"), filepath.Join(dir, "door_20260302_220001.ts")
	rig.FFmpeg(t, "-i", visitClip, "-c:v", "libx264", "-preset", "ultrafast", "-pix_fmt", "yuv420p", "-g", "40", whole)
	rig.FFmpeg(t, "-i", whole, "-ss", "1", "-c", "copy", "-copyinkf", cut)
	succeed(t, "scan", cut, "--out", out, "--moved", "0,0,1,1", "--time-zone", "UTC")
	first := readMoments(t, out)[0]
	require.InDelta(t, 8, first.offset, 1)
	require.WithinDuration(t, time.Date(2026, time.March, 2, 22, 0, 9, 0, time.UTC), first.start, time.Second)
}

func TestWhatArrivesEarlyInAShortRecordingRanksAboveTheEmptyYard(t *testing.T) {
	t.Parallel()
	path, out := filepath.Join(t.TempDir(), "yard_20260302_220000.mp4"), t.TempDir()
	const van = "drawbox=iw/10:ih/2:iw/4:ih/4:color=white:t=fill:enable='gte(t,30)'"
	rig.FFmpeg(t, "-i", walkClip, "-vf", "trim=end_frame=1,loop=279:1,setpts=N/2/TB,"+van, "-r", "2", "-preset",
		"ultrafast", path)
	succeed(t, "scan", path, "--out", out, "--time-zone", "UTC", "--top", "1")
	require.InDelta(t, 30, readMoments(t, out)[0].offset, 3)
}
