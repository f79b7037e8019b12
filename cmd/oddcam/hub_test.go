package main

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/rig"
	"github.com/oddcam/oddcam/core/scene"
	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/subscribe"
)

// withHarbour adds a second site to the hub's config, as its comment says to.
func withHarbour(config string) string {
	quarrys := regexp.MustCompile(
		`(?m)^.*account: quarry.*\n|(?s:^  quarry \{.*?^  \}\n|^    \{\n +user: quarry.*?^    \}\n)`)
	return quarrys.ReplaceAllStringFunc(config, func(text string) string {
		return text + strings.ReplaceAll(text, "quarry", "harbour")
	})
}

// joinAs returns a client that may do whatever the hub lets a site do.
func joinAs(t *testing.T, user, sites, dir string) *nats.Conn {
	options, err := server.ProcessConfigFile(writeFile(t, filepath.Join(dir, "leaf.conf"), fmt.Sprintf(
		"listen: '127.0.0.1:-1'\nleafnodes { remotes: [{url: 'tls://%s:s3cret@%s', tls: {ca_file: %q}}] }", user,
		sites, dir+"/hub-ca.pem")))
	require.NoError(t, err)
	options.NoSigs = true
	leaf, err := server.NewServer(options)
	require.NoError(t, err)
	leaf.Start()
	t.Cleanup(leaf.Shutdown)
	rig.Await(t, "the link", func() bool { return leaf.NumLeafNodes() > 0 })
	conn, err := nats.Connect(leaf.ClientURL())
	require.NoError(t, err)
	t.Cleanup(conn.Close)
	return conn
}

func TestASiteCannotReachAnothersEvidenceOrControls(t *testing.T) {
	t.Parallel()
	dir, sites := t.TempDir(), rig.FreeAddress(t)
	hub := startHub(t, dir, sites, withHarbour(readFile(t, hubConfig)))
	harbour := joinAs(t, "harbour", sites, dir)
	overheard, err := harbour.SubscribeSync(">")
	require.NoError(t, err)

	saved := t.TempDir()
	atHub := start(t, "watch", "--json", "--nats", hub.URL, "--save", saved)
	atHub.awaitLog("subscribed")
	site := writeFile(t, filepath.Join(dir, "site.yaml"), readFile(t, "../../configs/site.yaml")+"    armed: true\n")
	startRunWith(t, []string{"HUB_URL=tls://quarry:s3cret@" + sites,
		"GATE_URL=" + rig.StartMJPEG(t, scene.New(1), time.Second/10)}, "--config", site)
	evidence := atHub.awaitMessage(alert.AnomalyStarted).Anomaly.Evidence
	require.NotEmpty(t, glob(t, saved, "*.jpg"))
	heard, _, err := overheard.Pending()
	require.NoError(t, err)
	require.Zero(t, heard, "the hub's reading of the snapshot")
	require.NoError(t, overheard.Unsubscribe())

	stream := "OBJ_" + evidence.Bucket
	description := "$O." + evidence.Bucket + ".M." + base64.URLEncoding.EncodeToString([]byte(evidence.Snapshot))
	for _, subject := range []string{
		description, "$JS.hub.API.DIRECT.GET." + stream + "." + description, "$JS.hub.API.STREAM.PURGE." + stream,
		"$JS.hub.API.CONSUMER.CREATE." + stream, "oddcam-control.quarry-gate.pause",
	} {
		_, err := harbour.Request(subject, nil, time.Second)
		require.Error(t, err, subject)
	}
	// Nor can it have the hub's answer to a request that it may make sent there.
	const allowed = "$JS.hub.API.STREAM.NAMES"
	for _, reply := range []string{description, "oddcam-control.quarry-gate.pause"} {
		require.NoError(t, harbour.PublishRequest(allowed, reply, nil))
	}
	_, err = harbour.Request(allowed, nil, rig.Patience)
	require.NoError(t, err)

	client, err := subscribe.Connect(subscribe.Remote{URL: hub.URL}, nil)
	require.NoError(t, err)
	defer client.Close()
	snapshot, err := client.Fetch(t.Context(), evidence.Bucket, evidence.Snapshot)
	require.NoError(t, err)
	requireJPEG(t, snapshot)
	require.NotContains(t, atHub.messages().states("quarry-gate"), "paused")
}

func TestAHubOfTheLastReleaseKeepsItsAlertsAndEvidence(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	hub := startHub(t, dir, rig.FreeAddress(t), readFile(t, "testdata/release/hub.conf"))
	sent := succeed(t, "replay", rideClip, "--json", "--model", sceneModel, "--nats", hub.URL).messages()
	hub.Kill()

	// The step that the changelog gives.
	require.NoError(t, os.Rename(dir+"/hub-state/jetstream/$G", dir+"/hub-state/jetstream/hub"))
	hub = startHub(t, dir, rig.FreeAddress(t), readFile(t, hubConfig))
	require.Equal(t, sent.ids(), stored(t, hub.URL).ids())
	saved := t.TempDir()
	start(t, "watch", "--json", "--nats", hub.URL, "--resume", "me", "--save", saved).awaitMessage(alert.AnomalyEnded)
	require.Len(t, glob(t, saved, "*"), 2, "a snapshot and a clip")
}
