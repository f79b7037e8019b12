package main

import (
	"fmt"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/rig"
	"github.com/oddcam/oddcam/core/scene"
	"github.com/oddcam/oddcam/stream/alert"
)

var withPageToken = []string{"ODDCAM_TOKEN=s3cret"}

func TestANameBeyondLoopbackNeedsAToken(t *testing.T) {
	t.Parallel()
	config := writeFile(t, filepath.Join(t.TempDir(), "c.yaml"),
		fmt.Sprintf("allow_hosts: [cams.example]\ncameras: {gate: {source: %q}}", rideClip))
	for _, p := range []process{
		startRun(t, rideClip, "--public-url", "https://cams.example"), startRun(t, "--config", config),
		start(t, "check", config),
		startRunWith(t, []string{"ODDCAM_TOKEN="}, rideClip),
	} {
		require.NotZero(t, p.Status())
		require.Contains(t, p.Stderr.String(), "$ODDCAM_TOKEN")
	}
	require.Zero(t, startWith(t, withPageToken, "check", config).Status())
}

func TestThePagesTokenGuardsControlsAndPicturesOverNATS(t *testing.T) {
	live(t)
	address := rig.FreeAddress(t)
	p := startRunWith(t, withPageToken, rig.StartMJPEG(t, scene.New(2, 4*time.Second), time.Second/10), "--model",
		sceneModel, "--nats-listen", address)
	p.awaitLog("publishing")
	listener := start(t, "watch", "--json", "--nats", address)
	event := listener.awaitMessage(alert.AnomalyUpdated).Anomaly

	var refusals atomic.Int64
	stranger, err := nats.Connect(address, nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {
		refusals.Add(1)
	}))
	require.NoError(t, err)
	defer stranger.Close()
	forbidden := []string{
		"oddcam-control.camera.picture", "oddcam-control.camera.pause", "$JS.API.DIRECT.GET.OBJ_ODDCAM_EVIDENCE",
		"oddcam.camera.status",
	}
	for _, subject := range forbidden {
		require.NoError(t, stranger.PublishRequest(subject, "oddcam.reply", nil))
	}
	_, err = stranger.SubscribeSync("_INBOX.>")
	require.NoError(t, err)
	rig.Await(t, "each to be refused", func() bool { return refusals.Load() == int64(len(forbidden)+1) })

	owner, err := nats.Connect(address, nats.Token("s3cret"))
	require.NoError(t, err)
	defer owner.Close()
	picture, err := owner.Request("oddcam-control.camera.picture", nil, rig.Patience)
	require.NoError(t, err)
	requireJPEG(t, picture.Data)
	saved := t.TempDir()
	startWith(t, withPageToken, "watch", "--json", "--nats", address, "--resume", "me", "--save",
		saved).awaitMessage(alert.AnomalyStarted)
	require.NotEmpty(t, glob(t, saved, "*"+event.EventID+".jpg"))
	require.NotContains(t, p.messages().states("camera"), "paused")
}
