package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	paho "github.com/eclipse/paho.mqtt.golang"
	"github.com/stretchr/testify/require"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/rig"
)

// discoveryKeys has, from Home Assistant's docs, the key that each component requires and
// then some that it allows. Any of them also takes commonKeys.
var (
	commonKeys = []string{
		"name", "unique_id", "device", "origin", "availability_topic", "json_attributes_topic", "entity_category",
	}
	discoveryKeys = map[string][]string{
		"binary_sensor": {"state_topic", "value_template", "device_class"},
		"sensor":        {"state_topic", "value_template"},
		"image":         {"image_topic", "content_type"},
		"switch":        {"command_topic", "state_topic", "value_template"},
		"button":        {"command_topic"},
		"number":        {"command_topic", "state_topic", "value_template", "min", "max", "step", "mode"},
	}
)

// An assistant is a client in Home Assistant's place.
type assistant struct {
	paho.Client
	t *testing.T
	// latest has each topic's payload.
	latest sync.Map
}

func newAssistant(t *testing.T, broker *rig.Server) *assistant {
	a := &assistant{
		t: t, Client: paho.NewClient(paho.NewClientOptions().AddBroker("tcp://" + broker.Address).SetAutoReconnect(false)),
	}
	connected := a.Connect()
	connected.Wait()
	require.NoError(t, connected.Error())
	t.Cleanup(func() { a.Disconnect(0) })
	a.Subscribe("#", 1, func(_ paho.Client, m paho.Message) { a.latest.Store(m.Topic(), string(m.Payload())) }).Wait()
	return a
}

// await returns a topic's payload once it has some text, or is empty if the text is.
func (a *assistant) await(topic, text string) (payload string) {
	a.t.Helper()
	rig.Await(a.t, topic+" to have "+text, func() bool {
		value, known := a.latest.Load(topic)
		payload, _ = value.(string)
		return known && strings.Contains(payload, text) && (text != "" || payload == "")
	})
	return payload
}

func (a *assistant) checkDiscovery() {
	for _, entity := range []string{
		"binary_sensor/anomaly", "image/snapshot", "sensor/state", "switch/paused", "switch/armed", "switch/away",
		"number/sensitivity",
		"switch/mute", "button/normal", "button/always",
	} {
		component, object, _ := strings.Cut(entity, "/")
		var config map[string]any
		require.NoError(a.t, json.Unmarshal([]byte(a.await("homeassistant/"+component+"/oddcam_gate/"+
			object+"/config", "{")), &config))
		require.Contains(a.t, config, discoveryKeys[component][0])
		require.Subset(a.t, slices.Concat(commonKeys, discoveryKeys[component]), slices.Collect(maps.Keys(config)))
		if template, ok := config["value_template"].(string); ok {
			field := strings.Trim(strings.TrimPrefix(template, "{{ value_json."), " }")
			a.await(config["state_topic"].(string), `"`+field+`":`)
		}
	}
}

func TestACameraIsADeviceInHomeAssistant(t *testing.T) {
	live(t)
	broker, path := rig.StartMosquitto(t), filepath.Join(t.TempDir(), "c.yaml")
	camera := rig.StartRTSP(t, rig.Encode(t, walkClip, "null"), "", "")
	config := fmt.Sprintf("mqtt: {url: 'tcp://%s'}\ncameras:\n  gate: {source: %q, model: %q}\n", broker.Address,
		camera.URL(), sceneModel)
	p := startRun(t, "--config", writeFile(t, path,
		config+fmt.Sprintf("  yard: {source: 'rtsp://%s'}\n", rig.FreeAddress(t))))
	a := newAssistant(t, broker)
	a.await("oddcam/availability", "online")
	a.checkDiscovery()
	a.await("oddcam/gate/state", `"state":"watching"`)
	a.await("oddcam/gate/anomaly", `"state":"OFF"`)

	a.Publish("oddcam/gate/armed/set", 1, false, "ON")
	require.Contains(t, a.await("oddcam/gate/anomaly", `"state":"ON"`), `"kind":"armed"`)
	requireJPEG(t, []byte(a.await("oddcam/gate/snapshot", "JFIF")))
	a.Publish("oddcam/gate/sensitivity/set", 1, false, "0.25")
	a.Publish("oddcam/gate/paused/set", 1, false, "ON")
	a.await("oddcam/gate/state", `"paused":"ON","sensitivity":0.25`)
	a.await("oddcam/gate/anomaly", `"state":"OFF"`)

	a.latest.Clear()
	a.Publish("homeassistant/status", 1, false, "online")
	a.checkDiscovery()

	broker.Kill()
	broker.Start()
	a = newAssistant(t, broker)
	a.await("oddcam/yard/state", "offline")
	writeFile(t, path, config)
	require.NoError(t, p.Signal(syscall.SIGHUP))
	a.await("homeassistant/sensor/oddcam_yard/state/config", "")
	p.Stop(syscall.SIGKILL)
	a.await("oddcam/availability", "offline")
}

func TestTwoOddcamsShareABrokerWithNoSettings(t *testing.T) {
	t.Parallel()
	broker := rig.StartMosquitto(t)
	a := newAssistant(t, broker)
	run := func(own string) (_ process, page string) {
		config := fmt.Sprintf("mqtt: {url: 'tcp://%s'}\ncameras: {gate: {source: 'rtsp://%s'}, %s: "+
			"{source: 'rtsp://%[2]s'}}", broker.Address, rig.FreeAddress(t), own)
		page = rig.FreeAddress(t)
		return startRun(t, "--listen", page, "--config", writeFile(t, filepath.Join(t.TempDir(), "c.yaml"), config)), page
	}
	availabilityOf := func(camera string) string {
		var config struct {
			Topic string `json:"availability_topic"`
		}
		require.NoError(t, json.Unmarshal([]byte(a.await("homeassistant/sensor/oddcam_"+
			camera+"/state/config", "{")), &config))
		return config.Topic
	}
	shop, shopPage := run("till")
	a.await("oddcam/till/state", "{")
	barn, barnPage := run("loft")
	barn.awaitLog("gets another name")
	barnGate := regexp.MustCompile(`name=(gate-\w+)`).FindStringSubmatch(barn.Stderr.String())[1]
	a.await("oddcam/loft/state", "offline") // by when a device that was taken for gone would have been removed
	require.Equal(t, availabilityOf("till"), availabilityOf("gate"))
	require.Equal(t, availabilityOf("loft"), availabilityOf(barnGate))

	a.Publish("oddcam/gate/paused/set", 1, false, "ON")
	a.Publish("oddcam/"+barnGate+"/sensitivity/set", 1, false, "0.25")
	a.await("oddcam/gate/state", `"paused":"ON","sensitivity":0.5`)
	a.await("oddcam/"+barnGate+"/state", `"paused":"OFF","sensitivity":0.25`)
	require.Equal(t, []string{"paused", "offline"}, []string{
		cameraStatus(t, shopPage, "gate").State, cameraStatus(t, barnPage, "gate").State,
	})
	require.NotContains(t, shop.Stderr.String()+barn.Stderr.String(), "out of reach")

	a.latest.Delete("oddcam/availability")
	shop.Stop(syscall.SIGKILL)
	a.await(availabilityOf("till"), "offline")
	a.await(availabilityOf("loft"), "online")
	a.await("oddcam/availability", "online")
}
