package main

import (
	"fmt"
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

func TestTheStatusSaysWhenItIsTooDarkToSeeAnyone(t *testing.T) {
	t.Parallel()
	night := filepath.Join(t.TempDir(), "night.mp4")
	rig.FFmpeg(t, "-i", walkClip, "-t", "9", "-vf",
		"scale=out_range=tv,format=yuv420p,drawbox=t=fill:enable='between(t,2,7)'", night)
	statuses := succeed(t, "replay", "--json", "--armed", night).messages().of(alert.CameraStatus)
	require.Greater(t, len(statuses), 2)
	require.True(t, statuses[1].Status.Dark)
	require.Contains(t, statuses[1].Status.Detail, "too dark")
	require.False(t, statuses[len(statuses)-1].Status.Dark, "the light is on again")
}

func TestRecordingsFollowTheConfigsArmedHours(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	configWith := func(armed string) string {
		text := fmt.Sprintf("cameras:\n  shop:\n    source: rtsp://shop.lan\n    time_zone: Asia/Tokyo\n    %s\n", armed)
		return writeFile(t, filepath.Join(dir, "oddcam.yaml"), text)
	}
	clip := visitClip
	named := writeFile(t, filepath.Join(dir, "shop_20270322_075955.avi"), readFile(t, clip))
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
	text := fmt.Sprintf("cameras:\n  shop:\n    source: %s\n    armed: [Mon-Sat 19:30-08:00, Sun]\n", rideClip)
	printed := succeed(t, "check", writeFile(t, filepath.Join(t.TempDir(), "oddcam.yaml"), text)).Stdout.String()
	require.Contains(t, printed, "Mon ...................+####  19:30-24:00\n    Tue ########...........+####  "+
		"00:00-08:00, 19:30-24:00\n")
}
