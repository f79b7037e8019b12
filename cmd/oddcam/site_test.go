package main

import (
	"crypto/x509"
	"encoding/pem"
	"net/http/httptest"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/rig"
	"github.com/oddcam/oddcam/stream/alert"
)

// writeCertificate writes one for 127.0.0.1 that is its own authority.
func writeCertificate(t *testing.T, dir string) (certificate, key string) {
	web := httptest.NewTLSServer(nil)
	web.Close()
	private, err := x509.MarshalPKCS8PrivateKey(web.TLS.Certificates[0].PrivateKey)
	require.NoError(t, err)
	write := func(name, kind string, der []byte) string {
		return writeFile(t, filepath.Join(dir, name), string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})))
	}
	return write("hub-ca.pem", "CERTIFICATE", web.Certificate().Raw), write("hub-key.pem", "PRIVATE KEY", private)
}

const hubConfig = "../../configs/hub.conf"

// startHub keeps its certificate and its store in a folder, and takes sites at an address.
func startHub(t *testing.T, dir, sites, config string) *rig.NATS {
	clients := rig.FreeAddress(t)
	certificate, key := writeCertificate(t, dir)
	return rig.StartNATSFrom(t, clients, strings.NewReplacer(
		"127.0.0.1:4222", clients, "127.0.0.1:7422", sites, "hub-state", strconv.Quote(filepath.Join(dir, "hub-state")),
		"hub.pem", strconv.Quote(certificate), "hub-key.pem", strconv.Quote(key),
	).Replace(config), "QUARRY_PASSWORD=s3cret")
}

func TestASitesAlertsWaitOutABrokenUplink(t *testing.T) {
	live(t)
	dir := t.TempDir()
	sites := rig.FreeAddress(t)
	hub := startHub(t, dir, sites, readFile(t, hubConfig))
	uplink, camera := rig.StartLink(t, sites), rig.StartRTSP(t, rig.Encode(t, walkClip, "null"), "", "")
	config := writeFile(t, filepath.Join(dir, "site.yaml"), readFile(t, "../../configs/site.yaml"))
	writeFile(t, filepath.Join(dir, "state/models/quarry-gate.model"), readFile(t, sceneModel))
	local, page := rig.FreeAddress(t), rig.FreeAddress(t)
	startSite := func() process {
		return startWith(t, []string{"HUB_URL=tls://quarry:s3cret@" + uplink.Address, "GATE_URL=" + camera.URL()},
			"run", "--json", "--config", config, "--nats-listen", local, "--listen", page)
	}
	run := func() process {
		p := startSite()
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

	// With the same login, no message gets through for a camera of another site.
	forged, err := conn.SubscribeSync("oddcam.harbour-gate.>")
	require.NoError(t, err)
	require.NoError(t, conn.Flush())
	writeFile(t, config, strings.ReplaceAll(readFile(t, config), "quarry-gate", "harbour-gate"))
	impostor := startSite()
	impostor.awaitLog("NATS is not taking a camera's alerts")
	rig.Await(t, "the cause", func() bool {
		code, body := call(t, "GET", "http://"+page+"/readyz", "")
		return code == 503 && strings.Contains(body, "oddcam.harbour-gate.status")
	})
	require.NoError(t, conn.Flush())
	heard, _, err := forged.Pending()
	require.NoError(t, err)
	require.Zero(t, heard)
	require.Empty(t, stored(t, hub.URL).states("harbour-gate"))
	require.NotContains(t, first.Stderr.String()+second.Stderr.String(), "s3cret")
}
