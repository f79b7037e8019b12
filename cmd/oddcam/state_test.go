package main

import (
	"fmt"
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
	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/pipeline"
)

// history returns how much a camera had learned from at its latest status.
func (p process) history() int64 {
	statuses := p.messages().of(alert.CameraStatus)
	return statuses[len(statuses)-1].Status.HistorySeconds
}

func glob(t *testing.T, pattern ...string) []string {
	paths, err := filepath.Glob(filepath.Join(pattern...))
	require.NoError(t, err)
	return paths
}

func TestLiveCamerasKeepTheirStateWithNoSettings(t *testing.T) {
	realTime(t)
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
	realTime(t)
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

func TestANewModelTakesOverAndAMissingOneIsNotNeeded(t *testing.T) {
	realTime(t)
	dir := t.TempDir()
	starter, short := writeFile(t, filepath.Join(dir, "starter"), readFile(t, sceneModel)), filepath.Join(dir, "short")
	succeed(t, "train", rideClip, "--out", short)
	config := writeFile(t, filepath.Join(dir, "c.yaml"),
		fmt.Sprintf("state: state\ncameras: {gate: {source: %q, model: starter}}",
			rig.StartMJPEG(t, scene.New(1), time.Second/10)))
	p := startRun(t, "--config", config)
	p.awaitStates("gate", "watching")
	require.GreaterOrEqual(t, p.history(), int64(19))

	require.NoError(t, os.Rename(short, starter))
	p.awaitStates("gate", "watching", "watching")
	require.Less(t, p.history(), int64(15))
	require.Zero(t, p.Stop(syscall.SIGTERM))
	former := glob(t, dir, "state/models/gate.model.replaced-*")
	require.Len(t, former, 1)
	kept, err := pipeline.LoadModel(former[0])
	require.NoError(t, err)
	require.Greater(t, kept.Footage(), 19*time.Second)

	for _, change := range []func(){func() {}, func() { require.NoError(t, os.Remove(starter)) }} {
		change()
		p = startRun(t, "--config", config)
		p.awaitStates("gate", "watching")
		require.Zero(t, p.Stop(syscall.SIGTERM))
		require.Equal(t, former, glob(t, dir, "state/models/gate.model.*"))
	}
	succeed(t, "check", config)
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
