package main

import (
	"context"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/rig"
	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/pipeline"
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
			// FFmpeg gives a few of a program stream's stamps to the frame before their own.
			if strings.HasSuffix(path, "vob") && len(sums) == len(wantSums)+1 && from > 0 {
				times, sums = times[1:], sums[1:]
			}
			require.Equal(t, wantSums, sums, "%s from %s", path, from)
			require.InDeltaSlice(t, wantTimes, times, float64(50*time.Millisecond), "%s from %s", path, from)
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

func TestJoiningLongBeforeAKeyFrameTripsNoWatchdog(t *testing.T) {
	realTime(t)
	// The next key frame is 11 s away, and the camera may be silent for 2.
	camera := rig.StartRTSPWith(t, rig.EncodeH265(t, rideClip, 120), rig.RTSPOptions{FirstFrame: 10})
	config := fmt.Sprintf("cameras: {gate: {source: %q, model: %q, timeout: 4s}}", camera.URL(), sceneModel)
	p := startRun(t, "--config", writeFile(t, filepath.Join(t.TempDir(), "c.yaml"), config))
	p.awaitMessage(alert.AnomalyStarted)
	require.EqualValues(t, 1, camera.Plays.Load())
}

func TestAPipelineIsWatchedAsADeviceIs(t *testing.T) {
	realTime(t)
	const pipeline = "videotestsrc is-live=true pattern=ball ! video/x-raw,format=YUY2,width=640,height=480,framerate=30/1"
	page := rig.FreeAddress(t)
	broken := startRun(t, "nosuchsrc password=s3cret ! queue", "--camera", "pi")
	p := startRun(t, pipeline, "--camera", "pi", "--listen", page)
	p.awaitStates("pi", "learning")
	rig.Await(t, "frames", func() bool { return metric(t, page, `frames_total{camera="pi"}`) > 20 })

	broken.awaitLog("try it with gst-launch-1.0")
	require.NotContains(t, broken.Stderr.String(), "s3cret")

	refused := start(t, "cameras", "add", "pi", pipeline, "--nats", rig.StartNATS(t).URL)
	require.NotZero(t, refused.Status())
	require.Contains(t, refused.Stderr.String(), "pipeline")
}

func TestKillingTheRendererDisturbsNoCameraAndLosesNoAlert(t *testing.T) {
	realTime(t)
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

// A span is an event's clip and frames.
type span struct {
	clip        string
	first, last int
}

func spansOf(all messages) (spans []span) {
	for _, m := range all.of(alert.AnomalyEnded) {
		spans = append(spans, span{m.Anomaly.Clip, m.Anomaly.FirstFrame, m.Anomaly.LastFrame})
	}
	return spans
}

func TestBothReadersFindTheSameEventsInPed2(t *testing.T) {
	clips, model := realVideo(t, "ped2/Test"), filepath.Join(t.TempDir(), "model")
	t.Parallel()
	succeed(t, "train", realVideo(t, "ped2/Train"), "--out", model)
	direct := spansOf(succeed(t, "replay", clips, "--model", model, "--json").messages())
	opencv := spansOf(succeed(t, "replay", clips, "--model", model, "--json", "--capture", "opencv").messages())
	require.GreaterOrEqual(t, len(direct), 12)
	require.Equal(t, direct, opencv)

	trained, err := pipeline.LoadModel(model)
	require.NoError(t, err)
	paths, _ := filepath.Glob(filepath.Join(clips, "*.mp4"))
	var streamed [2][12][][]uint8
	var reading errgroup.Group
	for i, path := range paths {
		film := rig.Encode(t, path, "null")
		for reader, name := range []string{"auto", capture.OpenCV} {
			source := capture.NewSource(rig.StartRTSP(t, film, "", "").URL()).With(capture.Settings{Capture: name})
			reading.Go(func() (err error) {
				streamed[reader][i], err = receive(t.Context(), source, 120)
				return err
			})
		}
	}
	require.NoError(t, reading.Wait())
	for i, path := range paths {
		direct, opencv := alignFrames(streamed[0][i], streamed[1][i])
		require.Equal(t, eventsIn(t, trained, direct), eventsIn(t, trained, opencv), path)
	}
}

// receive returns a camera's first pictures.
func receive(ctx context.Context, source capture.Source, count int) (pictures [][]uint8, _ error) {
	var decoder capture.Decoder
	defer decoder.Close()
	for f, err := range decoder.Frames(ctx, source, capture.Options{EveryFrame: true}) {
		if err != nil || len(pictures) == count {
			return pictures, err
		}
		if !f.Idle {
			pictures = append(pictures, slices.Clone(f.Pix))
		}
	}
	return nil, io.ErrUnexpectedEOF
}

// alignFrames keeps the pictures that two readers both have, which may have joined a stream at different key frames.
func alignFrames(a, b [][]uint8) (_, _ [][]uint8) {
	const margin = 20
	distance := func(picture []uint8) (sum int) {
		for i, level := range picture {
			sum += max(int(level)-int(a[margin][i]), int(a[margin][i])-int(level))
		}
		return sum
	}
	nearest := slices.MinFunc([]int{0, 10, 20, 30, 40}, func(i, j int) int { return distance(b[i]) - distance(b[j]) })
	length := min(len(a)-margin, len(b)-nearest)
	return a[margin:][:length], b[nearest:][:length]
}

// eventsIn returns the first frame of each event in some pictures.
func eventsIn(t *testing.T, model *detect.Model, pictures [][]uint8) (starts []int) {
	detector, err := detect.Resume(model, model.Settings())
	require.NoError(t, err)
	for i, pix := range pictures {
		result, err := detector.Process(detect.Frame{Pix: pix, Number: i + 1, Time: time.Duration(i) * detect.Interval})
		require.NoError(t, err)
		for _, change := range result.Changes {
			if change.Phase == detect.Started {
				starts = append(starts, change.FirstFrame)
			}
		}
	}
	return starts
}
