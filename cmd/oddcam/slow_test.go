package main

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"image"
	"image/draw"
	"image/jpeg"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/rig"
	"github.com/oddcam/oddcam/core/scene"
	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/capture"
)

// A webcam serves the same picture until it is given another. With none, it fails.
type webcam struct {
	t        *testing.T
	url      string
	picture  atomic.Pointer[[]byte]
	requests atomic.Int64
}

func startWebcam(t *testing.T) *webcam {
	c := &webcam{t: t}
	c.picture.Store(new(sceneJPEG(t, 0)))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer c.requests.Add(1)
		if picture := c.picture.Load(); picture != nil {
			http.ServeContent(w, r, r.URL.Path, time.Time{}, bytes.NewReader(*picture))
		} else {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}))
	t.Cleanup(server.Close)
	c.url = server.URL + "/now.jpg"
	return c
}

// serve returns once a picture has been asked for three times.
func (c *webcam) serve(picture *[]byte) {
	c.picture.Store(picture)
	enough := c.requests.Load() + 3
	rig.Await(c.t, "more requests", func() bool { return c.requests.Load() >= enough })
}

func sceneJPEG(t *testing.T, at time.Duration) []byte {
	var picture bytes.Buffer
	require.NoError(t, jpeg.Encode(&picture, scene.New(1).Draw(nil, at), &jpeg.Options{Quality: 90}))
	return picture.Bytes()
}

func (p process) awaitSlow(camera string) alert.Status {
	isSlow := func(m alert.Message) bool { return m.Camera() == camera && m.Status != nil && m.Status.Slow }
	rig.Await(p.t, camera+" to be slow", func() bool { return slices.ContainsFunc(p.messages(), isSlow) })
	all := p.messages()
	return *all[slices.IndexFunc(all, isSlow)].Status
}

func TestAWebcamIsWatchedByItsNewPictures(t *testing.T) {
	live(t)
	camera, page := startWebcam(t), rig.FreeAddress(t)
	p := startRun(t, camera.url, "--poll", "200ms", "--armed", "--model", sceneModel, "--listen", page)
	status := p.awaitSlow("camera")
	require.Equal(t, "watching", status.State)
	require.Equal(t, []string{"dwell"}, status.Cues)
	require.EqualValues(t, 1, metric(t, page, "frames_total"))

	first := camera.picture.Load()
	camera.serve(nil)
	rig.Await(t, "the cause", func() bool { return strings.Contains(cameraStatus(t, page, "camera").Detail, "5XX") })
	camera.serve(first)
	rig.Await(t, "its return", func() bool { return cameraStatus(t, page, "camera").State != alert.Offline })

	b := rig.StartBrowser(t)
	b.Open("http://" + page + "/#/cameras/camera")
	b.Await(`document.querySelector(".picture img")?.naturalWidth === 360`)
	b.AwaitText(".badge", "slow")
	b.AwaitText(".trace", "too slow to show movement")
	b.AwaitText("aside", "may pass between two pictures")
	b.Await(`!document.body.textContent.includes("any movement alerts")`)
	b.Screenshot("slow")
	b.Eval(`window.first = document.querySelector(".picture img")`)

	next := sceneJPEG(t, time.Minute)
	camera.serve(new(next[:len(next)/2]))
	require.EqualValues(t, 2, metric(t, page, "frames_total"), "half an upload is no picture")
	camera.serve(&next)
	rig.Await(t, "the next picture", func() bool { return metric(t, page, "frames_total") == 3 })
	b.Await(`document.querySelector(".picture img") !== window.first`)

	camera.picture.Store(new([]byte("<!doctype html><title>Sign in</title>")))
	rig.Await(t, "the cause", func() bool { return strings.Contains(cameraStatus(t, page, "camera").Detail, "login") })
	require.NotContains(t, p.messages().states("camera"), "frozen")
}

func TestEachKindOfSlowSourceIsWatchedAtItsOwnPace(t *testing.T) {
	live(t)
	camera := startWebcam(t)
	config := fmt.Sprintf("cameras:\n  polled: {source: %q, poll: 30m}\n", camera.url)
	file := writeFile(t, filepath.Join(t.TempDir(), "c.yaml"), config)
	require.Equal(t, "polled: ok, 360×240\n", succeed(t, "check", file).Stdout.String())

	folder := writeYard(t, time.Date(2025, time.June, 1, 12, 0, 0, 0, time.UTC), 3*time.Second, 5)
	config += fmt.Sprintf("  stream: {source: %q}\n  folder: {source: %q, warmup: 5s}\n",
		rig.StartMJPEG(t, scene.New(1), 8*time.Second), folder)
	began := time.Now()
	p := startRun(t, "--config", writeFile(t, file, config))
	require.Equal(t, "learning", p.awaitSlow("polled").State)
	p.awaitSlow("stream")
	p.awaitSlow("folder")
	rig.Await(t, "the folder's warm-up", func() bool { return slices.Contains(p.messages().states("folder"), "watching") })
	require.Greater(t, time.Since(began), 6*time.Second)
	require.EqualValues(t, 2, camera.requests.Load(), "one for the check, and one for the run")
	require.NotContains(t, p.Stderr.String(), "trying again")
}

func TestARemovalIsShownBeforeAndAfter(t *testing.T) {
	t.Parallel()
	b, i := rig.StartBrowser(t), startInbox(t, time.Now())
	m := alert.Anomaly{Camera: "gate", EventID: "1", StartedAt: i.first, Reason: alert.Reason{Kind: "gone"}}.End(i.first)
	data, err := json.Marshal(m)
	require.NoError(t, err)
	_, err = i.js.Publish(t.Context(), m.Subject(), data)
	require.NoError(t, err)
	b.Open(i.url + "/#/events?event=1")
	b.AwaitText("dialog figure:nth-child(1)", "Before")
	b.AwaitText("dialog figure:nth-child(2)", "After")
}

// writeYard makes a folder of stills of the empty scene, a period apart. Some have a van in them.
func writeYard(t *testing.T, start time.Time, period time.Duration, count int, withVan ...int) string {
	dir, yard := filepath.Join(t.TempDir(), "yard"), scene.New(1)
	require.NoError(t, os.Mkdir(dir, 0o750))
	yard.Deserted = true
	for i := range count {
		picture := yard.Draw(nil, time.Duration(i)*time.Second)
		if slices.Contains(withVan, i) {
			draw.Draw(picture, image.Rect(200, 120, 290, 170), image.Black, image.Point{}, draw.Src)
		}
		name := start.Add(time.Duration(i) * period).Format("20060102_150405.png")
		require.NoError(t, capture.WritePNG(filepath.Join(dir, name), picture))
	}
	return dir
}

func TestAScanOfStillsFindsWhatWasThereForHalfAnHour(t *testing.T) {
	t.Parallel()
	start, out := time.Date(2025, time.June, 1, 12, 0, 0, 0, time.UTC), t.TempDir()
	dir := writeYard(t, start, 10*time.Minute, 100, 60, 61, 62)
	succeed(t, "scan", dir, "--out", out, "--top", "1", "--time-zone", "UTC")
	rows, err := csv.NewReader(strings.NewReader(readFile(t, filepath.Join(out, "events.csv")))).ReadAll()
	require.NoError(t, err)
	found, err := time.Parse(time.RFC3339, rows[1][1])
	require.NoError(t, err)
	require.WithinDuration(t, start.Add(10*time.Hour), found, 20*time.Minute)
	require.Equal(t, "yard", rows[1][7])
	require.Greater(t, len(picturesIn(t, filepath.Join(out, "summary.mp4"))), 20)
}
