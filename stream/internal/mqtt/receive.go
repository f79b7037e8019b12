package mqtt

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	paho "github.com/eclipse/paho.mqtt.golang"

	"github.com/oddcam/oddcam/stream/internal/controls"
)

func (b *Bridge) receive(ctx context.Context, m paho.Message) {
	levels, payload := strings.Split(m.Topic(), "/"), strings.TrimSpace(string(m.Payload()))
	switch {
	case m.Topic() == b.prefix+"/status":
		if payload == "online" { // Home Assistant has started
			clear(b.shown)
		}
	case len(levels) == 2:
		b.noteAvailability(m.Topic(), payload)
	case len(levels) == 3:
		b.noteState(levels[1], m)
	case b.others.cameras[levels[1]] != "": // the command is for another oddcam
	case !m.Retained(): // an old command must not be obeyed at every connection
		change, err := parseCommand(levels[2], payload)
		if err == nil {
			_, err = b.options.Cameras.Change(ctx, cmp.Or(b.ids[levels[1]], levels[1]), change)
		}
		if err != nil {
			b.options.Reporter.Warn("an MQTT command is refused", "topic", m.Topic(), "error", err)
		}
	}
}

func parseCommand(setting, payload string) (change controls.Change, _ error) {
	on, isSwitch := map[string]bool{"ON": true, "OFF": false}[strings.ToUpper(payload)]
	number, notNumber := strconv.ParseFloat(payload, 64)
	switch {
	case setting == "paused" && isSwitch:
		change.Paused = &on
	case setting == "armed" && isSwitch:
		change.Armed = &on
	case setting == "sensitivity" && notNumber == nil:
		change.Sensitivity = &number
	case setting == "snooze" && notNumber == nil:
		change.SnoozeSeconds = &number
	default:
		return change, fmt.Errorf("%.40q is no value for %.40q", payload, setting)
	}
	return change, nil
}
