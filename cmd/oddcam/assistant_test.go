package main

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/rig"
)

// A homeAssistant is the real one, with an owner who has signed in.
type homeAssistant struct {
	t               *testing.T
	dir, url, token string
	process         *rig.Process
}

// startHomeAssistant gives it the automations of the docs, and nothing that would search the network.
func startHomeAssistant(t *testing.T) *homeAssistant {
	address := rig.FreeAddress(t)
	h := &homeAssistant{t: t, dir: t.TempDir(), url: "http://" + address}
	host, port, _ := net.SplitHostPort(address)
	config := fmt.Sprintf("http: {server_host: %s, server_port: %s}\nautomation:\n", host, port)
	docs := readFile(t, "../../docs/home-assistant.md")
	for _, automation := range regexp.MustCompile("(?s)```yaml\n(triggers:.*?)\n```").FindAllStringSubmatch(docs, -1) {
		config += "- " + strings.ReplaceAll(automation[1], "\n", "\n  ") + "\n"
	}
	writeFile(t, filepath.Join(h.dir, "configuration.yaml"), config)
	h.start("/api/onboarding")

	code := h.post("/api/onboarding/users", `{"client_id": %q, "name": "Owner", "username": "owner",
		"password": "for this test", "language": "en"}`, h.url)["auth_code"].(string)
	form := url.Values{"client_id": {h.url}, "grant_type": {"authorization_code"}, "code": {code}}
	_, reply := call(t, "POST", h.url+"/auth/token", form.Encode(), "Content-Type", "application/x-www-form-urlencoded")
	h.token = fieldsOf(t, reply)["access_token"].(string)
	h.await("/api/config", `"RUNNING"`)
	return h
}

// start waits long, since the first one installs what its parts need.
func (h *homeAssistant) start(path string) {
	h.process = rig.StartProgram(h.t, exec.Command(os.Getenv("ODDCAM_HASS"), "--config", h.dir))
	rig.AwaitFor(h.t, 10*time.Minute, "Home Assistant to answer", func() bool {
		response, err := http.Get(h.url + path)
		return err == nil && response.Body.Close() == nil && response.StatusCode != http.StatusNotFound
	})
}

func fieldsOf(t *testing.T, reply string) (fields map[string]any) {
	require.NoError(t, json.Unmarshal([]byte(reply), &fields), reply)
	return fields
}

func (h *homeAssistant) post(path, body string, args ...any) map[string]any {
	code, reply := call(h.t, "POST", h.url+path, fmt.Sprintf(body, args...), "Authorization", "Bearer "+h.token)
	require.Less(h.t, code, 300, reply)
	if strings.HasPrefix(reply, "[") {
		return nil
	}
	return fieldsOf(h.t, reply)
}

func (h *homeAssistant) await(path, pattern string) (reply string) {
	h.t.Helper()
	rig.Await(h.t, path+" to match "+pattern, func() bool {
		_, reply = call(h.t, "GET", h.url+path, "", "Authorization", "Bearer "+h.token)
		return regexp.MustCompile(pattern).MatchString(reply)
	})
	return reply
}

func (h *homeAssistant) awaitState(entity, state string) {
	h.t.Helper()
	h.await("/api/states/"+entity, `"entity_id":"[^"]*","state":"`+state+`"`)
}

// stop holds it to a log with no complaint of oddcam's entities.
func (h *homeAssistant) stop() {
	require.Zero(h.t, h.process.Stop(syscall.SIGTERM))
	for line := range strings.Lines(h.process.Stderr.String()) {
		if !strings.Contains(line, "MQTT server") { // the broker is killed on purpose
			require.NotRegexp(h.t, `(WARNING|ERROR) (?i).*(mqtt|template|automation|gate)`, line)
		}
	}
}

func TestHomeAssistantItselfShowsAndSteersACamera(t *testing.T) {
	if os.Getenv("ODDCAM_HASS") == "" {
		t.Skip("make home-assistant runs this")
	}
	broker, h := rig.StartMosquitto(t), startHomeAssistant(t)
	flow := h.post("/api/config/config_entries/flow", `{"handler": "mqtt"}`)["flow_id"].(string)
	host, port, _ := net.SplitHostPort(broker.Address)
	entry := h.post("/api/config/config_entries/flow/"+flow, `{"broker": %q, "port": %s}`, host, port)
	require.Equal(t, "create_entry", entry["type"], entry)

	camera := rig.StartRTSP(t, rig.Encode(t, realVideo(t, "hall.mp4"), "trim=end=20"), "", "")
	config := fmt.Sprintf("mqtt: {url: 'tcp://%s'}\ncameras: {gate: {source: %q, warmup: 1s}}", broker.Address,
		camera.URL())
	args := []string{
		"--config", writeFile(t, filepath.Join(t.TempDir(), "c.yaml"), config), "--state", t.TempDir(),
		"--network", realNetwork(t),
	}
	p := startRun(t, args...)
	h.awaitState("sensor.gate_state", "watching")

	// The first automation arms it when the last person has left, and the second passes its event on.
	h.post("/api/states/zone.home", `{"state": "1"}`)
	h.post("/api/states/zone.home", `{"state": "0"}`)
	h.awaitState("switch.gate_away", "on")
	h.awaitState("switch.gate_armed", "on")
	h.await("/api/states/binary_sensor.gate_anomaly", `"state":"on".*"labels":\["person"`)
	h.await("/api/states/automation.automation_1", `"last_triggered":"2`)
	requireJPEG(t, []byte(h.await("/api/image_proxy/image.gate_last_snapshot", "JFIF")))

	h.post("/api/services/number/set_value", `{"entity_id": "number.gate_sensitivity", "value": 0.25}`)
	h.awaitState("number.gate_sensitivity", "0.25")
	toggle := func(entity string) {
		for _, state := range []string{"on", "off"} {
			h.post("/api/services/switch/turn_"+state, `{"entity_id": %q}`, entity)
			h.awaitState(entity, state)
		}
	}
	for _, entity := range []string{"switch.gate_muted", "switch.gate_paused"} {
		toggle(entity)
	}

	for _, restart := range []func(){
		func() { h.stop(); h.start("/api/") },
		func() {
			p.Stop(syscall.SIGKILL)
			h.awaitState("sensor.gate_state", "unavailable")
			p = startRun(t, args...)
		},
		func() {
			broker.Kill()
			h.awaitState("sensor.gate_state", "unavailable")
			broker.Start()
		},
	} {
		restart()
		h.awaitState("switch.gate_away", "on")
		h.awaitState("number.gate_sensitivity", "0.25")
		h.await("/api/image_proxy/image.gate_last_snapshot", "JFIF")
		toggle("switch.gate_muted")
	}
	h.stop()
}
