package archive

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func touch(t *testing.T, path string) string {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o750))
	require.NoError(t, os.WriteFile(path, nil, 0o600))
	return path
}

func TestEachRecordersLayoutGivesItsCamerasAndTimes(t *testing.T) {
	for _, c := range []struct {
		want  string
		paths []string
	}{
		{"door×2 yard×1", []string{
			"2026-03-02/21/door/05.00.mp4",
			"2026-03-02/21/yard/05.00.mp4",
			"2026-03-03/09/door/00.10.mp4",
		}},
		{"1×2 2×1", []string{
			"1/2026-03-02/1236/1236-video.mp4",
			"1/2026-03-02/1237/1237-video.mp4",
			"2/2026-03-02/9/9-video.mp4",
		}},
		{"1×3", []string{
			"1/2026-03-02/1236/1236-video.h264.mp4",
			"1/2026-03-02/1237/00001-capture.jpg",
			"1/2026-03-02/1237/00002-capture.jpg",
			"1/2026-03-02/1238/incomplete.h264.mp4",
		}},
		{"door×1", []string{
			"recordings/2026-03-02/21/door/05.00.mp4",
			"clips/previews/door/1772485500.0-1772489100.0.mp4",
			"exports/door_20260302_220500-20260302_221000_ab12cd.mp4",
		}},
		{"SERIAL1×1 SERIAL2×1", []string{
			"SERIAL1/2026-03-02/001/dav/22/22.05.00-22.10.02[R][0@0][0].dav",
			"SERIAL2/2026-03-02/001/dav/23/23.05.00-23.10.00[R][0@0][0].dav",
		}},
		{"CAM01_1×2", []string{"CAM01_1-01-20260302220500.mkv", "CAM01_1-02-20260302230000.mkv"}},
		{"RecM02×2", []string{"RecM02_20260302_220500_220600_6D28808.mp4", "RecM02_DST20260330_220500_220600_6D28808.mp4"}},
		{"1×2", []string{"1/26/03/02/22/05/00/7-video.mp4", "1/26/03/02/22/09/00/8-video.mp4"}},
		{"NVR_01×1 NVR_02×1", []string{"NVR_01_20260302220500.mp4", "NVR_02_20260302230500.mp4"}},
		{"192.0.2.64_01×1 192.0.2.64_02×1", []string{
			"192.0.2.64_01_20260302220500898.mp4",
			"192.0.2.64_02_20260302230500898.mp4",
		}},
		{"Home_ch3_main×1 Home_ch4_main×1", []string{
			"Home_ch3_main_20260302220500_20260302230500.mp4",
			"Home_ch4_main_20260303220500_20260303230500.mp4",
		}},
		{"0×1 1×1", []string{
			"2026-03-02/0/dav/01/1/0/2129/22.05.00-22.10.02[R][0@0][0].dav",
			"2026-03-02/1/dav/23/23.05.00-23.10.00[R].dav",
		}},
		{"1×2 2×1", []string{"1-2015-20260302220500.mkv", "1-2016-20260302230000.mkv", "2-2015-20260302220500.mkv"}},
		{"shed×2", []string{
			"shed/2015-20260302220500.mkv",
			"shed/2016-20260302230000.mkv",
			"shed/2016-20260302230000-01.jpg",
		}},
		{"Door×2", []string{
			"Door/2026-03-02/2026-03-02T22-05-20 motion.mp4",
			"Door/2026-03-03/2026-03-03T10-00-00 ring.mp4",
		}},
		{"garage1×1 garage2×1", []string{"garage1_20260302_220500.mp4", "garage2_20260303_220500.mp4"}},
		{"gate×2", []string{"gate_2026-03-02T20-05-00-0100.mp4", "gate_20260303T220500+0100.mp4"}},
		{"room×2", []string{"a/room_20260302_220500.mp4", "b/room_20260304_000000.mp4"}},
		{"back×2 front×1", []string{
			"back/rec_20260302_220500.mp4",
			"back/rec_20260302_230000.mp4",
			"front/rec_20260302_221000.mp4",
		}},
		{"gate×1 shed×1", []string{"20260302_220500_gate.mp4", "20260302_230000_shed.mp4"}},
		{"event×2", []string{"event11_20260302_220500.mp4", "event12_20260302_230000.mp4"}},
	} {
		dir, start := t.TempDir(), time.Date(2026, time.March, 2, 22, 5, 0, 0, east)
		for i, path := range c.paths {
			end := start.Add(20*time.Second + time.Duration(i)*time.Minute)
			require.NoError(t, os.Chtimes(touch(t, filepath.Join(dir, path)), end, end))
		}
		tree, err := Walk(dir)
		clips := tree.Clips
		require.NoError(t, err)
		for i := range clips {
			clips[i].Length = 20 * time.Second
		}
		var found []string
		cameras := Cameras(clips, east)
		for _, camera := range cameras {
			found = append(found, fmt.Sprintf("%s×%d", camera.Name, len(camera.Clips)))
			require.Empty(t, camera.Doubt, c.paths)
		}
		require.Equal(t, c.want, strings.Join(found, " "), c.paths)
		require.WithinDuration(t, start, cameras[0].First, 0, c.paths)
	}
}

func TestWhatAPathDoesNotSayIsNotGuessed(t *testing.T) {
	dir := t.TempDir()
	copied := videoClip(touch(t, dir+"/1/2020-03-02/1236/1236-video.mp4"))
	require.Zero(t, copied.StartTime(east))
	twins := []Clip{videoClip(dir + "/01-20260302220500.mp4"), videoClip(dir + "/02-20260302220500.mp4")}
	require.Contains(t, Cameras(twins, east)[0].Doubt, "start at the same time")
}

func TestAWalkFollowsLinksOnceAndSaysWhatItSkips(t *testing.T) {
	dir, elsewhere := t.TempDir(), t.TempDir()
	touch(t, dir+"/own/a.mp4")
	touch(t, dir+"/results/clips/"+ScanMark)
	touch(t, dir+"/results/summary.mp4")
	touch(t, dir+"/results/clips/1.mp4")
	touch(t, elsewhere+"/b.mp4")
	require.NoError(t, os.Symlink(elsewhere, dir+"/linked"))
	require.NoError(t, os.Symlink(dir, elsewhere+"/loop"))
	require.NoError(t, os.Mkdir(dir+"/lost+found", 0))
	tree, err := Walk(dir)
	require.NoError(t, err)
	require.Equal(t, []Clip{{Name: "b", Path: dir + "/linked/b.mp4"}, {Name: "a", Path: dir + "/own/a.mp4"}}, tree.Clips)
	if os.Geteuid() != 0 {
		require.ErrorContains(t, tree.Skipped[0], "lost+found")
	}
}

func TestFilesOfTheHourThatComesTwiceKeepTheirOrder(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	require.NoError(t, err)
	dir, summer := t.TempDir(), time.Date(2026, time.October, 25, 0, 40, 0, 0, time.UTC)
	starts := map[string]time.Time{"024000": summer, "021000": summer.Add(30 * time.Minute)}
	var clips []Clip
	for name, start := range starts {
		clip := videoClip(touch(t, dir+"/door_20261025_"+name+".mp4"))
		clip.Length = time.Minute
		require.NoError(t, os.Chtimes(clip.Path, start, start.Add(clip.Length)))
		clips = append(clips, clip)
	}
	clips = Cameras(clips, berlin)[0].Clips
	require.WithinDuration(t, starts["024000"], clips[0].Start, 0)
	require.WithinDuration(t, starts["021000"], clips[1].Start, 0)
}
