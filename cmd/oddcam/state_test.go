package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/rig"
	"github.com/oddcam/oddcam/core/scene"
)

func glob(t *testing.T, pattern ...string) []string {
	paths, err := filepath.Glob(filepath.Join(pattern...))
	require.NoError(t, err)
	return paths
}

func TestLiveCamerasKeepTheirStateWithNoSettings(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	environment := []string{"XDG_STATE_HOME=" + home}
	sources := []string{rig.StartMJPEG(t, scene.New(1), time.Second/10), rig.StartMJPEG(t, scene.New(2), time.Second/10)}
	var both []process
	for _, source := range sources {
		both = append(both, startRunWith(t, environment, source, "--warmup", "2s"))
	}
	for _, p := range both {
		p.awaitStates("camera", "learning", "watching")
		p.awaitLog("state=" + filepath.Join(home, "oddcam"))
	}
	require.Zero(t, both[0].Stop(syscall.SIGTERM))
	withLogin := strings.Replace(sources[0], "://", "://admin:new@", 1)
	startRunWith(t, environment, withLogin).awaitStates("camera", "watching")
	require.Len(t, glob(t, home, "oddcam", "*"), 2)
}

func TestARecordingLeavesNothingBehindEvenAfterAKill(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	environment := []string{"XDG_STATE_HOME=" + dir, "TMPDIR=" + dir}
	killed := startRunWith(t, environment, walkClip)
	killed.awaitStates("camera", "learning")
	killed.Stop(syscall.SIGKILL)
	require.NotEmpty(t, glob(t, dir, "*"))

	next := startRunWith(t, environment, walkClip)
	next.awaitStates("camera", "learning")
	require.Zero(t, next.Stop(syscall.SIGTERM))
	require.Empty(t, glob(t, dir, "*"))
}

func TestWhatShowsPeopleIsForItsOwnerAlone(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	succeed(t, "train", rideClip, "--out", dir+"/model")
	succeed(t, "replay", rideClip, "--model", sceneModel, "--report", dir+"/report.html", "--video", dir+"/video.avi")
	written := glob(t, dir, "*")
	require.Len(t, written, 3)
	for _, path := range written {
		info, err := os.Stat(path)
		require.NoError(t, err)
		require.Equal(t, fs.FileMode(0o600), info.Mode(), path)
	}
}
