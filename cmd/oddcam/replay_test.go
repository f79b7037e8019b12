package main

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/rig"
	"github.com/oddcam/oddcam/stream/alert"
)

func writeFrames(t *testing.T, dir, video, pattern string, options ...string) string {
	require.NoError(t, os.MkdirAll(dir, 0o750))
	rig.FFmpeg(t, append(append([]string{"-i", video}, options...), filepath.Join(dir, pattern))...)
	return dir
}

// replayed returns a replay with the scene's model, and the rows of its scores.
func replayed(t *testing.T, args ...string) (process, []string) {
	scores := filepath.Join(t.TempDir(), "scores.csv")
	p := succeed(t, append([]string{"replay", "--model", sceneModel, "--json", "--scores", scores}, args...)...)
	rows := strings.Fields(readFile(t, scores))
	require.Equal(t, "clip,frame,score,flagged", rows[0])
	return p, rows[1:]
}

func TestReplayIsReproducibleAndClipsStandApart(t *testing.T) {
	t.Parallel()
	_, alone := replayed(t, rideClip)
	_, after := replayed(t, walkClip, rideClip)
	require.Len(t, alone, 120)
	require.Equal(t, alone, after[200:])
	require.Equal(t, "ride,1,0,0", alone[0])
	require.Regexp(t, `^ride,50,\d\.\d+,1$`, alone[49])
}

func TestEveryKindOfClipShowsTheSameCyclist(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("converts video")
	}
	for _, c := range []struct {
		name    string
		options []string
		fps     int
		width   int
	}{
		{"%d.TIF", []string{"-pix_fmt", "gray", "-c:v", "tiff"}, 10, 360},
		{"f%d.png", []string{"-pix_fmt", "gray16be"}, 10, 360},
		{"%d.tiff", []string{"-pix_fmt", "rgb48le", "-s", "237x157"}, 10, 237},
		{"%04d.JPG", []string{"-q:v", "2", "-c:v", "mjpeg"}, 10, 360},
		{"%d.bmp", []string{"-pix_fmt", "bgr24"}, 10, 360},
		{"a:b.MP4", []string{"-r", "30", "-s", "1280x720", "-preset", "ultrafast"}, 30, 1280},
		{"v.mkv", []string{"-bsf:v", "h264_metadata=tick_rate=50"}, 10, 360}, // claims 25, but is stamped at 10
	} {
		t.Run(filepath.Ext(c.name)[1:], func(t *testing.T) {
			dir := writeFrames(t, t.TempDir(), rideClip, c.name, c.options...)
			if path := filepath.Join(dir, c.name); filepath.Ext(path) == ".mkv" {
				const period, tenth, twentyFifth = "\x23\xe3\x83\x84", "\x05\xf5\xe1\x00", "\x02\x62\x5a\x00" // in ns
				head, rest, isThere := strings.Cut(readFile(t, path), period+tenth)
				require.True(t, isThere)
				writeFile(t, path, head+period+twentyFifth+rest)
			}
			p, rows := replayed(t, dir)
			require.InDelta(t, 12*c.fps, len(rows), 2)
			started := p.messages().of(alert.AnomalyStarted)
			require.Len(t, started, 1)
			require.InDelta(t, 2.7, float64(started[0].Anomaly.FirstFrame)/float64(c.fps), 0.4)
			box := p.messages().of(alert.AnomalyEnded)[0].Anomaly.Boxes[0]
			require.InEpsilon(t, c.width, box.X+box.Width, 0.1, "the cyclist leaves on the right")
		})
	}
}

func TestSixteenBitsAfterABlackFrameGiveTheSameAsEight(t *testing.T) {
	t.Parallel()
	flagged := func(format string) (flags string) {
		dir := writeFrames(t, t.TempDir(), rideClip, "%d.png", "-t", "5", "-vf",
			"format=gray,geq=lum='if(N,p(X,Y),0)'", "-pix_fmt", format)
		_, rows := replayed(t, dir)
		for _, row := range rows {
			flags += row[len(row)-1:]
		}
		return flags
	}
	want := flagged("gray")
	require.Contains(t, want, "1")
	require.Equal(t, want, flagged("gray16be"))
}

func TestAnUnreadableFrameKeepsItsNumber(t *testing.T) {
	t.Parallel()
	dir := writeFrames(t, filepath.Join(t.TempDir(), "=clip"), rideClip, "%d.png")
	writeFile(t, filepath.Join(dir, "1.png"), "")
	writeFile(t, filepath.Join(dir, "50.png"), readFile(t, filepath.Join(dir, "50.png"))[:2000])
	p, rows := replayed(t, dir)
	require.Len(t, rows, 120)
	require.True(t, strings.HasPrefix(rows[50], "'=clip,51,"), rows[50])
	require.Contains(t, p.Stderr.String(), `frame=50 cause="50.png is unreadable"`)
	require.Len(t, p.messages().of(alert.AnomalyStarted), 1)
}

func TestAChangeOfResolutionInAFileIsNamed(t *testing.T) {
	t.Parallel()
	for _, size := range []string{"300x200", "640x480"} {
		part := func(size string) string {
			return string(rig.FFmpeg(t, "-i", walkClip, "-t", "2", "-s", size, "-pix_fmt", "yuv420p", "-bf",
				"0", "-f", "h264", "-"))
		}
		dir := t.TempDir()
		p := start(t, "replay", writeFile(t, dir+"/a.h264", part("360x240")+part(size)), "--model", sceneModel,
			"--scores", dir+"/scores")
		require.Equal(t, exitFailed, p.Status())
		require.Contains(t, p.Stderr.String(), "a.h264: the resolution changed at frame 21")
		require.Len(t, strings.Fields(readFile(t, dir+"/scores")), 1+40)
	}
}

// hugeTIFF is a header that claims 40000×40000 pixels.
func hugeTIFF() string {
	file := []byte("II*\x00\x08\x00\x00\x00\x04\x00")
	for _, tag := range [][2]uint32{{256, 40000}, {257, 40000}, {258, 8}, {262, 1}} {
		for _, word := range []uint32{tag[0] | 4<<16, 1, tag[1]} {
			file = binary.LittleEndian.AppendUint32(file, word)
		}
	}
	return string(file) + "\x00\x00\x00\x00"
}

func TestBadInputGetsOneLine(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	in := func(name string) string { return filepath.Join(dir, name) }
	writeFile(t, in("empty/.DS_Store"), "")
	writeFile(t, in("text.mp4"), "no video here")
	writeFile(t, in("notes.txt"), strings.Repeat("no video here\n", 500))
	writeFile(t, in("huge/1.tif"), hugeTIFF())
	writeFile(t, in("cut.model"), readFile(t, sceneModel)[:5000])
	rig.FFmpeg(t, "-i", rideClip, "-t", "1", "-vf", "transpose", in("portrait.mp4"))
	rig.FFmpeg(t, "-f", "lavfi", "-i", "color", "-t", "1", in("still.mp4"))
	rig.FFmpeg(t, "-f", "lavfi", "-i", "color=s=8200x4400", "-frames:v", "1", "-c:v", "mjpeg", in("wide.avi"))

	for _, c := range []struct{ args, file, cause string }{
		{"replay %s", "missing.mp4", "no such file"},
		{"run %s", "missing.mp4", "no such file"},
		{"replay %s", "text.mp4", "not a video"},
		{"scan %s --out " + in("scan"), "text.mp4", "not a video"},
		{"scan %s --out " + in("scan"), "empty", "no videos or frames"},
		{"replay %s", "notes.txt", "not a video"},
		{"train %s --out " + in("m"), "empty", "no videos or frames"},
		{"train %s --out " + in("m"), "still.mp4", "too little moves"},
		{"train %[1]s --out %[1]s", "portrait.mp4", "would be overwritten"},
		{"replay %s", "huge", "1.tif: a frame of 40000×40000 is over the limit"},
		{"replay %s", "wide.avi", "8200×4400 is over the limit"},
		{"replay " + rideClip + " --model %s", "cut.model", "damaged model"},
		{"replay " + rideClip + " --model %s", "text.mp4", "not an oddcam model"},
		{
			"replay %s --model " + sceneModel, "portrait.mp4", "another scene: it has the shape of 360×240, and this is 240×360",
		},
	} {
		p := start(t, strings.Fields(fmt.Sprintf(c.args, in(c.file)))...)
		require.Equal(t, exitFailed, p.Status(), c)
		require.Regexp(t, "^oddcam: "+in(c.file)+".*"+c.cause+".*\n$", p.complaints())
		require.Empty(t, p.Stdout.String())
	}
}

func TestWrongUsage(t *testing.T) {
	t.Parallel()
	for _, args := range []string{
		"nonsense", "replay", "replay a --nonsense", "replay a --camera a.b", "replay a --fps -1", "replay a --sensitivity 2",
		"train a", "scan a", "scan a --out b --top 0", "run a --config b",
		"run --config b --camera c", "watch a", "check",
	} {
		require.Equal(t, exitUsage, start(t, strings.Fields(args)...).Status(), args)
	}
}

func TestTrainingAgainMakesTheSameFile(t *testing.T) {
	t.Parallel()
	model := filepath.Join(t.TempDir(), "model")
	succeed(t, "train", walkClip, "--out", model)
	first := readFile(t, model)
	succeed(t, "train", walkClip, "--out", model)
	require.True(t, first == readFile(t, model))
}
