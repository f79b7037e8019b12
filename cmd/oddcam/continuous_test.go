package main

import (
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
