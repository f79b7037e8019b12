package main

import (
	"path/filepath"
	"syscall"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/rig"
	"github.com/oddcam/oddcam/stream/alert"
)

func TestASitesAlertsWaitOutABrokenUplink(t *testing.T) {
	realTime(t)
	clients, sites := rig.FreeAddress(t), rig.FreeAddress(t)
	hub := rig.StartNATSFrom(t, clients, readFile(t, "../../configs/hub.conf"),
		`HUB_CLIENTS="`+clients+`"`, `HUB_SITES="`+sites+`"`, `HUB_STORE="`+t.TempDir()+`"`, "SITE_PASSWORD=s3cret")
	uplink, camera := rig.StartLink(t, sites), rig.StartRTSP(t, rig.Encode(t, walkClip, "null"), "", "")
	config := writeFile(t, filepath.Join(t.TempDir(), "site.yaml"), readFile(t, "../../configs/site.yaml"))
	writeFile(t, filepath.Join(filepath.Dir(config), "state/models/quarry-gate.model"), readFile(t, sceneModel))
	local, page := rig.FreeAddress(t), rig.FreeAddress(t)
	run := func() process {
		p := startWith(t, []string{"HUB_URL=nats-leaf://site:s3cret@" + uplink.Address, "GATE_URL=" + camera.URL()},
			"run", "--json", "--config", config, "--nats-listen", local, "--listen", page)
		p.awaitStates("quarry-gate", "watching")
		return p
	}
	evidence := t.TempDir()
	atHub := start(t, "watch", "--json", "--nats", hub.URL, "--save", evidence)
	atHub.awaitLog("subscribed")
	first := run()
	atHub.awaitStates("quarry-gate", "watching")

	uplink.Broken.Store(true)
	onSite := start(t, "watch", "--json", "--nats", local)
	onSite.awaitLog("subscribed")
	camera.Film.Store(rig.Encode(t, rideClip, "null"))
	onSite.awaitMessage(alert.AnomalyStarted)
	camera.Film.Store(rig.Encode(t, walkClip, "null"))
	event := first.awaitMessage(alert.AnomalyEnded).Anomaly.EventID
	first.Stop(syscall.SIGKILL)
	second := run()
	require.Len(t, stored(t, hub.URL), 1)
	require.GreaterOrEqual(t, metric(t, page, "unsent_alerts"), 3.0)

	uplink.Broken.Store(false)
	rig.Await(t, "the backlog to go", func() bool { return metric(t, page, "unsent_alerts") == 0 })
	promised := append(first.messages(), second.messages()...)
	require.Equal(t, promised.ids(), stored(t, hub.URL).ids())
	atHub.awaitMessage(alert.AnomalyEnded)
	saved, _ := filepath.Glob(filepath.Join(evidence, "*"+event+"*"))
	require.Len(t, saved, 2, "a snapshot and a clip")

	conn, err := nats.Connect(hub.URL)
	require.NoError(t, err)
	defer conn.Close()
	reply, err := conn.Request("oddcam-control.quarry-gate.pause", nil, rig.Patience)
	require.NoError(t, err)
	require.Contains(t, string(reply.Data), `"paused":true`)
	require.Zero(t, second.Stop(syscall.SIGTERM))
	require.NotContains(t, first.Stderr.String()+second.Stderr.String(), "s3cret")
}
