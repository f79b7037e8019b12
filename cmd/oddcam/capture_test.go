package main

import (
	"fmt"
	"hash/crc32"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/rig"
	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/capture"
)

// encodeRide writes the ride as H.264 at 25 frames a second, with x264's settings.
func encodeRide(t *testing.T, name, settings string, options ...string) string {
	path := filepath.Join(t.TempDir(), name)
	rig.FFmpeg(t, slices.Concat(options, []string{
		"-i", rideClip, "-r", "25", "-c:v", "libx264", "-preset", "veryfast", "-pix_fmt", "yuv420p",
		"-x264-params", "scenecut=0:" + settings, path,
	})...)
	return path
}

// remux puts a video's packets into another container.
func remux(t *testing.T, path, format string) string {
	rig.FFmpeg(t, "-i", path, "-c", "copy", "-bsf:v", "h264_mp4toannexb", "-f", format, path+"."+format)
	return path + "." + format
}

// readFrames returns the time of each of a file's frames, and a checksum of its picture.
func readFrames(t *testing.T, path string, from time.Duration) (times []time.Duration, sums []uint32) {
	var decoder capture.Decoder
	defer decoder.Close()
	options := capture.Options{EveryFrame: true, From: from}
	for f, err := range decoder.Frames(t.Context(), capture.NewSource(path), options) {
		require.NoError(t, err)
		times, sums = append(times, f.Time), append(sums, crc32.ChecksumIEEE(f.Pix))
	}
	return times, sums
}

func TestProgramAndTransportStreamsGiveTheFramesOfMP4(t *testing.T) {
	t.Parallel()
	// Frames this small share the packets of a program stream, so most have no time stamp.
	mp4 := encodeRide(t, "ride.mp4", "keyint=50:bframes=0:crf=38", "-stream_loop", "1")
	for _, path := range []string{remux(t, mp4, "vob"), remux(t, mp4, "mpegts")} {
		for _, from := range []time.Duration{0, 1500 * time.Millisecond, 7300 * time.Millisecond, 21100 * time.Millisecond} {
			wantTimes, wantSums := readFrames(t, mp4, from)
			times, sums := readFrames(t, path, from)
			require.Equal(t, wantSums, sums, "%s from %s", path, from)
			require.InDeltaSlice(t, wantTimes, times, float64(time.Millisecond), "%s from %s", path, from)
		}
	}
}

// savedEvidence replays a video, and returns the files of its one event.
func savedEvidence(t *testing.T, video string) (snapshot, clip string) {
	server, dir := rig.StartNATS(t), t.TempDir()
	succeed(t, "replay", video, "--model", sceneModel, "--nats", server.URL)
	start(t, "watch", "--json", "--nats", server.URL, "--save", dir, "--resume", "me").awaitMessage(alert.AnomalyEnded)
	files, _ := filepath.Glob(filepath.Join(dir, "*"))
	require.Len(t, files, 2)
	return files[0], files[1]
}

// playClip requires that FFmpeg has no complaint of a clip, and returns how long it plays.
func playClip(t *testing.T, clip string) time.Duration {
	command := exec.Command("ffmpeg", "-v", "warning", "-i", clip, "-vf", "fps=25", "-f", "framecrc", "-")
	var complaints strings.Builder
	command.Stderr = &complaints
	frames, err := command.Output()
	require.NoError(t, err)
	require.Empty(t, complaints.String())
	return time.Duration(strings.Count(string(frames), "\n0,")) * time.Second / 25
}

// afterWalks returns the ride, after so many times 20 s of walkers.
func afterWalks(t *testing.T, walks int, settings string) string {
	dir := t.TempDir()
	list := strings.Repeat(fmt.Sprintf("file '%s'\n", walkClip), walks) + fmt.Sprintf("file '%s'\n", rideClip)
	path := filepath.Join(dir, "late.mp4")
	rig.FFmpeg(t, "-f", "concat", "-safe", "0", "-i", writeFile(t, filepath.Join(dir, "list"), list), "-r", "25",
		"-preset", "superfast", "-pix_fmt", "yuv420p", "-x264-params", "scenecut=0:"+settings, path)
	return path
}

func TestOpenGroupsMakeCleanClips(t *testing.T) {
	t.Parallel()
	_, clip := savedEvidence(t, afterWalks(t, 1, "keyint=50:open-gop=1:bframes=3:b-adapt=0"))
	require.Greater(t, playClip(t, clip), 8*time.Second)

	hevc := filepath.Join(t.TempDir(), "open.mp4")
	rig.FFmpeg(t, "-i", afterWalks(t, 1, "crf=15"), "-r", "10", "-c:v", "libx265", "-preset", "ultrafast", "-crf", "18",
		"-x265-params", "log-level=none:keyint=22:open-gop=1:bframes=3", hevc)
	_, clip = savedEvidence(t, hevc)
	require.Greater(t, playClip(t, clip), 8*time.Second)
	require.Regexp(t, "^hevc,", describeVideo(t, clip))
}

func TestAClipFarFromItsKeyFrameStartsNearItsEvent(t *testing.T) {
	t.Parallel()
	_, clip := savedEvidence(t, afterWalks(t, 3, "keyint=1625:bframes=0"))
	require.InDelta(t, 13, playClip(t, clip).Seconds(), 3)
}

func TestAGroupOfPicturesTooLargeToKeepStillGivesEvidence(t *testing.T) {
	t.Parallel()
	video := afterWalks(t, 1, "keyint=1625:bframes=0:nal-hrd=cbr:bitrate=9000:vbv-maxrate=9000:vbv-bufsize=1000")
	snapshot, clip := savedEvidence(t, video)
	picture, err := capture.ReadImage(snapshot)
	require.NoError(t, err)
	require.NotEmpty(t, marked(picture))
	require.NotEmpty(t, marked(picturesIn(t, clip)[40]))
}

func TestKillingTheRendererDisturbsNoCameraAndLosesNoAlert(t *testing.T) {
	live(t)
	camera := rig.StartRTSP(t, rig.Encode(t, rideClip, "scale=1080:720"), "", "")
	p := startRun(t, camera.URL(), "--camera", "gate", "--model", sceneModel)
	var killed int
	rig.Await(t, "the event's end", func() bool {
		for _, child := range p.children() {
			name, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", child))
			if strings.HasPrefix(string(name), "oddcam-renderer") && syscall.Kill(child, syscall.SIGKILL) == nil {
				killed++
			}
		}
		return len(p.messages().of(alert.AnomalyEnded)) > 0
	})
	require.Positive(t, killed)
	require.NotEmpty(t, p.awaitMessage(alert.AnomalyStarted).Anomaly.Evidence.Snapshot)
	require.Equal(t, []string{"watching"}, p.messages().states("gate"))
	require.EqualValues(t, 1, camera.Plays.Load())
}
