package mqtt

import (
	"encoding/json"
	"strings"

	paho "github.com/eclipse/paho.mqtt.golang"
)

// others is what the broker has told of the other oddcams on it.
type others struct {
	// cameras has the instance that each camera's name belongs to, and online the instances that are up.
	cameras map[string]string
	online  map[string]bool
}

func newOthers() others { return others{cameras: map[string]string{}, online: map[string]bool{}} }

func shortName(random string) string { return strings.ToLower(random[:8]) }

func suffixSecret(camera string) string { return "MQTT suffix of " + camera }

// nameOf returns a camera's name on the broker: its ID, unless that was once found taken.
func (b *Bridge) nameOf(camera string) string {
	if !b.options.Secrets.Has(suffixSecret(camera)) {
		return camera
	}
	return camera + "-" + shortName(b.options.Secrets.Get(suffixSecret(camera)))
}

// claim is [Bridge.nameOf], but first gives way to another oddcam that is up and has the name.
// One that is down is taken for this one's forerunner, so its device carries on.
func (b *Bridge) claim(camera string) string {
	if b.nameOf(camera) == camera && b.others.online[b.others.cameras[camera]] {
		b.options.Secrets.Get(suffixSecret(camera))
		b.options.Reporter.Warn("another oddcam on the MQTT broker has a camera of this ID, so this "+
			"one gets another name there",
			"camera", camera, "name", b.nameOf(camera))
	}
	return b.nameOf(camera)
}

func (b *Bridge) noteAvailability(topic, state string) {
	if topic != b.availabilityTopic() && topic != b.sharedAvailabilityTopic() {
		b.others.online[strings.TrimPrefix(topic, b.sharedAvailabilityTopic()+".")] = state == "online"
	} else if state == "offline" { // the will of another oddcam, or of an earlier connection
		_ = b.publish(topic, []byte("online")) // failing that, the next connection does it
	}
}

// noteState learns whose a camera's name is.
func (b *Bridge) noteState(name string, m paho.Message) {
	var state struct{ Instance string }
	_ = json.Unmarshal(m.Payload(), &state) // one that was cleared is nobody's
	delete(b.others.cameras, name)
	switch state.Instance {
	case "":
	case b.instance:
		if m.Retained() { // an earlier run had this camera
			b.noteMissing(name)
		}
	default:
		// Where two took a name at once, the lower instance announces it again, and the other gives way.
		_, contested := b.shown[name]
		if !contested || state.Instance < b.instance {
			b.others.cameras[name] = state.Instance
		}
		delete(b.shown, name)
		delete(b.missing, name)
	}
}
