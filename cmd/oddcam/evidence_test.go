package main

import (
	"archive/zip"
	"fmt"
	"image"
	"image/color"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/rig"
	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/archive"
	"github.com/oddcam/oddcam/stream/capture"
)

func picturesIn(t *testing.T, video string) (pictures []image.Image) {
	paths, err := archive.ListImages(writeFrames(t, t.TempDir(), video, "%d.bmp"))
	require.NoError(t, err)
	for _, path := range paths {
		picture, err := capture.ReadImage(path)
		require.NoError(t, err)
		pictures = append(pictures, picture)
	}
	return pictures
}

// marked returns what encloses the pixels that are as red as a box.
func marked(picture image.Image) (box image.Rectangle) {
	for y := range picture.Bounds().Dy() {
		for x := range picture.Bounds().Dx() {
			if c := color.RGBAModel.Convert(picture.At(x, y)).(color.RGBA); c.R > 200 && c.G < 120 {
				box = box.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	return box
}

// describeVideo returns a file's codec, width, height, rate and number of frames.
func describeVideo(t *testing.T, path string) string {
	text, err := exec.Command("ffprobe", "-v", "error", "-count_frames", "-of", "csv=p=0",
		"-show_entries", "stream=codec_name,width,height,r_frame_rate,nb_read_frames", path).CombinedOutput()
	require.NoError(t, err)
	return string(text)
}

func TestASourceWithNoPacketsToCopyGetsAnEncodedClip(t *testing.T) {
	t.Parallel()
	server, dir := rig.StartNATS(t), t.TempDir()
	succeed(t, "replay", rideClip, "--model", sceneModel, "--nats", server.URL)
	start(t, "watch", "--json", "--nats", server.URL, "--save", dir, "--resume", "me").awaitMessage(alert.AnomalyEnded)
	files, _ := filepath.Glob(filepath.Join(dir, "*.mp4"))
	clip := picturesIn(t, files[0])
	require.InDelta(t, 80, len(clip), 2)
	require.Empty(t, marked(clip[10]), "the clip starts before the event")
	require.NotEmpty(t, marked(clip[40]))
}

func TestWatchSavesEvidenceFromNATSAlone(t *testing.T) {
	live(t)
	large := filepath.Join(t.TempDir(), "ride.mp4")
	rig.FFmpeg(t, "-i", rideClip, "-s", "1080x720", "-preset", "ultrafast", "-pix_fmt", "yuv420p", "-r",
		"25", "-g", "25", large)
	for _, command := range []string{"run", "replay"} {
		server, dir := rig.StartNATS(t), filepath.Join(t.TempDir(), "new")
		watch := start(t, "watch", "--json", "--nats", server.URL, "--save", dir)
		watch.awaitLog("subscribed")
		args := []string{command, large, "--model", sceneModel, "--nats", server.URL}
		if command == "run" {
			args = append(args, "--listen", "")
		}
		succeed(t, args...)
		watch.awaitMessage(alert.AnomalyEnded)
		require.NotContains(t, watch.Stderr.String(), "not saved")
		started := watch.awaitMessage(alert.AnomalyStarted).Anomaly
		require.NotEmpty(t, started.Evidence.Snapshot)
		require.Empty(t, started.Evidence.Clip)

		files, _ := filepath.Glob(filepath.Join(dir, "camera_*"+started.EventID+".*"))
		require.Len(t, files, 2)
		snapshot, err := capture.ReadImage(files[0])
		require.NoError(t, err)
		require.Equal(t, image.Pt(1080, 720), snapshot.Bounds().Size())
		wall := color.RGBAModel.Convert(snapshot.At(8, 8)).(color.RGBA)
		require.Greater(t, wall.R, wall.B+30, "the wall is of brick")
		box := marked(snapshot)
		require.True(t, box.Min.Y > 400 && box.Dx() > 55 && box.Dx() < 260, "the box is round the cyclist: %v", box)

		var frames int
		_, err = fmt.Sscanf(describeVideo(t, files[1]), "h264,1080,720,25/1,%d", &frames)
		require.NoError(t, err, "the clip has the source's size and rate")
		require.GreaterOrEqual(t, frames, watch.awaitMessage(alert.AnomalyEnded).Anomaly.LastFrame,
			"and runs from the start to the event's end")
	}
}

func TestReplayWritesAVideoAndAReport(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	video, report := filepath.Join(dir, "out.mp4"), filepath.Join(dir, "out.html")
	p, _ := replayed(t, rideClip, "--video", video, "--report", report)
	require.NotContains(t, p.Stdout.String(), "evidence", "nothing was stored")
	pictures := picturesIn(t, video)
	require.Len(t, pictures, 120)
	require.Empty(t, marked(pictures[10]))
	require.NotEmpty(t, marked(pictures[50]))
	require.Equal(t, 1, strings.Count(readFile(t, report), "data:image/jpeg"))
	require.Contains(t, readFile(t, report), "no ROC curve: no labels")

	labels := writeFile(t, filepath.Join(dir, "labels.csv"), "clip,first,last\nride,24,90\n")
	replayed(t, rideClip, "--report", report, "--labels", labels)
	require.Regexp(t, `(?s)AUC 0\.9.*alt="ROC curve".*1 of 1 caught`, readFile(t, report))
	require.NotRegexp(t, `(src|href)="(?:[^d])`, readFile(t, report), "it needs nothing from outside")

	for want, args := range map[string][]string{
		"must end in .mp4": {"--video", filepath.Join(dir, "out.gif")}, "would be overwritten": {"--video", rideClip},
		"two outputs": {"--scores", report, "--report", report},
	} {
		failed := start(t, append([]string{"replay", rideClip}, args...)...)
		require.Equal(t, exitFailed, failed.Status())
		require.Contains(t, failed.Stderr.String(), want)
	}
}

func TestTheLargeStreamsEvidencePlaysAndCanBeHandedOver(t *testing.T) {
	live(t)
	small, large := rig.Encode(t, rideClip, "null"), rig.Encode(t, rideClip, "scale=1080:720")
	s := openShopOn(t, small, "", fmt.Sprintf("evidence_source: %q", rig.StartRTSP(t, large, "", "").URL()))
	first := s.api("GET", "cameras/gate/pictures/live", "")
	rig.Await(t, "another picture", func() bool { return s.api("GET", "cameras/gate/pictures/live", "") != first })
	event := "events/" + s.awaitMessage(alert.AnomalyEnded).Anomaly.EventID
	s.api("PATCH", "cameras/gate", `{"paused": true}`)
	b := rig.StartBrowser(t)
	b.Open("http://" + s.page + "/#/events")
	b.Click(".events li:last-child .event", "the usual speed here")
	b.Await(`document.querySelector("video")?.currentTime > 0.5 && document.querySelector("video").videoWidth === 1080`)
	b.Open("about:blank")

	backup, moved := filepath.Join(t.TempDir(), "backup.zip"), filepath.Join(t.TempDir(), "state")
	succeed(t, "backup", s.state, backup)
	s.Stop(syscall.SIGKILL)
	succeed(t, "restore", backup, moved)
	s.state = moved
	s.start(t)

	data, dir := s.api("GET", event+"/export", ""), t.TempDir()
	exported, err := zip.NewReader(strings.NewReader(data), int64(len(data)))
	require.NoError(t, err)
	require.NoError(t, os.CopyFS(dir, exported))
	check := exec.Command("sha256sum", "--check", "--strict", "SHA256SUMS")
	check.Dir = dir
	checked, err := check.Output()
	require.NoError(t, err)
	require.Regexp(t, `(?s)event.json: OK.*clip.mp4: OK.*still.jpg: OK.*before.jpg: OK`, string(checked))
	require.Regexp(t, `^h264,1080,720,`, describeVideo(t, dir+"/clip.mp4"))
	require.NotEqual(t, readFile(t, dir+"/marked.jpg"), readFile(t, dir+"/still.jpg"))
	widthOf := func(name string) int {
		picture, err := capture.ReadImage(filepath.Join(dir, name))
		require.NoError(t, err)
		return picture.Bounds().Dx()
	}
	require.Equal(t, []int{1080, 1080}, []int{widthOf("marked.jpg"), widthOf("still.jpg")})
	require.Less(t, widthOf("close-up.jpg"), 640)
	require.Positive(t, widthOf("before.jpg"))
}
