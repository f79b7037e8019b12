package main

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/rig"
	"github.com/oddcam/oddcam/stream/alert"
)

func TestABagThatIsLeftAcrossTwoFilesIsFound(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	const bag = "drawbox=200:190:14:12:black:fill:enable="
	rig.FFmpeg(t, "-i", walkClip, "-vf", bag+"'gt(t,2)'", filepath.Join(dir, "yard_20250601_120000.mp4"))
	rig.FFmpeg(t, "-i", walkClip, "-vf", bag+"1", filepath.Join(dir, "yard_20250601_120020.mp4"))

	apart, _ := replayed(t, dir)
	require.Empty(t, apart.messages().of(alert.AnomalyStarted))

	joined, _ := replayed(t, dir, "--continuous", "--time-zone", "Europe/Berlin")
	events := joined.messages().of(alert.AnomalyEnded)
	require.Len(t, events, 1)
	require.Equal(t, "stays_too_long", events[0].Anomaly.Reason.Kind)
	require.WithinDuration(t, time.Date(2025, time.June, 1, 10, 0, 32, 0, time.UTC),
		events[0].Anomaly.StartedAt, 5*time.Second)
	require.Positive(t, joined.messages()[0].Status.HistorySeconds)
}

func TestStartSetsTheClockOfARecording(t *testing.T) {
	t.Parallel()
	p, _ := replayed(t, walkClip, rideClip, "--start", "2025-06-01T12:00:00Z")
	started := p.awaitMessage(alert.AnomalyStarted).Anomaly
	require.WithinDuration(t, time.Date(2025, time.June, 1, 12, 0, 23, 0, time.UTC), started.StartedAt, time.Second)
	require.Equal(t, "ride", started.Clip)

	p, _ = replayed(t, rideClip, "--continuous")
	require.Contains(t, p.Stderr.String(), "no clip's name has one")
	require.Equal(t, exitUsage, start(t, "replay", rideClip, "--start", "noon").Status())
	require.Equal(t, exitUsage, start(t, "replay", rideClip, "--time-zone", "Mars").Status())
}

// TestTheRoom learns from two of the room's days, where the full measurement has three.
func TestTheRoom(t *testing.T) {
	t.Parallel()
	days, err := filepath.Glob(realVideo(t, "room/Train/room_2020111[67]_*.mp4"))
	require.NoError(t, err)
	model := filepath.Join(t.TempDir(), "model")
	succeed(t, append([]string{"train", "--continuous", "--out", model}, days...)...)
	info, err := os.Stat(model)
	require.NoError(t, err)
	require.Less(t, info.Size(), int64(4e6))

	night, err := filepath.Glob(realVideo(t, "room/Quiet/room_*_0[0-8]0000.mp4"))
	require.NoError(t, err)
	quiet := succeed(t, append([]string{"replay", "--continuous", "--json", "--model", model}, night...)...).messages()
	require.Equal(t, []string{"watching"}, quiet.states("camera"))
	require.LessOrEqual(t, len(quiet.of(alert.AnomalyStarted)), 1)

	r := evaluated(t, realVideo(t, "room"), "--model", model)
	require.GreaterOrEqual(t, r.AUC, 0.9)
	require.GreaterOrEqual(t, r.Caught, 4)
	require.LessOrEqual(t, r.FalseEvents, 1)
}
