package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/rig"
)

// realVideo returns a path in the data folder. The tests that use it hold the commands to real video, and
// `make footage` picks them by their names. The detector's own figures are the scoreboard's.
func realVideo(t *testing.T, path string) string {
	dir := os.Getenv("ODDCAM_DATA")
	if dir == "" {
		t.Skip("needs real video: run make footage")
	}
	return filepath.Join(dir, path)
}

func TestFootageEvalOfPed2(t *testing.T) {
	t.Parallel()
	r := evaluated(t, realVideo(t, "ped2"))
	require.Equal(t, 2010, r.Frames)
	require.GreaterOrEqual(t, r.AUC, 0.985)
	require.Greater(t, min(r.Pixel.RBDC, r.Pixel.TBDC), 0.85)
	require.Greater(t, r.Pixel.AUC, 0.9)
	require.Equal(t, 12, r.Caught)
	require.LessOrEqual(t, r.FalseEvents, 1)
}

func TestFootageUCSDAsShipped(t *testing.T) {
	t.Parallel()
	model := filepath.Join(t.TempDir(), "model")
	succeed(t, "train", realVideo(t, "ped1/Train/Train001.mp4"), realVideo(t, "ped1/Train/Train004.mp4"), "--out", model)
	p := succeed(t, "eval", realVideo(t, "ucsd-as-shipped"), "--model", model)
	require.Contains(t, p.Stdout.String(), "over 400 frames of 2 clips")
	require.Contains(t, p.Stderr.String(), "clips=34 first=test001")
	require.Contains(t, p.Stdout.String(), "over 200 frames with masks")
	require.Regexp(t, "(?s)080.tif is unreadable.*142.tif is unreadable", p.Stderr.String())
}

func TestFootageBenchReportsBothTimesAndBoundedMemory(t *testing.T) {
	t.Parallel()
	var r map[string]any
	require.NoError(t, json.Unmarshal([]byte(succeed(t, "bench", realVideo(t, "ped2"), "--json").Stdout.String()), &r))
	require.Positive(t, r["detector_us_per_frame"])
	require.Positive(t, r["mog2_us_per_frame"])
	require.Less(t, r["detector_memory_mb"], 40.0)
}

func TestFootageOverRTSPReachesANATSClient(t *testing.T) {
	t.Parallel()
	model, address := filepath.Join(t.TempDir(), "model"), rig.FreeAddress(t)
	succeed(t, "train", realVideo(t, "ped2/Train"), "--out", model)
	camera := rig.StartRTSP(t, rig.Encode(t, realVideo(t, "ped2/Test/Test004.mp4"), "null"), "", "")
	p := start(t, "run", camera.URL(), "--camera", "walkway", "--model", model, "--nats-listen", address, "--listen", "")
	p.awaitLog("publishing")

	client, err := nats.Connect(address)
	require.NoError(t, err)
	defer client.Close()
	received := map[string]*nats.Subscription{"oddcam.walkway.anomaly.started": nil, "oddcam.walkway.blocks": nil}
	for subject := range received {
		received[subject], err = client.SubscribeSync(subject)
		require.NoError(t, err)
	}
	for subject, subscription := range received {
		msg, err := subscription.NextMsg(rig.Patience)
		require.NoError(t, err)
		m := decode(t, string(msg.Data))
		require.Equal(t, subject, m.Subject())
		if m.Anomaly != nil {
			require.Greater(t, m.Anomaly.Boxes[0].X, 240, "the cart enters on the right")
		}
	}
	require.Zero(t, p.Stop(syscall.SIGTERM))
}

func TestFootageScanFindsTheRoomsStagedStretchesInAnEveningAndResumesAfterAKill(t *testing.T) {
	t.Parallel()
	out := t.TempDir()
	evening, err := filepath.Glob(realVideo(t, "room/Quiet/*_2[0-3]0000.mp4"))
	require.NoError(t, err)
	args := append([]string{"scan", realVideo(t, "room/Test"), "--out", out, "--time-zone", "Europe/Berlin"}, evening...)
	killed := start(t, args...)
	awaitParts(t, out)
	killed.Stop(syscall.SIGKILL)
	require.Regexp(t, `resuming an earlier scan" parts_done=[1-9]`, succeed(t, args...).Stderr.String())
	require.NoDirExists(t, filepath.Join(out, ".scan"))

	moments, found := readMoments(t, out), 0
	require.Len(t, moments, 10)
	frame := func(n int) time.Time {
		return time.Date(2020, time.November, 23, 19, 21, 0, 0, time.UTC).Add(time.Duration(n) * time.Second / 5)
	}
	for _, stretch := range [][2]int{{2390, 2742}, {2832, 3269}, {3673, 4169}, {5421, 6860}, {8110, 9719}} {
		if slices.ContainsFunc(moments, func(m moment) bool {
			return m.start.Before(frame(stretch[1])) && m.end.After(frame(stretch[0])) && m.end.Sub(m.start) < 6*time.Minute
		}) {
			found++
		}
	}
	require.GreaterOrEqual(t, found, 4)
}

func TestFootageChangedFindsWhenAParcelCameAndWentAndKeepsAnIndex(t *testing.T) {
	t.Parallel()
	dir, out := t.TempDir(), t.TempDir()
	film := func(hour int, filter string) {
		name := fmt.Sprintf("room_20201118_%02d0000.mp4", hour)
		rig.FFmpeg(t, "-i", realVideo(t, "room/Quiet/"+name), "-vf", filter, "-preset", "ultrafast", "-g", "10",
			filepath.Join(dir, name))
	}
	film(15, parcelFilter(2107, 4000)) // dusk falls, and the lamps come on
	film(16, parcelFilter(0, 4000))
	ask := func(args ...string) []moment {
		succeed(t, append([]string{"scan", dir, "--out", out, "--time-zone", "UTC", "--changed"}, args...)...)
		return readMoments(t, out)
	}
	came := time.Date(2020, time.November, 18, 15, 35, 7, 0, time.UTC)
	changes := ask(parcel)
	require.Len(t, changes, 1)
	require.WithinDuration(t, came, changes[0].start, time.Second)
	require.FileExists(t, filepath.Join(out, changes[0].clip))

	indexed := glob(t, out, "index/*")
	before, err := os.Stat(indexed[0])
	require.NoError(t, err)
	film(17, parcelFilter(0, 1511))
	changes = ask(parcel)
	require.Len(t, changes, 2)
	require.WithinDuration(t, came.Add(time.Hour+50*time.Minute+4*time.Second), changes[1].start, time.Second)
	require.Len(t, glob(t, out, "index/*"), len(indexed)+1)
	after, err := os.Stat(indexed[0])
	require.NoError(t, err)
	require.Equal(t, before.ModTime(), after.ModTime())

	b := rig.StartBrowser(t)
	b.Open("file://" + filepath.Join(out, "report.html"))
	b.Await(`[...document.querySelectorAll(".pair img")].filter(i => i.naturalWidth > 0).length == 4`)
	b.Await(`document.querySelector("#moment-2 video").duration > 2`)
	b.Drag(".view", "", [2]float64{0.25, 0.25}, [2]float64{0.75, 0.5})
	b.Await(`/^oddcam scan .* --time-zone UTC --changed 0.2[45]\d,0.2[45]\d,0.7[45]\d,0.(49|50)\d$/.test(document.querySelector(".ask pre").textContent)`)
	b.Screenshot("changes")

	require.Len(t, ask(parcel, "--hours", "17:00-06:00"), 1)
	require.Len(t, ask(parcel, "--to", "2020-11-18 16:00"), 1)
	require.Empty(t, ask("0.05,0.05,0.2,0.25"), "only the light changes there")
}

// hallVisits are model-labelled frames.
var hallVisits = [][2]int{{60, 190}, {225, 440}, {500, 690}, {740, 860}, {920, 1190}, {1230, 1350}}

func TestFootageMovedListsTheHallsSixVisitsAndNothingElse(t *testing.T) {
	t.Parallel()
	out, start := t.TempDir(), time.Date(2026, time.March, 2, 21, 59, 0, 0, time.UTC)
	ask := func(args ...string) []moment {
		succeed(t, append([]string{
			"scan", realVideo(t, "hall.mp4"), "--out", out, "--start", "2026-03-02T21:59", "--time-zone", "UTC", "--moved",
		}, args...)...)
		return readMoments(t, out)
	}
	passages := ask("0.2,0.1,0.8,0.9")
	require.Len(t, passages, len(hallVisits))
	for i, m := range passages {
		require.WithinDuration(t, start.Add(time.Duration(hallVisits[i][0])*time.Second/10), m.start, 3*time.Second)
		require.FileExists(t, filepath.Join(out, m.clip))
	}
	require.Len(t, ask("0.2,0.1,0.8,0.9", "--hours", "22:00-06:00"), 4)
	require.Empty(t, ask("0,0,0.08,0.08"))
}
