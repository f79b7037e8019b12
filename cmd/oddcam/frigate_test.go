package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/rig"
	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/pipeline"
)

func TestFrigatesLabelsReachAnEventAndWithoutThemItIsSentUnfiltered(t *testing.T) {
	live(t)
	broker, ntfy := rig.StartMosquitto(t), "http://"+rig.StartNtfy(t).Address
	camera := rig.StartRTSP(t, rig.Encode(t, walkClip, "null"), "", "")
	nvr := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"cameras": {"front": {"detect": {"width": 1280, "height": 720}}}}`)
	}))
	defer nvr.Close()
	p := startRun(t, "--config", writeFile(t, filepath.Join(t.TempDir(), "c.yaml"), fmt.Sprintf(`
mqtt: {url: "tcp://%s", frigate: {url: "%[4]s/", cameras: {gate: {name: front}}}}
notify:
  - {type: ntfy, url: %[2]s/people, labels: [Person]}
cameras: {gate: {source: %q, armed: true}}`, broker.Address, ntfy, camera.URL(), nvr.URL)))
	require.Contains(t, awaitPushes(t, ntfy+"/people", 1)[0].Message, "Sent unfiltered", "Frigate is down")

	a, now := newAssistant(t, broker), time.Now().Unix()
	a.await("oddcam/availability", "online")
	a.Publish("frigate/available", 0, true, "online")
	a.Publish("frigate/events", 0, false, "not JSON")
	for label, camera := range map[string]string{"person": "front", "car": "back"} {
		a.Publish("frigate/events", 0, false, fmt.Sprintf(`{"type": "new", "before": {}, "after": {"id": "%d.5-%s",
			"camera": %q, "label": %[2]q, "sub_label": null, "false_positive": false, "start_time": %[1]d.5,
			"frame_time": %[1]d.9, "end_time": null, "box": [0, 0, 1280, 720], "stationary": false}}`, now, label, camera))
	}
	isLabelled := func(m alert.Message) bool { return m.Anomaly != nil && m.Anomaly.Labels != nil }
	rig.Await(t, "a label", func() bool { return slices.ContainsFunc(p.messages(), isLabelled) })
	labelled := p.messages()[slices.IndexFunc(p.messages(), isLabelled)].Anomaly
	require.Equal(t, []string{"person"}, labelled.Labels)
	require.Equal(t, fmt.Sprintf("%s/api/events/%d.5-person/clip.mp4", nvr.URL, now), labelled.RecordingURL)
	require.True(t, labelled.Labelled)
}

func TestTrainChoosesARecordersCameraAndTakesItsGapsForQuiet(t *testing.T) {
	t.Parallel()
	dir, out := t.TempDir(), filepath.Join(t.TempDir(), "model")
	for _, name := range []string{"14/door/00.00", "14/door/20.00", "14/yard/00.05"} {
		writeFile(t, filepath.Join(dir, "2020-11-18", name+".avi"), readFile(t, walkClip))
	}
	unchosen := start(t, "train", dir, "--out", out)
	require.NotZero(t, unchosen.Status())
	require.Contains(t, unchosen.Stderr.String(), "--camera: door, yard")

	log := succeed(t, "train", dir, "--camera", "door", "--time-zone", "Europe/Berlin", "--out", out).Stderr.String()
	require.Contains(t, log, `camera=door files=2 first="2020-11-18 15:00:00"`)
	model, err := pipeline.LoadModel(out)
	require.NoError(t, err)
	require.InDelta(t, 20, model.Footage().Minutes(), 1, "its two files have 40 s")
}

// keepMotion files an hour of the room as Frigate would: in parts of 10 s, and only those in which something moves.
func keepMotion(t *testing.T, hour, tree string, zone *time.Location) (kept int) {
	const frame, part = 128 * 64, 50 * 128 * 64
	start, err := time.ParseInLocation("room_20060102_150405", strings.TrimSuffix(filepath.Base(hour), ".mp4"), zone)
	require.NoError(t, err)
	pix := rig.FFmpeg(t, "-i", hour, "-f", "rawvideo", "-pix_fmt", "gray", "-")
	var moving []byte
	var names []string
	for at := 0; at+part <= len(pix); at += part {
		var changed int
		for i := at + frame; i < at+part; i++ {
			if step := int(pix[i]) - int(pix[i-frame]); step*step > 30*30 {
				changed++
			}
		}
		if changed >= 10 {
			moving = append(moving, pix[at:at+part]...)
			began := start.Add(time.Duration(at/part) * 10 * time.Second)
			names = append(names, began.UTC().Format("2006-01-02/15/room/04.05")+".mp4")
		}
	}
	if len(names) == 0 {
		return 0
	}
	raw := writeFile(t, filepath.Join(tree, "raw"), string(moving))
	rig.FFmpeg(t, "-f", "rawvideo", "-pix_fmt", "gray", "-s", "128x64", "-r", "5", "-i", raw, "-pix_fmt", "yuv420p",
		"-preset", "ultrafast", "-crf", "14", "-g", "50", "-f", "segment", "-segment_time", "10", "-reset_timestamps", "1",
		filepath.Join(tree, "%d.mp4"))
	for i, name := range names {
		filed := writeFile(t, filepath.Join(tree, name), "")
		require.NoError(t, os.Rename(filepath.Join(tree, fmt.Sprint(i, ".mp4")), filed))
	}
	return len(names)
}

func TestSoakOfARoomThatWasTaughtOnlyWhereSomethingMoved(t *testing.T) {
	if !soaking {
		t.Skip("takes minutes: run make soak")
	}
	berlin, err := time.LoadLocation("Europe/Berlin")
	require.NoError(t, err)
	tree, model, kept := t.TempDir(), filepath.Join(t.TempDir(), "model"), 0
	hours := glob(t, realVideo(t, "room/Train"), "*.mp4")
	for _, hour := range hours {
		kept += keepMotion(t, hour, tree, berlin)
	}
	t.Logf("%d parts of %d have motion", kept, 360*len(hours))
	succeed(t, "train", tree, "--time-zone", "Europe/Berlin", "--out", model)
	events := succeed(t, "replay", realVideo(t, "room/Quiet"), "--continuous", "--time-zone", "Europe/Berlin", "--json",
		"--model", model).messages().of(alert.AnomalyEnded)
	for _, m := range events {
		t.Log(m)
		require.NotEqual(t, "unusual_time", m.Anomaly.Reason.Kind)
	}
	staged := evaluated(t, realVideo(t, "room"), "--model", model)
	t.Logf("%d staged anomalies are caught, with an AUC of %.3f", staged.Caught, staged.AUC)
	require.LessOrEqual(t, len(events), 4)
}
