package main

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/rig"
	"github.com/oddcam/oddcam/stream/alert"
)

func TestNeitherAStrayMessageNorARefusedCameraHoldsUpASite(t *testing.T) {
	t.Parallel()
	dir, sites, local := t.TempDir(), rig.FreeAddress(t), rig.FreeAddress(t)
	hub, broker := startHub(t, dir, sites, readFile(t, hubConfig)), rig.StartMosquitto(t)
	atHub := start(t, "watch", "--json", "--nats", hub.URL)
	atHub.awaitLog("subscribed")
	camera := rig.StartRTSP(t, rig.Encode(t, walkClip, "null"), "", "")
	config := readFile(t, "../../configs/site.yaml") + fmt.Sprintf("  stranger: {source: %q}\n", camera.URL())
	site := startWith(t, []string{"HUB_URL=tls://quarry:s3cret@" + sites, "GATE_URL=" + camera.URL()},
		"run", "--json", "--config", writeFile(t, filepath.Join(dir, "site.yaml"), config),
		"--nats-listen", local, "--listen", "")
	site.awaitLog("NATS is not taking a camera's alerts")
	conn, err := nats.Connect(local)
	require.NoError(t, err)
	defer conn.Close()
	for _, stray := range []string{"not JSON", ""} {
		_, err := conn.Request("oddcam.quarry-gate.status", []byte(stray), rig.Patience)
		require.NoError(t, err)
	}
	_, err = conn.Request("oddcam-control.quarry-gate.pause", nil, rig.Patience)
	require.NoError(t, err)
	rig.Await(t, "the pause", func() bool { return slices.Contains(atHub.messages().states("quarry-gate"), alert.Paused) })
	site.awaitLog("a message that is not oddcam's")

	// By its proofs, the hub knows the site's camera.
	settings := writeFile(t, filepath.Join(dir, "hub.yaml"), fmt.Sprintf("mqtt: {url: 'tcp://%s'}", broker.Address))
	start(t, "notify", "--config", settings, "--nats", hub.URL, "--listen", "")
	newAssistant(t, broker).await("oddcam/quarry-gate/state", `"state":"paused"`)

	// Once the hub takes the other camera, nothing of it is missing.
	hub.Kill()
	both := strings.ReplaceAll(readFile(t, hubConfig), "oddcam.quarry-gate.>", "oddcam.*.>")
	hub = startHub(t, dir, sites, both)
	site.awaitLog("NATS is taking every camera's alerts again")
	require.Equal(t, site.messages().states("stranger")[0], stored(t, hub.URL).states("stranger")[0])
}

func TestNtfyIsSparedPicturesThatItRefusesAndGivesItsReason(t *testing.T) {
	t.Parallel()
	ntfy := rig.StartNtfy(t, "--attachment-cache-dir", "")
	var pictures atomic.Int64
	var proxy atomic.Pointer[httputil.ReverseProxy]
	proxy.Store(httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: ntfy.Address}))
	counter := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Has("filename") {
			pictures.Add(1)
		}
		r.RemoteAddr = "192.0.2.1:1" // only a name for the visitor, since loopback has no quota
		proxy.Load().ServeHTTP(w, r)
	}))
	t.Cleanup(counter.Close)
	server := rig.StartNATS(t)
	config := writeFile(t, filepath.Join(t.TempDir(), "c.yaml"),
		fmt.Sprintf("notify: [{type: ntfy, url: %s/shop}]", counter.URL))
	start(t, "notify", "--config", config, "--nats", server.URL, "--listen", "").awaitLog("notifying")
	succeed(t, "replay", rideClip, rideClip, "--model", sceneModel, "--nats", server.URL)
	awaitPushes(t, "http://"+ntfy.Address+"/shop", 2)
	require.EqualValues(t, 1, pictures.Load())

	rationed := rig.StartNtfy(t, "--visitor-message-daily-limit", "1", "--behind-proxy")
	proxy.Store(httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: rationed.Address}))
	config = writeFile(t, config, readFile(t, config)+fmt.Sprintf("\ncameras: {gate: {source: %q}}", rideClip))
	succeed(t, "check", config, "--send-test")
	refused := start(t, "check", config, "--send-test")
	require.Equal(t, exitFailed, refused.Status())
	require.Contains(t, refused.Stdout.String(), "daily message quota reached")
}

func TestASnapshotThatIsTooLargeForTheBrokerCostsNoEvent(t *testing.T) {
	t.Parallel()
	broker, server := rig.StartMosquitto(t, "max_packet_size 3000"), rig.StartNATS(t)
	a := newAssistant(t, broker)
	config := writeFile(t, filepath.Join(t.TempDir(), "c.yaml"), fmt.Sprintf("mqtt: {url: 'mqtt://%s'}", broker.Address))
	p := start(t, "notify", "--config", config, "--nats", server.URL, "--listen", "")
	p.awaitLog("notifying")
	replay, _ := replayed(t, rideClip, "--nats", server.URL)
	a.await("oddcam/camera/anomaly", replay.awaitMessage(alert.AnomalyStarted).Anomaly.EventID)
	p.awaitLog("the MQTT broker takes no snapshot")
}

func TestMQTTTakesAnAuthorityAndACertificate(t *testing.T) {
	t.Parallel()
	dir, secure := t.TempDir(), rig.FreeAddress(t)
	certificate, key := writeCertificate(t, dir)
	host, port, _ := net.SplitHostPort(secure)
	client, clientKey := rig.WriteClientCertificate(t)
	broker := rig.StartMosquitto(t, "listener "+port+" "+host, "certfile "+certificate, "keyfile "+key,
		"cafile "+client, "require_certificate true")
	config := fmt.Sprintf("mqtt: {url: 'mqtts://%s', ca: hub-ca.pem, cert: %q, key: %q}\ncameras: {gate: {source: %q}}",
		secure, client, clientKey, "rtsp://"+rig.FreeAddress(t))
	startRun(t, "--config", writeFile(t, filepath.Join(dir, "c.yaml"), config))
	newAssistant(t, broker).await("oddcam/availability", "online")
}

func TestCheckRefusesAFilterForAZoneThatIsNowhere(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	config := writeFile(t, filepath.Join(dir, "c.yaml"), fmt.Sprintf(`state: state
notify: [{type: command, command: "true", zones: [till]}]
cameras: {gate: {source: %q}}`, rideClip))
	refused := start(t, "check", config)
	require.Equal(t, exitFailed, refused.Status())
	require.Contains(t, refused.Stderr.String(), `none of its cameras has a zone "till"`)
	writeFile(t, filepath.Join(dir, "state/controls/gate.json"),
		`{"version": 1, "zones": [{"name": "till", "polygon": [[0, 0], [1, 0], [1, 1]]}]}`)
	succeed(t, "check", config)
}
