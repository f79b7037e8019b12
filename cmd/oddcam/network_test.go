package main

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/rig"
)

func realNetwork(t *testing.T) string {
	folder := cmp.Or(os.Getenv(networkVariable), "none")
	if folder == "none" {
		t.Skip(networkVariable + " names no folder")
	}
	return folder
}

func TestAModelNamesItsNetworkAndOpensWithoutIt(t *testing.T) {
	t.Parallel()
	model := filepath.Join(t.TempDir(), "model")
	p := succeed(t, "train", walkClip, "--network", realNetwork(t), "--out", model)
	require.Contains(t, p.Stdout.String(), "with the network yolo-fastest")
	require.Contains(t, succeed(t, "replay", rideClip, "--model", model).Stdout.String(), "the usual speed")

	p = start(t, "replay", rideClip, "--network", t.TempDir())
	require.Equal(t, exitFailed, p.Status())
	require.Regexp(t, `^oddcam: the network: .*cfg: no such file.*--network`, p.complaints())
}

func TestWithNoConnectionItWatchesWithPixelsAndSaysSoOnce(t *testing.T) {
	live(t)
	page := rig.FreeAddress(t)
	offline := []string{
		networkVariable + "=", "XDG_CACHE_HOME=" + t.TempDir(),
		"HTTPS_PROXY=http://" + rig.FreeAddress(t), "NO_PROXY=", "no_proxy=",
	}
	p := startRunWith(t, offline, walkClip, "--model", sceneModel, "--listen", page)
	p.awaitStates("camera", "watching")
	p.awaitLog("pixels alone")
	_, health := download(t, "http://"+page+"/readyz")
	require.Contains(t, string(health), "the network has not been downloaded")
	require.Equal(t, 1, strings.Count(p.Stderr.String(), "pixels alone"))

	p = startWith(t, offline, "replay", rideClip, "--model", sceneModel)
	require.Zero(t, p.Status())
	require.Contains(t, p.Stderr.String(), "pixels alone")
	require.Contains(t, p.Stdout.String(), "the usual speed")
}
