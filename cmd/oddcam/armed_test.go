package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/rig"
	"github.com/oddcam/oddcam/stream/alert"
)

// intrusions replays with some arguments, and returns the events of the kind armed as they began.
func intrusions(t *testing.T, args ...string) messages {
	started := succeed(t, append([]string{"replay", "--json"}, args...)...).messages().of(alert.AnomalyStarted)
	return slices.DeleteFunc(started, func(m alert.Message) bool { return m.Anomaly.Reason.Kind != "armed" })
}

func TestTheArmedCases(t *testing.T) {
	t.Parallel()
	const comes = 12.0
	folder := realVideo(t, "armed-cases")
	clips, err := os.ReadDir(folder)
	require.NoError(t, err)
	require.NotEmpty(t, clips)
	for _, clip := range clips {
		name := strings.TrimSuffix(clip.Name(), filepath.Ext(clip.Name()))
		events := succeed(t, "replay", "--json", "--armed",
			filepath.Join(folder, clip.Name())).messages().of(alert.AnomalyStarted)
		if strings.HasPrefix(name, "quiet") {
			require.Empty(t, events, name)
			continue
		}
		fps, allowed := 10.0, 5.0
		switch name {
		case "seen-at-1fps":
			fps = 1
		case "seen-creeping":
			allowed = 40
		case "seen-far-away":
			allowed = 8
		case "seen-beside-a-screen":
			events = slices.DeleteFunc(events, func(m alert.Message) bool { return m.Anomaly.Boxes[0].X >= m.Anomaly.Width/2 })
		}
		require.NotEmpty(t, events, name)
		require.Equal(t, "armed", events[0].Anomaly.Reason.Kind, name)
		require.InDelta(t, comes+allowed/2, float64(events[0].Anomaly.FirstFrame)/fps, allowed/2, name)
	}
}

// hallVisits are model-labelled frames.
var hallVisits = [][2]int{{60, 190}, {225, 440}, {500, 690}, {740, 860}, {920, 1190}, {1230, 1350}}

func TestEachVisitToAnArmedHallIsOneEventInAnyLight(t *testing.T) {
	t.Parallel()
	hall, dim := realVideo(t, "hall.mp4"), filepath.Join(t.TempDir(), "dim.mp4")
	rig.FFmpeg(t, "-i", hall, "-vf", "scale=384:216,format=gray,lut=c0=val*0.08,format=yuv420p", "-preset",
		"ultrafast", "-crf", "18", dim)
	for _, clip := range []string{hall, dim} {
		events := succeed(t, "replay", "--json", "--armed", clip).messages().of(alert.AnomalyEnded)
		require.Len(t, events, len(hallVisits), clip)
		for i, m := range events {
			require.Equal(t, "armed", m.Anomaly.Reason.Kind)
			require.InDelta(t, hallVisits[i][0], m.Anomaly.FirstFrame, 20)
			require.InDelta(t, hallVisits[i][1], m.Anomaly.LastFrame, 25)
		}
	}
}

func TestAnArmedCameraLearnsABranchThatSwingsFar(t *testing.T) {
	t.Parallel()
	require.Empty(t, intrusions(t, "--armed", "--fps", "10", realVideo(t, "background/waving-trees.mp4")))
}

func TestTheStatusSaysWhenItIsTooDarkToSeeAnyone(t *testing.T) {
	t.Parallel()
	statuses := succeed(t, "replay", "--json", "--armed",
		realVideo(t, "armed-cases/seen-after-lights-out.mp4")).messages().of(alert.CameraStatus)
	require.True(t, statuses[1].Status.Dark)
	require.Contains(t, statuses[1].Status.Detail, "too dark")
	require.False(t, statuses[2].Status.Dark, "the torch is on")
}

func TestRecordingsFollowTheConfigsArmedHours(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	configWith := func(armed string) string {
		text := fmt.Sprintf("cameras:\n  shop:\n    source: rtsp://shop.lan\n    time_zone: Asia/Tokyo\n    %s\n", armed)
		return writeFile(t, filepath.Join(dir, "oddcam.yaml"), text)
	}
	clip := realVideo(t, "armed-cases/seen-plain.mp4")
	named := writeFile(t, filepath.Join(dir, "shop_20270322_075955.mp4"), readFile(t, clip))
	require.Len(t, intrusions(t, clip, "--config", configWith("armed: true")), 1)
	require.Len(t, intrusions(t, named, "--config",
		configWith(`zones: {all: {polygon: [[0, 0], [1, 0], [1, 1], [0, 1]], armed: [08:00-09:00]}}`)), 1)

	closed := configWith("armed: {outside: [Mon-Sat 08:00-19:00]}")
	require.Empty(t, intrusions(t, named, "--config", closed), "the shop opens before anyone comes")
	require.Contains(t, succeed(t, "replay", clip, "--config", closed).Stderr.String(), "windows do not apply")
	for start, isArmed := range map[string]bool{"2027-03-22T03:00:00": true, "2027-03-22T12:00:00": false} {
		require.Equal(t, isArmed, len(intrusions(t, clip, "--config", closed, "--start", start)) == 1, start)
		listed := succeed(t, "scan", clip, "--config", closed, "--start", start, "--out", t.TempDir()).Stdout.String()
		require.Equal(t, isArmed, strings.Contains(listed, "movement while armed"), start)
	}
}

func TestCheckDrawsTheWeek(t *testing.T) {
	t.Parallel()
	text := fmt.Sprintf("cameras:\n  shop:\n    source: %s\n    armed: [Mon-Sat 19:30-08:00, Sun]\n",
		realVideo(t, "hall.mp4"))
	printed := succeed(t, "check", writeFile(t, filepath.Join(t.TempDir(), "oddcam.yaml"), text)).Stdout.String()
	require.Contains(t, printed, "Mon ...................+####  19:30-24:00\n    Tue ########...........+####  "+
		"00:00-08:00, 19:30-24:00\n")
}
