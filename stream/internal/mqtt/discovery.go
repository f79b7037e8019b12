package mqtt

import (
	"encoding/json"
	"maps"
	"strings"
)

// An entity is one of a camera's, with its own keys of Home Assistant's discovery payload.
// In a topic, ~ stands for the camera's.
type entity struct {
	component, object string
	keys              map[string]any
}

var entities = []entity{
	{"binary_sensor", "anomaly", map[string]any{
		"name": "Anomaly", "device_class": "motion",
		"state_topic": "~/anomaly", "value_template": "{{ value_json.state }}", "json_attributes_topic": "~/anomaly",
	}},
	{
		"image", "snapshot", map[string]any{
			"name": "Last snapshot", "image_topic": "~/snapshot", "content_type": "image/jpeg",
		},
	},
	{"sensor", "state", map[string]any{
		"name": "State", "state_topic": "~/state", "value_template": "{{ value_json.state }}",
		"json_attributes_topic": "~/state",
	}},
	{"switch", "paused", map[string]any{
		"name": "Paused", "state_topic": "~/state", "value_template": "{{ value_json.paused }}",
		"command_topic": "~/paused/set",
	}},
	{"switch", "armed", map[string]any{
		"name": "Armed", "state_topic": "~/state", "value_template": "{{ value_json.armed }}", "command_topic": "~/armed/set",
	}},
	{"switch", "away", map[string]any{
		"name": "Away", "state_topic": "~/state", "value_template": "{{ value_json.away }}", "command_topic": "~/away/set",
	}},
	{"switch", "mute", map[string]any{
		"name": "Muted", "state_topic": "~/state", "value_template": "{{ value_json.muted }}", "command_topic": "~/mute/set",
	}},
	{"button", "normal", map[string]any{"name": "Last event is normal", "command_topic": "~/normal/set"}},
	{"button", "always", map[string]any{"name": "Always tell me of the last event", "command_topic": "~/always/set"}},
	{"number", "sensitivity", map[string]any{
		"name": "Sensitivity", "state_topic": "~/state", "value_template": "{{ value_json.sensitivity }}",
		"command_topic": "~/sensitivity/set",
		"min":           0, "max": 1, "step": 0.01, "mode": "slider", "entity_category": "config",
	}},
}

// node is a camera's ID in Home Assistant.
func (b *Bridge) node(camera string) string { return b.topic + "_" + camera }

func (b *Bridge) configTopic(camera string, e entity) string {
	return b.prefix + "/" + e.component + "/" + b.node(camera) + "/" + e.object + "/config"
}

func (b *Bridge) config(camera string, e entity) []byte {
	payload := map[string]any{
		"unique_id": b.node(camera) + "_" + e.object, "availability_topic": b.availabilityTopic(),
		"device": map[string]any{"identifiers": []string{b.node(camera)}, "name": camera, "manufacturer": "oddcam"},
		"origin": map[string]any{"name": "oddcam"},
	}
	maps.Copy(payload, e.keys)
	for key, value := range e.keys {
		if strings.HasSuffix(key, "_topic") {
			payload[key] = strings.Replace(value.(string), "~", b.topic+"/"+camera, 1)
		}
	}
	text, _ := json.Marshal(payload)
	return text
}

// announce makes a camera a device in Home Assistant.
func (b *Bridge) announce(camera string) error {
	for _, e := range entities {
		if err := b.publish(b.configTopic(camera, e), b.config(camera, e)); err != nil {
			return err
		}
	}
	return nil
}

// remove clears all that the broker retains of a camera, which removes its device.
func (b *Bridge) remove(camera string) error {
	var topics []string
	for _, e := range entities {
		topics = append(topics, b.configTopic(camera, e))
	}
	// The state goes last, since a later run finds the camera by it.
	for _, topic := range append(topics, b.cameraTopic(camera, "snapshot"), b.cameraTopic(camera, "anomaly"),
		b.cameraTopic(camera, "state")) {
		if err := b.publish(topic, []byte{}); err != nil {
			return err
		}
	}
	return nil
}
